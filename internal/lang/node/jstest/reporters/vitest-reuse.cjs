"use strict";
// Keeps one of Vitest's workers for all runs. Vitest still resets its modules and mocks for each file, and vitest-reused.cjs does the rest.

const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join, resolve } = require("node:path");
const { pathToFileURL } = require("node:url");

/** @typedef {{moduleId: string, project: any}} Specification */
/** @typedef {(specification: Specification) => Promise<void>} Run */

/** Matches the comment with which a test file chooses another environment, or its options. */
const OWN_ENVIRONMENT = /@(jest|vitest)-environment/;
const POOL = "mutbox";
const WORKERS = { forks: "ForksPoolWorker", threads: "ThreadsPoolWorker" };

/**
 * A document or a runner of the user's own has state that nothing here resets.
 * @param {any} vitest
 * @param {Specification[]} all
 */
function canReuse({ projects }, all) {
  const { config } = projects[0];
  const ownParts = [config.runner, config.diff?.length, config.snapshotSerializers, config.environmentMatchGlobs, config.poolMatchGlobs].flat();
  return (
    projects.length === 1 && config.environment === "node" && config.pool in WORKERS && !ownParts.some(Boolean) &&
    config.experimental?.viteModuleRunner !== false && !all.some(({ moduleId }) => OWN_ENVIRONMENT.test(readFileSync(moduleId, "utf8")))
  );
}

/** @param {Specification} specification */
async function runAndClosePool(specification) {
  const { vitest } = specification.project;
  await vitest.runTestSpecifications([specification], false);
  // Its idle workers would end with the job.
  await vitest.pool?.close();
  vitest.pool = undefined;
}

/**
 * From version 4 on, a pool can be our own. Its worker starts once, and only pretends to stop.
 * @param {any} project
 * @param {any} Worker
 * @param {Set<string>} stale the files that the worker must fetch again
 * @returns {Run}
 */
function inOwnPool(project, Worker, stale) {
  /** @type {any} */
  let worker;
  let hasStarted = false;
  project.config.poolRunner = {
    name: POOL,
    createPoolWorker(/** @type {object} */ options) {
      worker ??= new Worker(options);
      /** @type {Set<[string, (message: unknown) => void]>} */
      const listeners = new Set();
      const answer = (/** @type {string} */ type) =>
        queueMicrotask(() => listeners.forEach(([event, listener]) => event === "message" && listener({ type, __vitest_worker_response__: true })));
      return {
        name: worker.name,
        cacheFs: worker.cacheFs,
        deserialize: (/** @type {unknown} */ message) => worker.deserialize(message),
        start: async () => hasStarted || worker.start(),
        stop: async () => listeners.forEach((pair) => worker.off(...pair)),
        off: (/** @type {string} */ event, /** @type {() => void} */ listener) => worker.off(event, listener),
        on(/** @type {string} */ event, /** @type {() => void} */ listener) {
          listeners.add([event, listener]);
          worker.on(event, listener);
        },
        send(/** @type {{type?: string, context?: object}} */ message) {
          if (message.type === "stop") return answer("stopped");
          if (message.type === "start" && hasStarted) return answer("started");
          hasStarted = true;
          if (message.type !== "run") return worker.send(message);
          worker.send({ ...message, context: { ...message.context, config: project.serializedConfig, invalidates: [...stale] } });
          stale.clear();
        },
      };
    },
  };
  return ({ moduleId }) => runAndClosePool(project.createSpecification(moduleId, undefined, POOL));
}

/**
 * Version 3 has Tinypool, which is told to keep its worker. That forgets all modules by itself.
 * @param {any} vitest
 * @returns {Promise<Run>}
 */
async function inKeptPool(vitest) {
  const fromVitest = createRequire(createRequire(resolve("package.json")).resolve("vitest/node"));
  const { prototype } = (await import(pathToFileURL(join(fromVitest.resolve("tinypool/package.json"), "../dist/index.js")).href)).Tinypool;
  const { run } = prototype;
  prototype.run = function (/** @type {unknown[]} */ ...args) {
    [prototype.run, this.options.isolateWorkers, this.recycleWorkers] = [run, false, async () => {}];
    return run.apply(this, args);
  };
  /** @type {unknown} */
  let pool;
  return async (specification) => {
    vitest.pool = pool;
    await vitest.runTestSpecifications([specification], false);
    [pool, vitest.pool] = [vitest.pool, undefined];
  };
}

/**
 * Starts the worker with a test file of ours, since a process that a job starts ends with that job.
 * @param {any} vitest
 * @param {any} exported is all of "vitest/node"
 * @param {Specification[]} all
 * @returns {Promise<{run: Run, stale: Set<string>} | undefined>}
 */
async function open(vitest, exported, all) {
  if (!canReuse(vitest, all)) return undefined;
  const [project] = vitest.projects;
  const [Worker, stale] = [exported[Reflect.get(WORKERS, project.config.pool)], new Set()];
  const run = Worker ? inOwnPool(project, Worker, stale) : await inKeptPool(vitest);
  const [{ reporters }, { setupFiles }] = [vitest, project.config];
  [vitest.reporters, project.config.setupFiles] = [[], setupFiles.slice(0, 1)];
  project.provide("mutbox", { isReused: true });
  await run(project.createSpecification(join(__dirname, "vitest-opening.mjs")));
  [vitest.reporters, project.config.setupFiles] = [reporters, setupFiles];
  return process.exitCode ? undefined : { run, stale };
}

module.exports = { open, runAndClosePool };
