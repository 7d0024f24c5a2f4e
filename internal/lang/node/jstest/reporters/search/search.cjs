// Seeks calls that tell a mutant from the original. It runs as one test of the project's framework, which has loaded
// the sources with a switch for each mutant. internal/explain reads its log.
const { appendFileSync, readFileSync } = require("node:fs");
const { performance } = require("node:perf_hooks");
const { setImmediate } = require("node:timers/promises");
const { awaitCallbacks } = require("./callbacks.cjs");
const { Caches } = require("./caches.cjs");
const { Chance } = require("./chance.cjs");
const { hintsOf } = require("./hints.cjs");
const { Judge, bestFirst, seemToDiffer } = require("./judge.cjs");
const { Stock } = require("./stock.cjs");
const { Target, stages } = require("./target.cjs");
const { Trials } = require("./trial.cjs");
const { Values } = require("./values.cjs");
const { Variation } = require("./variation.cjs");
const { Wants } = require("./wants.cjs");

/** @import {Outcome} from "./trial.cjs" */
/** @import {Candidate} from "./variation.cjs" */
/**
 * calls is the log of recorder.cjs.
 * @typedef {{log: string, seconds: number, style: import("./scenario.cjs").Style, places: import("./target.cjs").Place[],
 *   vocabulary: import("./values.cjs").Vocabulary, calls: string}} Task
 */

const maxSeeds = 3000;
const batchSize = 100;
// The mutants take turns. In its first, each gets so many calls near to the tests' own, and then as many again that go further.
const callsInTurn = 600;
// A mutant is given up after so many calls that did nothing new, or three times as many as it took to get that far.
const patience = 10_000;
const maxCalls = 100_000;
// If its test passes a value of an unusual type, so many more calls look for a better one.
const callsForBetter = 1800;
const maxLate = 3;
// The best test is chosen among so many. The host gets a few, as the best may prove unsteady.
const enoughTests = 12;
const offered = 2;
// Besides one for each test, the host starts so many processes: to record, to search, and to see the tests pass.
const fixedRuns = 6;
// After so many differences that gave no test, only one in each batch is looked into.
const maxFruitless = 100;

/** @param {Candidate} candidate */
const keyOf = ({ subject, steps }) => JSON.stringify([subject, steps]);

