"use strict";
// Does what a call of tsc would, and checks and emits again only what a changed file can affect.

const { spawnSync } = require("node:child_process");
const { createRequire } = require("node:module");
const { join, resolve } = require("node:path");

const { emit, root } = require("./channel.cjs");

const FIRST_NATIVE = 7;

/**
 * @param {any} ts
 * @param {string} folder
 * @param {string[]} args
 */
function configure(ts, folder, args) {
  const line = ts.parseCommandLine(args);
  for (const key of ["outDir", "rootDir", "declarationDir", "outFile", "baseUrl"]) line.options[key] &&= resolve(folder, line.options[key]);
  const project = resolve(folder, line.options.project ?? ".");
  const file = ts.sys.fileExists(project) ? project : ts.findConfigFile(project, ts.sys.fileExists);
  const given = Object.fromEntries(Object.entries(line.options).filter(([, value]) => value !== undefined));
  const config = file && ts.getParsedCommandLineOfConfigFile(file, given, { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} });
  if (!config || line.errors.length + line.fileNames.length > 0) throw new Error("tsc is not called with a tsconfig.json alone");
  return config;
}

/**
 * From version 7 on, the compiler is a native program, which is quick to start and cannot be kept loaded.
 * @param {string} program
 * @param {string} folder
 * @param {string[]} args
 */
function nativeCompiler(program, folder, args) {
  return () => {
    const { status, stdout, error } = spawnSync(process.execPath, [program, ...args], { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
    if (status === 0) return true;
    // A compiler that died says nothing of the mutant.
    if (!/TS\d+:/.test(stdout)) throw error ?? new Error(`tsc failed: ${stdout}`);
    emit("fault", { message: stdout });
    return false;
  };
}

/**
 * @param {any} ts
 * @param {string} folder
 * @param {string[]} args
 */
function loadedCompiler(ts, folder, args) {
  const { fileNames, options, projectReferences } = configure(ts, folder, args);
  const host = ts.createIncrementalCompilerHost(options);
  const parse = host.getSourceFile;
  const parsed = new Map();
  host.getSourceFile = (/** @type {string} */ name, /** @type {unknown[]} */ ...rest) => {
    const known = parsed.get(name);
    if (!known || (!name.includes("/node_modules/") && host.readFile(name) !== known.text)) parsed.set(name, parse(name, ...rest));
    return parsed.get(name);
  };
  /** @type {Map<string, [string, boolean]>} */
  const outputs = new Map();
  /** @type {any} */
  let program;

  function compile() {
    program = ts.createEmitAndSemanticDiagnosticsBuilderProgram(fileNames, options, host, program, undefined, projectReferences);
    const checks = ["getSyntacticDiagnostics", "getOptionsDiagnostics", "getGlobalDiagnostics", "getSemanticDiagnostics"];
    const keep = (/** @type {string} */ name, /** @type {string} */ text, /** @type {boolean} */ marked) => outputs.set(name, [text, marked]);
    const errors = checks.flatMap((check) => program[check]());
    if (errors.length === 0 && !options.noEmit) errors.push(...program.emit(undefined, keep).diagnostics);
    if (errors.length > 0) {
      emit("fault", { message: ts.formatDiagnostics(errors, host) });
      return false;
    }
    // The files are put back after each job, while the builder emits only what differs from the job before.
    for (const [name, [text, marked]] of outputs) if (host.readFile(name) !== text) host.writeFile(name, text, marked);
    return true;
  }

  return compile;
}

/**
 * Builds once, and returns a function that builds again and reports whether the compiler is content.
 * @param {{dir: string, args: string[]}} step
 */
module.exports = ({ dir, args }) => {
  const folder = join(root, dir);
  const fromProject = createRequire(join(folder, "package.json"));
  const manifest = fromProject.resolve("typescript/package.json");
  const { version, bin } = fromProject(manifest);
  const compile =
    parseInt(version) >= FIRST_NATIVE ? nativeCompiler(join(manifest, "..", bin.tsc), folder, args) : loadedCompiler(fromProject("typescript"), folder, args);
  if (!compile()) throw new Error("the compiler rejects the project");
  return compile;
};
