"use strict";
// Gathers what the probes of a traced run hit, part by part, and gives each part its time budget.

// A process that runs one test file must report its calls too.
require("./calls.cjs");
const { append, fromRoot, step } = require("./channel.cjs");

/**
 * The CPU and wall time, in microseconds, of one test and of any other part.
 * @typedef {{test: [number, number], load: [number, number]}} Steps
 */

// Tests replace the clocks.
const { bigint: now } = process.hrtime;
const NOTABLE_TIME = 1_000_000;
/** Hands the steps to a process that runs one test file. */
const STEPS_VARIABLE = "MUTBOX_STEPS";

/** @type {Set<number>} */
const hits = new Set();
/** @type {Steps | undefined} */
let steps;
/** @type {{file?: string, name?: string}} */
let part = {};
let since = now();

/**
 * @param {Steps} allowed
 * @param {string} [file] the only one that this process tests
 */
function begin(allowed, file) {
  // Jest gives each test file a copy of process, with the same functions.
  Object.assign(process, { mutboxHit: (/** @type {number} */ probe) => hits.add(probe) });
  hits.clear();
  [steps, part, since] = [allowed, { file }, now()];
  step(steps.load);
}

/** @param {string | undefined} file */
function beginInChild(file) {
  begin(JSON.parse(process.env[STEPS_VARIABLE] ?? ""), file);
}

/**
 * Ends a part and begins the next: a test, the rest of a file, or with neither all that is outside the files.
 * @param {{file?: string, name?: string}} next
 */
function enter(next) {
  if (!steps) return;
  const ended = now();
  const took = Number(ended - since);
  if (hits.size > 0 || took > NOTABLE_TIME) {
    append({ event: "trace", file: part.file && fromRoot(part.file), name: part.name, probes: [...hits], took });
  }
  hits.clear();
  [part, since] = [next, ended];
  step(part.name === undefined ? steps.load : steps.test);
}

/**
 * Compiles on the budget for loading, even amid a test: the first mutant of a server must start the compiler.
 * @template T
 * @param {() => T} compile
 */
function whileLoading(compile) {
  if (!steps || part.name === undefined) return compile();
  step(steps.load);
  try {
    return compile();
  } finally {
    step(steps.test);
  }
}

/**
 * Does work of our own, which counts neither for the current part nor for the run.
 * @param {() => void} work
 */
function untimed(work) {
  const started = now();
  whileLoading(work);
  const took = now() - started;
  since += took;
  append({ event: "untimed", own: Number(took) });
}

const isServed = () => steps !== undefined;

module.exports = { STEPS_VARIABLE, begin, beginInChild, enter, isServed, untimed, whileLoading };
