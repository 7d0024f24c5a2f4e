"use strict";
// Gathers what the probes of a traced run hit, part by part, and gives each part its time budget.

const { enterFile } = require("./calls.cjs");
const { append, fromRoot, step } = require("./channel.cjs");

/**
 * The CPU and wall time, in microseconds, of one test and of any other part.
 * @typedef {{test: [number, number], load: [number, number]}} Steps
 */

// Tests replace the clocks.
const { bigint: now } = process.hrtime;
const cpuUsage = process.cpuUsage.bind(process);
/** The supervisor waits this many microseconds longer than the guard of a loop, which then has time to throw. */
const GRACE = 500_000;
/** A test that starts within this many nanoseconds of another may share its budget. */
const SHARED_BUDGET = 2_000_000;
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
/** @type {{budget?: [number, number], since: bigint, cpuAtFirstTurn?: number}} */
let allowed = { since };
let ranAway = false;

/** @param {[number, number]} budget */
function allow(budget) {
  allowed = { budget, since: now() };
  step(budget);
}

/** The guards of loops call this now and then. Once it has thrown, it does so for the rest of the run. */
function turn() {
  const [cpu, wall] = allowed.budget ?? [0, 0];
  if (cpu > 0 && !ranAway) {
    const { user, system } = cpuUsage();
    if (allowed.cpuAtFirstTurn === undefined) step([cpu + GRACE, wall]);
    ranAway = user + system - (allowed.cpuAtFirstTurn ??= user + system) > cpu;
    if (ranAway) append({ event: "runaway", file: part.file && fromRoot(part.file), name: part.name });
  }
  if (ranAway) throw new Error("mutbox has stopped this loop");
}

/**
 * @param {Steps} budgets
 * @param {string} [file] the only one that this process tests
 */
function begin(budgets, file) {
  // Jest gives each test file a copy of process, with the same functions.
  Object.assign(process, { mutboxHit: (/** @type {number} */ probe) => hits.add(probe), mutboxTurn: turn });
  hits.clear();
  enterFile(file);
  [steps, part, since, ranAway] = [budgets, { file }, now(), false];
  allow(steps.load);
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
  enterFile(next.file);
  [part, since] = [next, ended];
  const budget = part.name === undefined ? steps.load : steps.test;
  if (budget !== allowed.budget || ended - allowed.since > SHARED_BUDGET) allow(budget);
}

/**
 * Compiles on the budget for loading, even amid a test: the first mutant of a server must start the compiler.
 * @template T
 * @param {() => T} compile
 */
function whileLoading(compile) {
  if (!steps || part.name === undefined) return compile();
  allow(steps.load);
  try {
    return compile();
  } finally {
    allow(steps.test);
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
