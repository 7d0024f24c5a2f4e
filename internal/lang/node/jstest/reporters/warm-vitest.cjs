"use strict";
// Vite and its compiled modules stay. Unless a run reuses one, each test file gets a new worker, as it does in a run from cold.

const { mkdirSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join, resolve } = require("node:path");
const { pathToFileURL } = require("node:url");

const { root } = require("./channel.cjs");
const left = require("./left.cjs");
const { isOwn } = require("./reloading.cjs");
const reusing = require("./vitest-reuse.cjs");

/**
 * Vitest keeps compiled modules in a temporary folder, which must outlive a job.
 * @template T
 * @param {() => Promise<T>} create
 */
async function withLastingFolder(create) {
  const usual = process.env.TMPDIR;
  mkdirSync((process.env.TMPDIR = join(process.env.MUTBOX_CACHE ?? "", "vitest")), { recursive: true });
  const created = await create();
  process.env.TMPDIR = usual;
  return created;
}

/**
 * @param {any} project
 * @returns {string[]} the project's files that Vite has compiled
 */
const compiledBy = ({ vite }) =>
  Object.values(vite.environments ?? { vite }).flatMap(({ moduleGraph }) => [...moduleGraph.fileToModulesMap.keys()].filter(isOwn));

/**
 * @param {any} vitest
 * @param {string[]} filter
 */
async function findTestFiles(vitest, filter) {
  for (const project of vitest.projects) project.testFilesList = null;
  /** @type {import("./vitest-reuse.cjs").Specification[]} */
  const found = await vitest.getRelevantTestSpecifications(filter);
  // A file may run in several projects, and a repeat must meet the same failure first.
  return found.sort((a, b) => a.project.name.localeCompare(b.project.name));
}

/**
 * @param {string[]} args
 * @param {import("./server.cjs").Settings} settings
 */
module.exports = async (args, { mayReuse, compiles }) => {
  const exported = await import(pathToFileURL(createRequire(resolve("package.json")).resolve("vitest/node")).href);
  const { createVitest, parseCLI } = exported;
  Object.assign(process.env, { TEST: "true", VITEST: "true", NODE_ENV: process.env.NODE_ENV ?? "test" });
  const { filter, options } = parseCLI(["vitest", ...args]);
  const vitest = await withLastingFolder(() => createVitest("test", { ...options, watch: false }));
  await (vitest.standalone ?? vitest.init).call(vitest);
  for (const { config, vite } of [vitest, ...vitest.projects]) {
    const isolates = config.poolOptions?.[config.pool]?.isolate ?? config.isolate;
    if (config.globalSetup.length > 0 || config.browser.enabled || config.typecheck.enabled || !isolates) {
      throw new Error("vitest has a global set-up, a browser, type tests or no isolation");
    }
    config.setupFiles = [...new Set([join(__dirname, "vitest-setup.mjs"), ...config.setupFiles])];
    // Vite loads only the files of the project, and of the folders on this list.
    vite.config.server.fs.allow.push(__dirname);
    // This starts the compiler's process, which would end with the job that first needed it. A later plugin misses the file.
    await vite.pluginContainer.transform("", join(config.root, "mutbox.ts")).catch(() => {});
  }
  let all = await findTestFiles(vitest, filter);
  const kept = mayReuse ? await reusing.open(vitest, exported, all) : undefined;
  /** @type {string[]} */
  let changed = [];

  return {
    canReuse: () => Boolean(kept),
    /** @param {import("./server.cjs").Request} request */
    async run({ tests, without, stop, laid, reuse, steps }) {
      const sources = [...changed, ...(changed = laid ?? [])].map((file) => join(root, file));
      // Any file may be one that the compiler has just written.
      for (const file of compiles ? vitest.projects.flatMap(compiledBy) : sources) {
        vitest.invalidateFile(file);
        kept?.stale.add(file);
      }
      // Under watch, a job may lay a test file that was saved after the server started.
      const isNew = (/** @type {string} */ name) => laid?.includes(name) && !all.some((one) => one.moduleId === join(root, name));
      if (tests?.some(([name]) => isNew(name))) all = await findTestFiles(vitest, filter);
      const run = reuse && kept ? kept.run : reusing.runAndClosePool;
      for (const project of vitest.projects) project.provide("mutbox", { steps, isReused: run === kept?.run });
      for (const { config } of [vitest, ...vitest.projects]) config.bail = stop ? 1 : 0;
      const files = new Set(tests ? tests.map(([name]) => join(root, name)) : all.map((one) => one.moduleId));
      for (const name of without ?? []) files.delete(join(root, name));
      let passed = true;
      for (const specification of [...files].flatMap((file) => all.filter((one) => one.moduleId === file))) {
        left.enter({ file: specification.moduleId });
        process.exitCode = undefined;
        vitest.state.filesMap.clear();
        await run(specification);
        passed &&= !process.exitCode;
        if (!passed && stop) break;
      }
      return passed;
    },
  };
};
