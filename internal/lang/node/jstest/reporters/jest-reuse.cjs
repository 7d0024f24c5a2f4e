"use strict";
// Keeps one of jest's contexts for all runs, with the libraries that jest itself loads into it, such as expect.
// Each test file still gets a new registry of modules and mocks, and the globals are put back before it.

const vm = require("node:vm");

const { rememberContext } = require("./leftovers.cjs");

/**
 * A context that is kept. Its lender is the runtime of the first file, which has loaded jest's libraries.
 * @typedef {{environment: any, putBack(): boolean, lender?: any}} Kept
 */

/** The libraries that are kept set these globals once. */
const LIBRARIES_OWN = /\$\$jest-matchers-object|graceful-fs/;

const EXPECTS_STATE = Symbol.for("$$jest-matchers-object");

/** @type {Map<string, Kept>} */
const byProject = new Map();
let [isWanted, isPossible] = [false, false];

/**
 * What these settings and comments put into a context would not be put back. An ES module is bound to its first context.
 * @param {any} config
 * @param {Record<string, unknown>} pragmas
 */
function canKeep(config, pragmas) {
  const hasOwnGlobals = Object.keys(config.globals ?? {}).some((name) => name !== "ts-jest");
  return !hasOwnGlobals && !config.snapshotSerializers?.length && !("jest-environment-options" in pragmas) && !vm.SourceTextModule;
}

/**
 * @param {string} project
 * @param {() => any} create
 */
function environmentOf(project, create) {
  const kept = byProject.get(project);
  if (kept?.putBack()) {
    // An assertion after the last test is still counted.
    const counts = { assertionCalls: 0, numPassingAsserts: 0, expectedAssertionsNumber: null, isExpectingAssertions: false, suppressedErrors: [] };
    Object.assign(kept.environment.global[EXPECTS_STATE]?.state ?? {}, counts, { currentTestName: undefined });
    return kept.environment;
  }
  const environment = create();
  environment.teardown = async () => {
    environment.fakeTimersModern.useRealTimers();
    environment.fakeTimers.useRealTimers();
    environment.fakeTimers.reset();
  };
  const { process: own } = environment.global;
  byProject.set(project, { environment, putBack: rememberContext(environment.global, [environment, own, own.env], LIBRARIES_OWN) });
  return environment;
}

/**
 * Only jest's environment for Node.js is kept, and none that extends it.
 * @param {string} path
 */
function keepEnvironments(path) {
  const exported = require(path);
  /** @type {Function} */
  const Keeping = new Proxy(exported.default ?? exported, {
    construct(Environment, args, asked) {
      const create = () => Reflect.construct(Environment, args, asked);
      const config = args[0].projectConfig ?? args[0];
      if (asked !== Keeping || !canKeep(config, args[1]?.docblockPragmas ?? {})) return create();
      isPossible = true;
      return isWanted ? environmentOf(config.id ?? config.name, create) : create();
    },
  });
  /** @type {NodeJS.Module} */ (require.cache[path]).exports = exported.default ? { ...exported, __esModule: true, default: Keeping } : Keeping;
}

/**
 * jest-circus has the state of a file's tests, so it loads anew. What it requires does not.
 * @param {any} runtime
 * @param {unknown} environment
 */
function lendLibraries(runtime, environment) {
  const kept = [...byProject.values()].find((one) => one.environment === environment);
  if (!kept) return;
  const { lender } = kept;
  if (!lender) {
    kept.lender = runtime;
    runtime.teardown = () => (runtime.restoreAllMocks(), runtime.resetModules());
    return;
  }
  const requireOwn = runtime.requireInternalModule.bind(runtime);
  runtime.requireInternalModule = (/** @type {string} */ from, /** @type {string | undefined} */ name) =>
    name && !name.startsWith(".") ? lender.requireInternalModule(from, name) : requireOwn(from, name);
}

/** @param {boolean} wanted says whether the next runs are to reuse a context */
function choose(wanted) {
  isWanted = wanted;
}

module.exports = { choose, isPossible: () => isPossible, keepEnvironments, lendLibraries };
