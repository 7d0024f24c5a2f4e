"use strict";
// Follows jest-circus from test to test, to trace each, to stop at a failure and to repeat one. Without it, files run whole.

const { emit, fromRoot, inProject } = require("./channel.cjs");
const { projectName } = require("./jest-projects.cjs");
const { lendLibraries } = require("./jest-reuse.cjs");
const { enter, whileLoading } = require("./tracing.cjs");

/** @typedef {{name: string, parent?: Entry, children?: Entry[], errors: any[], mode?: string, mutboxAgain?: string}} Entry */
/** @typedef {{name: string, test: Entry, hook: {type: string}}} Event */

const RETRY_TIMES = Symbol.for("RETRY_TIMES");

/** @type {import("./server.cjs").Request} */
let request;
let repeatFailed = false;

/** @returns {string} */
const nameOf = (/** @type {Entry} */ entry) => (entry.parent?.parent ? `${nameOf(entry.parent)} ${entry.name}` : entry.name);

/** @returns {Entry[]} */
const testsIn = (/** @type {Entry} */ entry) => entry.children?.flatMap(testsIn) ?? [entry];

/**
 * @param {Entry} top
 * @param {string} file
 * @param {string} project
 */
function addRepeats(top, file, project) {
  const [wantedFile, name] = request.tests?.at(-1) ?? [];
  const test = request.again > 0 && wantedFile === fromRoot(file) && testsIn(top).find((entry) => inProject(project, nameOf(entry)) === name);
  if (!test || !test.parent?.children || Reflect.get(test, "concurrent")) return;
  const copies = Array.from({ length: request.again }, () => ({ ...test, errors: [], mutboxAgain: name }));
  test.parent.children.splice(test.parent.children.indexOf(test) + 1, 0, ...copies);
}

/** @param {Entry} block */
function dropRepeats(block) {
  block.children &&= block.children.filter((entry) => entry.mutboxAgain === undefined);
  block.children?.forEach(dropRepeats);
}

/**
 * @param {string} file
 * @param {string} project
 * @param {any} environment
 */
function follow(file, project, environment) {
  let failed = false;
  return (/** @type {Event} */ { name, test, hook }, /** @type {{rootDescribeBlock: Entry}} */ state) => {
    if (name === "run_start") addRepeats(state.rootDescribeBlock, file, project);
    else if (name === "run_finish") dropRepeats(state.rootDescribeBlock);
    else if (name === "hook_start" && hook.type.endsWith("All")) enter({ file });
    else if (name === "test_start" && failed && request.stop) test.mode = "skip";
    else if (name === "test_start") enter({ file, name: inProject(project, nameOf(test)) });
    else if (name === "test_done") {
      enter({ file });
      const fails = test.errors.length > 0;
      failed ||= fails && !environment.global[RETRY_TIMES];
      if (test.mutboxAgain === undefined) return;
      repeatFailed ||= fails;
      emit(fails ? "failed" : "passed", { file, name: test.mutboxAgain, message: [test.errors[0]].flat()[0]?.message, again: true });
    }
  };
}

/** @param {NodeJS.Require} fromConfig finds what jest's configuration would */
function watch(fromConfig) {
  const path = fromConfig.resolve("jest-circus/runner");
  const exported = require(path);
  const runFile = exported.default ?? exported;
  /** @type {NodeJS.Module} */ (require.cache[path]).exports = (/** @type {any[]} */ ...args) => {
    const [globalConfig, config, environment, runtime, file] = args;
    const [theirs, ours] = [environment.handleTestEvent?.bind(environment), follow(file, projectName(globalConfig, config), environment)];
    environment.handleTestEvent = (/** @type {Event} */ event, /** @type {any} */ state) => {
      ours(event, state);
      return theirs?.(event, state);
    };
    const transform = runtime.transformFile?.bind(runtime);
    runtime.transformFile &&= (/** @type {unknown[]} */ ...rest) => whileLoading(() => transform(...rest));
    lendLibraries(runtime, environment);
    return runFile(...args);
  };
}

/** @param {import("./server.cjs").Request} next */
function serve(next) {
  [request, repeatFailed] = [next, false];
}

module.exports = { aRepeatFailed: () => repeatFailed, serve, watch };