/** @param {Target} target */
function isDone({ kept, late, made, madeAtNews, madeAtTest }) {
  return kept[0]?.odds === 0 || late >= maxLate || made >= Math.min(madeAtNews + Math.max(patience, 3 * madeAtNews), madeAtTest + callsForBetter, maxCalls);
}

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
  #chance = new Chance();
  #wants = new Wants();
  /** The ways through the code that any call has taken. @type {Set<number>} */
  #features = new Set();

  /**
   * @param {Task} task
   * @param {any} scope
   * @param {Record<string, unknown>} imports
   */
  constructor(task, scope, imports) {
    this.task = task;
    this.start = performance.now();
    this.startupTime = 1000 * process.uptime();
    this.caches = new Caches(Object.values(imports), performance.now() + 100 * task.seconds);
    this.trials = new Trials(scope, { ...imports, mutboxWatch: this.#wants.watch }, task.style, this.caches);
    this.seeds = seedsIn(task.calls);
    this.stock = new Stock(this.seeds);
    this.judge = new Judge(this.trials, task.style, this.stock);
    this.targets = task.places.flatMap((place) => place.mutants.map((mutant) => new Target(mutant, place)));
  }

  /**
   * The host has as long again to check the tests, each in a new process. If those start slowly, as under ts-jest,
   * it needs a part of the search's time too, or more tests would be found only to be lost.
   */
  get end() {
    const limit = 1000 * this.task.seconds;
    const checkingTime = this.startupTime * (fixedRuns + this.targets.filter(({ kept }) => kept.length > 0).length);
    return this.start + Math.max(limit / 3, Math.min(limit, 2 * limit - checkingTime));
  }

  async run() {
    const seedsEnd = this.start + 300 * this.task.seconds;
    await awaitCallbacks(this.seeds, this.trials, this.start + 150 * this.task.seconds);
    // The batches start small, since a cache shows only by growing between two of them.
    for (let done = 0, size = 1; done < this.seeds.length && performance.now() < seedsEnd; size = Math.min(size + 1, batchSize)) {
      done += await this.#explore(this.seeds.slice(done, done + size), undefined, seedsEnd);
    }
    for (let round = 0, due; (due = this.targets.filter((each) => each.hasParents && !each.isClosed)).length > 0 && performance.now() < this.end; round++) {
      for (const [index, target] of due.entries()) {
        if (performance.now() > this.end) break;
        // A mutant may take more than its share, as most need much less.
        const share = (this.end - performance.now()) / Math.min(due.length - index + 1, 8);
        await this.#takeTurn(target, round > 0, performance.now() + share);
        await this.#endTurn(target, performance.now() + Math.max(share, 20 * this.task.seconds));
      }
    }
    for (const target of this.targets.filter((each) => each.hasParents && !each.isClosed)) this.#close(target);
  }

  /** @param {object} record */
  log(record) {
    appendFileSync(this.task.log, `${JSON.stringify(record)}\n`);
  }

  /**
   * @param {Target} target
   * @param {boolean} isWide
   * @param {number} deadline
   */
  async #takeTurn(target, isWide, deadline) {
    const variation = (target.variation ??= this.#variationFor(target));
    if (isWide) variation.widen(target.place.checksTypes);
    if (target.made === 0) await this.#explore(variation.openings(target.seeds), target, deadline);
    await this.#tryMutant(target, deadline);
    const last = target.made + callsInTurn;
    while (target.made < last && target.found.length < enoughTests && target.late < maxLate && performance.now() < deadline) {
      const children = Array.from({ length: batchSize }, () => {
        const { parent, mustShow } = target.pickParent(this.#chance, isWide);
        return variation.vary(parent, mustShow);
      });
      target.made += batchSize;
      await this.#explore(children.filter((child) => target.seen.size < target.seen.add(keyOf(child)).size), target, deadline);
      await this.#tryMutant(target, deadline);
    }
  }

  /** @param {Target} target */
  #variationFor({ mutant, place, readers, seeds }) {
    const values = new Values(this.#chance, seeds, this.stock, hintsOf(readers ?? [], mutant, place.readsCodes), this.task.vocabulary);
    return new Variation(this.#chance, values, this.stock, { types: place.checksTypes && !this.task.style.typed, omissions: place.isDefault });
  }

  /**
   * Runs calls on the original, and returns how many it got to. One that takes a new way through the code is offered to all mutants.
   * @param {Candidate[]} candidates
   * @param {Target | undefined} owner the mutant for which they were made, unless they are the tests' own
   * @param {number} deadline
   */
  async #explore(candidates, owner, deadline) {
    const outcomes = await this.trials.runAll(candidates.map((scenario) => ({ scenario })), deadline);
    /** @type {Set<Candidate>} */
    const kept = new Set();
    for (const [index, outcome] of outcomes.entries()) {
      // Calls that hang would use up the time. A few of them are to be expected near the tests' own.
      if (owner && outcome.isLate && owner.made > callsInTurn) owner.late++;
      if (!outcome.isUsable) continue;
      const [candidate, known] = [candidates[index], this.#features.size];
      for (const feature of outcome.trace.features()) this.#features.add(feature);
      for (const target of owner && this.#features.size === known ? [owner] : this.targets) {
        const stage = target.isClosed ? undefined : target.stageOf(outcome);
        if (stage === undefined) continue;
        if (!owner) target.seeds.push(candidate);
        if (stage === stages.reached) target.waiting.push([candidate, outcome]);
        if (target.admit(stage, candidate, outcome)) kept.add(candidate);
      }
    }
    await this.trials.runAll(this.#wants.jobsFor([...kept]), deadline);
    this.caches.notice();
    return outcomes.length;
  }

  /**
   * Runs the calls that wait for a mutant with that mutant on.
   * @param {Target} target
   * @param {number} deadline
   */
  async #tryMutant(target, deadline) {
    const { id } = target.mutant;
    while (target.waiting.length > 0 && target.found.length < enoughTests && target.late < maxLate && performance.now() < deadline) {
      const outcomes = await this.trials.runAll(target.waiting.slice(0, batchSize).map(([scenario]) => ({ scenario, mutant: id })), deadline);
      let looks = target.fruitless < maxFruitless ? batchSize : 1;
      target.tried += outcomes.length;
      for (const [index, [candidate, original]] of target.waiting.splice(0, outcomes.length).entries()) {
        const mutated = outcomes[index];
        const isShown = seemToDiffer(original, mutated);
        if (mutated.isLate) target.late++;
        else if (isShown || original.digest?.hidden !== mutated.digest?.hidden) target.admit(stages.lasting, candidate, original);
        else if (original.trace.probes.get(id) !== (mutated.trace.probes.get(id) ?? 0) && target.mutant.hasProbe) target.admit(stages.changed, candidate, original);
        const isWorthALook = isShown || (!target.differs && target.fruitless < maxFruitless && original.digest?.hidden !== mutated.digest?.hidden);
        if (mutated.isLate || !isWorthALook || target.found.length === enoughTests) continue;
        if ((target.kept.length > 0 && this.stock.oddsIn(candidate) >= target.kept[0].odds) || looks-- <= 0) continue;
        const { finding, isDifferent } = await this.judge.compare(candidate, id);
        target.differs ||= isDifferent;
        if (finding) target.found.push(finding);
        else target.fruitless++;
      }
    }
  }

  /**
   * @param {Target} target
   * @param {number} deadline
   */
  async #endTurn(target, deadline) {
    for (const finding of target.found.splice(0).sort(bestFirst).slice(0, offered)) {
      target.kept.push(await this.judge.simplest(finding, target.mutant.id, deadline));
      target.madeAtTest = Math.min(target.madeAtTest, target.made);
    }
    target.kept.sort(bestFirst);
    this.log({ mutant: target.mutant.id, tried: target.tried, differs: target.differs, unreached: !target.isReached });
    target.tried = 0;
    if (isDone(target)) this.#close(target);
    // The framework's own timers and messages get their turn.
    await setImmediate();
  }

  /** @param {Target} target */
  #close(target) {
    target.isClosed = true;
    for (const { test: { code, example, imports } } of target.kept.slice(0, offered)) this.log({ mutant: target.mutant.id, code, example, imports });
    if (target.made === 0) this.log({ mutant: target.mutant.id, tried: 0 });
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
