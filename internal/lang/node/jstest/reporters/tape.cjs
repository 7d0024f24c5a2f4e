"use strict";
// Loads first in each Node.js process of a step that may use tape, and reports the tests of its main harness.

const Module = require("node:module");

/** @typedef {{ok: boolean, todo?: unknown, name?: string, operator?: string, expected?: unknown, actual?: unknown}} Assertion */
/** @typedef {import("node:events").EventEmitter & {name: string, _skip?: unknown}} Test */

// A test may start other programs that use tape, and expect them to fail.
const TAKEN = "MUTBOX_TAPE_TAKEN";

/** Returns the file of the project that is defining a test. */
function definingFile() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (/** @type {Error} */ _, /** @type {unknown} */ frames) => frames, stackTraceLimit: 20 });
  const frames = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const file = frames.map((frame) => frame.getFileName() ?? "").find((name) => /^(\/|file:)/.test(name) && name !== __filename && !name.includes("/node_modules/"));
  return file?.startsWith("file:") ? require("node:url").fileURLToPath(file) : file;
}

/** @param {Assertion} failed */
function describe(failed) {
  const show = (/** @type {unknown} */ value) => require("node:util").inspect(value, { breakLength: Infinity });
  const values = "expected" in failed ? `: expected ${show(failed.expected)}, got ${show(failed.actual)}` : "";
  return `${failed.name ?? failed.operator}${values}`;
}

/** @type {((message: unknown) => void)[]} each fails a test that has started and not ended, the innermost last */
const running = [];

/**
 * @param {Test} test
 * @param {string | undefined} file
 * @param {string} name
 */
function follow(test, file, name) {
  const { emit } = require("./channel.cjs");
  let [failed, ended] = [false, false];
  const fail = (/** @type {unknown} */ message) => {
    if (!failed) emit(ended ? "fault" : "failed", { file, name, message });
    failed = true;
  };
  test.once("prerun", () => {
    running.push(fail);
    emit("start", { file, name });
  });
  test.on("test", (/** @type {Test} */ inner) => follow(inner, file, `${name} > ${inner.name}`));
  test.on("result", (/** @type {Assertion | string} */ result) => typeof result !== "string" && !result.ok && !result.todo && fail(describe(result)));
  // Tape checks a test's plan after it has announced the end.
  test.once("end", () => {
    if (running.includes(fail)) running.splice(running.indexOf(fail), 1);
    conclude();
    unconcluded = () => {
      ended = true;
      if (!failed) emit(test._skip ? "skipped" : "passed", { file, name });
    };
  });
  test.prependOnceListener("prerun", conclude);
}

/** @type {(() => void) | undefined} reports the test that ended last */
let unconcluded;

function conclude() {
  unconcluded?.();
  unconcluded = undefined;
}

/** @param {{push(test: Test): unknown}} results the prototype of tape's Results */
function watch(results) {
  const { push } = results;
  /** @type {unknown} */
  let main;
  results.push = function (test) {
    if (!main && !process.env[TAKEN]) {
      [main, process.env[TAKEN]] = [this, "1"];
      require("./channel.cjs").begin("tape");
      process.prependListener("exit", conclude);
      process.on("uncaughtExceptionMonitor", (error) => process.listenerCount("uncaughtException") === 0 && running.at(-1)?.(error));
    }
    if (this === main) follow(test, definingFile(), test.name);
    return push.call(this, test);
  };
}

const load = Reflect.get(Module.prototype, "load");
Object.assign(Module.prototype, {
  /**
   * @this {Module}
   * @param {string} file
   */
  load(file) {
    const loaded = load.call(this, file);
    if (file.endsWith("/node_modules/tape/lib/results.js")) watch(this.exports.prototype);
    return loaded;
  },
});
