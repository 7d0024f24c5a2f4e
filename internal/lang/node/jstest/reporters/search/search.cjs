// Seeks calls that tell a mutant from the original. It runs as one test of the project's framework, which has loaded
// the sources with a switch for each mutant. internal/explain reads its log.
const { appendFileSync, readFileSync } = require("node:fs");
const { performance } = require("node:perf_hooks");
const { setImmediate } = require("node:timers/promises");
const { hintsOf } = require("./hints.cjs");
const { differ, writeTest } = require("./testcode.cjs");
const { Trials } = require("./trial.cjs");
const { Variation, simplerThan } = require("./variation.cjs");

/** @import {Outcome} from "./trial.cjs" */
/** @import {Candidate} from "./variation.cjs" */
/**
 * suggest/switches.go describes a place. calls is the log of recorder.cjs.
 * @typedef {{mutants: string[], keys: string[], checksTypes: boolean, readsCodes: boolean, isDefault: boolean, around: string}} Place
 * @typedef {{log: string, seconds: number, style: import("./scenario.cjs").Style, places: Place[], calls: string}} Task
 */
/**
 * The state of the search at one place. open has its mutants with no test yet. The calls in favoured have each taken
 * a new way through the code, and jumps has the pairs of branches that calls have taken in turn.
 * @typedef {{place: Place, open: string[], variation: Variation, seeds: Candidate[], parents: Candidate[], favoured: Candidate[],
 *   seen: Set<string>, jumps: Set<string>}} Exploration
 */

const maxSeeds = 3000;
const maxCandidates = 1500;
const maxCost = 6;
// After the first round, each place that has a mutant with no test gets so many more, which go further.
const wideRounds = 2;
const maxLate = 3;
const maxBranches = 200;
// The best test is chosen among so many. The host gets a few, as the best may prove unsteady.
const enoughTests = 12;
const offered = 2;

/** @param {Candidate} candidate */
const keyOf = ({ subject, steps }) => JSON.stringify([subject, steps]);

/**
 * The tests' own code may have written to the log too.
 * @param {string} calls
 * @returns {Candidate[]}
 */
function seedsIn(calls) {
  return [...new Set(calls.split("\n"))].slice(0, maxSeeds).sort((a, b) => a.length - b.length).flatMap((line) => {
    try {
      return [{ ...JSON.parse(line), cost: 0 }];
    } catch {
      return [];
    }
  });
}

class Search {
  /** The ID of the mutant that is on. */
  #active = "";
  /**
   * The places that the last trial has reached, by their first mutants, each with the readers of its constants.
   * @type {Map<string, () => (() => unknown)[]>}
   */
  #reached = new Map();
  /**
   * The branches that it has taken, up to a limit.
   * @type {number[]}
   */
  #passed = [];

  /**
   * @param {Task} task
   * @param {any} scope
   * @param {Record<string, unknown>} imports
   */
  constructor(task, scope, imports) {
    this.task = task;
    this.trials = new Trials(scope, imports, task.style);
    this.seeds = seedsIn(task.calls);
    /** @type {(id: string, readers?: () => (() => unknown)[]) => boolean} */
    scope.mutboxIsOn = (id, readers) => {
      if (readers) this.#reached.set(id, readers);
      return id === this.#active;
    };
    scope.mutboxPassed = (/** @type {number} */ branch) => this.#passed.length < maxBranches && this.#passed.push(branch);
  }

  async run() {
    const end = performance.now() + 1000 * this.task.seconds;
    /** @type {Map<string, {seeds: Candidate[], readers: (() => unknown)[]}>} */
    const ways = new Map();
    for (const seed of until(end - 700 * this.task.seconds, this.seeds)) {
      await this.#try(seed);
      for (const [id, readers] of this.#reached) {
        if (!ways.has(id)) ways.set(id, { seeds: [], readers: readers() });
        ways.get(id)?.seeds.push(seed);
      }
    }
    /** @type {Set<string>} */
    const texts = new Set();
    /** @type {Exploration[]} */
    let due = this.task.places.flatMap((place) => {
      const way = ways.get(place.mutants[0]) ?? ways.get(place.around);
      if (!way) return [];
      const hints = hintsOf(way.readers, place);
      for (const text of hints.texts) texts.add(text);
      const variation = new Variation(way.seeds, this.seeds, hints, { types: place.checksTypes && !this.task.style.typed, omissions: place.isDefault });
      return [{ place, open: place.mutants, variation, seeds: way.seeds, parents: [], favoured: [], seen: new Set(), jumps: new Set() }];
    });
    for (let round = 0; round <= wideRounds; round++, due = due.filter(({ open }) => open.length > 0)) {
      for (const [index, exploration] of due.entries()) {
        if (round === 1) exploration.variation.widen([...texts], exploration.place.checksTypes);
        // A place may take more than its share, as most need much less.
        const share = (end - performance.now()) / Math.min(due.length - index, 4) / (exploration.open.length + 1);
        const originals = await this.#explore(exploration, round > 0, performance.now() + share);
        for (const mutant of exploration.open) {
          const isDone = await this.#seekTests(mutant, originals, Math.min(performance.now() + 2 * share, end));
          if (isDone) exploration.open = exploration.open.filter((each) => each !== mutant);
        }
      }
    }
  }

  /** @param {object} record */
  log(record) {
    appendFileSync(this.task.log, `${JSON.stringify(record)}\n`);
  }

