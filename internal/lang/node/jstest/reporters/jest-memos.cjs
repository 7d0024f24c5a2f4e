"use strict";
// Keeps what jest would work out again for each test file, and what no mutant can change: the list of the project's
// files, where one package finds another, and the packages' compiled code. Each module still runs anew in each context.

const { existsSync } = require("node:fs");
const { createRequire } = require("node:module");
const { Script } = require("node:vm");

const inPackage = (/** @type {string} */ file) => file.includes("/node_modules/");

/**
 * Jest lists the files once as a cold run starts, and each job starts from the same files.
 * @param {any} HasteMap
 */
function keepFileLists({ prototype }) {
  const { build, getCacheFilePath } = prototype;
  if (!build || !getCacheFilePath) return;
  const lists = new Map();
  prototype.build = function () {
    const key = this.getCacheFilePath();
    if (!lists.has(key)) lists.set(key, build.call(this));
    return lists.get(key);
  };
}

/** @param {any} Resolver */
function keepResolutions(Resolver) {
  const { findNodeModule } = Resolver;
  /** @type {Map<string, string>} */
  const found = new Map();
  Resolver.findNodeModule = (/** @type {string} */ name, /** @type {{basedir: string, resolver?: string}} */ options) => {
    if (options.resolver || !inPackage(options.basedir)) return findNodeModule.call(Resolver, name, options);
    const key = JSON.stringify([name, options]);
    const known = found.get(key);
    // A test may have made that package.
    if (known && existsSync(known)) return known;
    const file = findNodeModule.call(Resolver, name, options);
    if (file && inPackage(file)) found.set(key, file);
    return file;
  };
}

/** Matches code that may call import(), which stays bound to the test file that compiled it, or that cannot be wrapped. */
const UNSHARED = /\bimport\s*[(/]|^#!/;

/**
 * A script can run in any context.
 * @param {any} Runtime
 */
function keepScripts({ prototype }) {
  const { createScriptFromCode, constructInjectedModuleParameters, wrapCodeInModuleWrapper } = prototype;
  if (!createScriptFromCode || !constructInjectedModuleParameters) return;
  /** @type {Map<string, {code: string, script: Script}>} */
  const scripts = new Map();
  prototype.createScriptFromCode = function (/** @type {string} */ code, /** @type {string} */ file) {
    const compileAsUsual = () => createScriptFromCode.call(this, code, file);
    const context = this._environment?.getVmContext();
    if (!context || !inPackage(file)) return compileAsUsual();
    const head = `(function(${this.constructInjectedModuleParameters()}){`;
    let known = scripts.get(head + file);
    if (known?.code !== code) {
      if (UNSHARED.test(code)) return compileAsUsual();
      try {
        known = { code, script: wrapCodeInModuleWrapper ? compileAsUsual() : new Script(`${head}${code}\n})`, { filename: file, columnOffset: -head.length }) };
      } catch {
        // Jest has its own words for a syntax error.
        return compileAsUsual();
      }
      scripts.set(head + file, known);
    }
    // From version 30 on, jest wants the module's function in place of a script.
    return wrapCodeInModuleWrapper ? known.script : known.script.runInContext(context);
  };
}

/** @param {NodeJS.Require} fromCore finds what `@jest/core` would */
function keep(fromCore) {
  const fromRuntime = createRequire(fromCore.resolve("jest-runtime"));
  keepFileLists(fromRuntime("jest-haste-map").default);
  keepResolutions(fromRuntime("jest-resolve").default);
  keepScripts(fromCore("jest-runtime").default);
}

module.exports = { keep };
