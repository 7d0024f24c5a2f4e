"use strict";
// Tells the cache which of the project's functions run. Each is reported at its first call, as the run may be killed.

const { readFileSync, statSync, unlinkSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const { append, fromRoot, root } = require("./channel.cjs");

/** @type {Set<number>} */
const called = new Set();
/** @type {string | undefined} the test file that makes the calls, where each has a world of its own */
let caller;

/** @param {number} probe */
function note(probe) {
  if (called.has(probe)) return;
  called.add(probe);
  append({ event: "call", file: caller && fromRoot(caller), calls: [probe] });
}

// Jest gives each test file a copy of process, with the same functions.
if (process.env.MUTBOX_CALLS) Object.assign(process, { mutboxCall: note });

/** Puts the sources that have probes in place of the project's, which come back when the server ends. */
function layProbes() {
  if (!process.env.MUTBOX_CALLS) return;
  for (const [name, text] of Object.entries(JSON.parse(readFileSync(process.env.MUTBOX_CALLS, "utf8")))) {
    const file = join(root, name);
    const { mode } = statSync(file);
    // It may be read-only.
    unlinkSync(file);
    writeFileSync(file, text, { mode });
  }
}

/** @type {number[] | undefined} */
let atStart;

/**
 * Begins a run. What the server called as it started may have a part in each, and so may all that it calls itself
 * if the tests run in other processes.
 * @param {boolean} testsRunHere
 */
function begin(testsRunHere) {
  atStart ??= [...called];
  if (testsRunHere) called.clear();
  if (atStart.length + called.size > 0) append({ event: "call", calls: [...atStart, ...called] });
}

/** @param {string | undefined} file the one whose calls follow */
function enterFile(file) {
  if (file === caller) return;
  atStart ??= [...called];
  called.clear();
  caller = file;
}

module.exports = { begin, enterFile, layProbes };