  /**
   * @param {Candidate} candidate
   * @param {string} mutant
   */
  #try(candidate, mutant = "") {
    this.#active = mutant;
    this.#reached.clear();
    this.#passed = [];
    return this.trials.run(candidate);
  }

  /**
   * Returns new, sensible calls that reach a place, the nearest to the tests' own first, with what the original does in each.
   * @param {Exploration} exploration
   * @param {boolean} isWide
   * @param {number} deadline
   */
  async #explore({ place, seeds, variation, parents, favoured, seen, jumps }, isWide, deadline) {
    /** @type {[Candidate, Outcome][]} */
    const found = [];
    let late = 0;
    const pools = isWide ? [seeds, parents, favoured, favoured] : [seeds, parents];
    for (let round = 0; round < 4 * maxCandidates && found.length < maxCandidates && performance.now() < deadline; round++) {
      const isSeed = !isWide && round < Math.min(seeds.length, maxCandidates / 3);
      const candidate = isSeed ? seeds[round] : variation.vary(variation.pick(variation.pick(pools)) ?? seeds[0]);
      if (seen.size === seen.add(keyOf(candidate)).size) continue;
      const outcome = await this.#try(candidate);
      // Calls that hang would use up the time of a round that seldom finds more.
      if (isWide && outcome.isLate && ++late === maxLate) break;
      if (!outcome.isUsable) continue;
      if (this.#reached.has(place.mutants[0])) found.push([candidate, outcome]);
      else if (!this.#reached.has(place.around)) continue;
      if (candidate.cost < maxCost && outcome.thrown === undefined) parents.push(candidate);
      const known = jumps.size;
      for (const [index, branch] of [...this.#passed, -1].entries()) jumps.add(`${this.#passed[index - 1]} ${branch}`);
      if (jumps.size > known) favoured.push(candidate);
    }
    return found.sort(([a], [b]) => a.cost - b.cost);
  }

  /**
   * Returns whether the search is done with the mutant.
   * @param {string} mutant
   * @param {[Candidate, Outcome][]} originals
   * @param {number} deadline
   */
  async #seekTests(mutant, originals, deadline) {
    const found = [];
    let [tried, late, differs] = [0, 0, false];
    for (const [candidate, original] of until(deadline, originals)) {
      const mutated = await this.#try(candidate, mutant);
      tried++;
      if (mutated.isLate && ++late === maxLate) break;
      if (!differ(original, mutated)) continue;
      const { test, isDifferent } = await this.#compare(candidate, mutant);
      differs ||= isDifferent;
      if (test && found.push({ candidate, test }) === enoughTests) break;
    }
    for (const { candidate, test } of found.sort((a, b) => a.test.awkwardness - b.test.awkwardness).slice(0, offered)) {
      const { code, example, imports } = (await this.#simplest(candidate, mutant, Boolean(test.example), deadline)) ?? test;
      this.log({ mutant, code, example, imports });
    }
    this.log({ mutant, tried, differs });
    // The framework's own timers and messages get their turn.
    await setImmediate();
    return found.length > 0 || late === maxLate;
  }

  /**
   * Leaves out what differs between two runs of the original, such as the time.
   * @param {Candidate} candidate
   * @param {string} mutant
   */
  async #compare(candidate, mutant) {
    const [mutated, first, later] = [await this.#try(candidate, mutant), await this.#try(candidate), await this.trials.runLater(candidate)];
    const steady = { ...first, facts: new Map([...first.facts].filter(([path, text]) => later.facts.get(path) === text)) };
    const isDifferent = first.thrown === later.thrown && differ(steady, mutated);
    return { isDifferent, test: isDifferent ? writeTest(candidate, steady, mutated, this.task.style) : undefined };
  }

  /**
   * Returns the test for the candidate without its needless parts, or undefined if it has none.
   * @param {Candidate} candidate
   * @param {string} mutant
   * @param {boolean} isExample says that the simpler test must be one too
   * @param {number} deadline
   * @returns {Promise<ReturnType<typeof writeTest>>}
   */
  async #simplest(candidate, mutant, isExample, deadline) {
    for (const simpler of until(deadline, simplerThan(candidate, this.task.style.typed))) {
      const { test } = await this.#compare(simpler, mutant);
      if (test && (test.example || !isExample)) return (await this.#simplest(simpler, mutant, Boolean(test.example), deadline)) ?? test;
    }
    return undefined;
  }
}

/**
 * @template T
 * @param {number} deadline
 * @param {Iterable<T>} items
 */
function* until(deadline, items) {
  for (const item of items) {
    if (performance.now() > deadline) return;
    yield item;
  }
}

/**
 * Ends the process afterwards, since the calls may have left timers behind.
 * @param {string} taskFile
 * @param {any} scope the global object of the tests
 * @param {Record<string, unknown>} imports
 */
async function search(taskFile, scope, imports) {
  const running = new Search(JSON.parse(readFileSync(taskFile, "utf8")), scope, imports);
  running.log({ started: true });
  // No call may end the search, or fill the output.
  const { exit } = process;
  process.exit = scope.process.exit = () => {
    throw new Error();
  };
  for (const event of ["uncaughtException", "unhandledRejection"]) process.removeAllListeners(event).on(event, () => {});
  for (const method of ["log", "info", "warn", "error", "debug"]) scope.console[method] = () => {};
  await running.run();
  exit.call(process, 0);
}

module.exports = { search };
