"use strict";
// Gathers what the probes of a traced run hit, part by part, and gives each part its time budget.

const { append, fromRoot, step } = require("./channel.cjs");

// Tests replace the clocks.
const { cpuUsage, hrtime } = process;
const NOTABLE_TIME = 1_000_000;

/** The CPU and the wall clock, in nanoseconds. */
function now() {
  const { user, system } = cpuUsage();
  return { cpu: (user + system) * 1000, wall: Number(hrtime.bigint()) };
}

/** @type {Set<number>} */
const hits = new Set();
/** @type {[number, number] | undefined} */
let budget;
/** @type {{file?: string, name?: string}} */
let part = {};
let since = now();

/** @param {[number, number]} allowed the CPU and wall time of each part, in microseconds */
function begin(allowed) {
  // Jest gives each test file a copy of process, with the same functions.
  Object.assign(process, { mutboxHit: (/** @type {number} */ point) => hits.add(point) });
  hits.clear();
  [budget, part, since] = [allowed, {}, now()];
  step(budget);
}

/**
 * Ends a part and begins the next: a test, a whole file, or with neither all that is outside the tests.
 * @param {{file?: string, name?: string}} next
 */
function enter(next) {
  if (!budget) return;
  const ended = now();
  const took = { cpu: ended.cpu - since.cpu, wall: Math.round(ended.wall - since.wall) };
  if (hits.size > 0 || took.wall > NOTABLE_TIME) {
    append({ event: "trace", file: part.file && fromRoot(part.file), name: part.name, points: [...hits], took });
  }
  hits.clear();
  [part, since] = [next, ended];
  step(budget);
}

module.exports = { begin, enter };
