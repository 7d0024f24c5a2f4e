"use strict";
// Reports the files and variables that each test leaves changed. It does nothing outside the traced baseline.

const { append, fromRoot } = require("./channel.cjs");
const { fileReader, namedReader, readVariables } = require("./surroundings.cjs");
const { untimed } = require("./tracing.cjs");

/** @typedef {import("./surroundings.cjs").Reading} Reading */
/** @typedef {{file?: string, name?: string}} Owner a test, or with no name a whole test file */
/** @typedef {{original: Reading, lastTest?: Owner}} Suite `original` has what its hooks changed, as it was before */

// Tests replace the clocks.
const { bigint: clock } = process.hrtime;
const now = () => Number(clock());

/** Reading may take this many nanoseconds, and this share of the run's time on top. */
const [ALLOWANCE, SHARE] = [1e9, 0.1];
const MAX_NAMES = 20;

/**
 * @param {Owner} owner
 * @param {string[]} names
 */
function report({ file, name }, names) {
  if (names.length > 0) append({ event: "left", file: fromRoot(file), name, left: names.slice(0, MAX_NAMES) });
}

/** Compares each reading with the last. When that takes too long it skips some, and the tests in between share the blame. */
class Watcher {
  /** @type {Owner[]} */
  suspects = [];
  began = now();
  spent = 0;

  /** @param {(afterSetUp: boolean) => Reading} read */
  constructor(read) {
    this.read = read;
    this.last = read(true);
  }

  hasTime() {
    return this.spent < ALLOWANCE + SHARE * (now() - this.began);
  }

  /** @param {Suite} [suite] gets the changes if only its hooks ran */
  look(suite) {
    const [started, before] = [now(), this.last];
    this.last = this.read(this.suspects.length === 0);
    const changed = [...this.last.keys()].filter((name) => before.get(name) !== this.last.get(name));
    for (const name of before.keys()) if (!this.last.has(name)) changed.push(name);
    if (suite && this.suspects.length === 0) {
      for (const name of changed) {
        if (!suite.original.has(name)) suite.original.set(name, before.get(name));
        else if (suite.original.get(name) === this.last.get(name)) suite.original.delete(name);
      }
    }
    if (this.suspects.length > 1 && changed.length > 0) append({ event: "unsure", unsure: changed });
    for (const owner of this.suspects.splice(0)) report(owner, changed);
    this.spent += now() - started;
  }
}

/** @type {((afterSetUp: boolean) => Reading)[]} */
let readers = [];
/** @type {Watcher[] | undefined} */
let watchers;
/** @type {Suite[]} */
const suites = [];
/** @type {Owner | "hooks" | undefined} */
let running;

/**
 * @param {boolean} withVariables is for a framework whose test files share them
 * @param {string[] | null} only the files to watch, to settle which test changed those whose blame was shared
 */
function begin(withVariables, only) {
  readers = only ? [namedReader(only)] : [fileReader(), ...(withVariables ? [readVariables] : [])];
}

/**
 * Ends what was running. The first call takes the first reading, so that loading is no test's doing.
 * @param {Owner | "hooks"} [next] "hooks" are those that run once for the current suite
 */
function enter(next) {
  if (readers.length === 0) return;
  const [ended, suite] = [running, suites.at(-1)];
  untimed(() => {
    watchers ??= readers.map((read) => new Watcher(read));
    if (!ended) return;
    for (const watcher of watchers) {
      const hasTime = watcher.hasTime();
      if (ended !== "hooks") watcher.suspects.push(ended);
      else if (!hasTime && suite?.lastTest) watcher.suspects.push(suite.lastTest);
      if (hasTime) watcher.look(suite);
    }
  });
  running = next;
  if (typeof next === "object") for (const open of suites) open.lastTest = next;
}

function enterSuite() {
  if (readers.length === 0) return;
  enter();
  suites.push({ original: new Map() });
}

/** Blames a suite's last test for what its hooks did not undo. Those of the outermost suite run with every test. */
function leaveSuite() {
  enter();
  const suite = suites.pop();
  if (suite?.lastTest && suites.length > 0) report(suite.lastTest, [...suite.original.keys()]);
}

function end() {
  enter();
  for (const watcher of watchers ?? []) if (watcher.suspects.length > 0) untimed(() => watcher.look());
  [readers, watchers, suites.length] = [[], undefined, 0];
}

module.exports = { begin, end, enter, enterSuite, leaveSuite };
