// Looks closely at a call that seems to tell a mutant from the original, and makes the simplest test of it.
const { performance } = require("node:perf_hooks");
const { placesIn } = require("./scenario.cjs");
const { restorationsOf, simplerThan } = require("./simplify.cjs");
const { absencesIn, differ, writeTest } = require("./testcode.cjs");

/** @import {Candidate} from "./variation.cjs" */
/** @typedef {{candidate: Candidate, test: NonNullable<ReturnType<typeof writeTest>>, odds: number}} Finding odds counts its values of unusual types. */

const batchSize = 16;

/**
 * Reports whether the digests of two runs differ in what a test may check.
 * @type {(original: import("./trial.cjs").Outcome, mutated: import("./trial.cjs").Outcome) => boolean}
 */
const seemToDiffer = (original, mutated) => original.thrown !== mutated.thrown || original.digest?.shown !== mutated.digest?.shown;

class Judge {
  #trials;
  #style;
  #stock;

  /**
   * @param {import("./trial.cjs").Trials} trials
   * @param {import("./scenario.cjs").Style} style
   * @param {import("./stock.cjs").Stock} stock
   */
  constructor(trials, style, stock) {
    this.#trials = trials;
    this.#style = style;
    this.#stock = stock;
  }

  /**
   * Leaves out what differs between two runs of the original, such as the time.
   * @param {Candidate} scenario
   * @param {string} mutant
   * @returns {Promise<{isDifferent: boolean, finding?: Finding}>}
   */
  async compare(scenario, mutant) {
    const [mutated] = await this.#trials.runAll([{ scenario, mutant, timing: "real" }]);
    const [first, later] = await this.#trials.runAll([{ scenario, timing: "real" }, { scenario, timing: "later" }]);
    if (!later) return { isDifferent: false };
    const [facts, laterFacts] = [first, later].map((outcome) => new Map([...outcome.facts, ...absencesIn(outcome, mutated)]));
    const steady = { ...first, facts: new Map([...facts].filter(([path, text]) => laterFacts.get(path) === text)) };
    const isDifferent = first.thrown === later.thrown && differ(steady, mutated);
    const test = isDifferent ? writeTest(scenario, steady, mutated, this.#style) : undefined;
    return { isDifferent, finding: test && { candidate: scenario, test, odds: this.#stock.oddsIn(scenario) } };
  }

  /**
   * Takes the needless parts out of a test, and gives it the tests' own values wherever those will do.
   * @param {Finding} finding
   * @param {string} mutant
   * @param {number} deadline
   */
  async simplest(finding, mutant, deadline) {
    const shorten = async () => {
      for (let simpler; (simpler = await this.#firstAsGood(simplerThan(finding.candidate, this.#style.typed, this.#stock), finding, mutant, deadline)); ) finding = simpler;
    };
    await shorten();
    const shortest = finding;
    for (let index = 0; index < placesIn(finding.candidate).length; index++) {
      finding = (await this.#firstAsGood(restorationsOf(finding.candidate, index, this.#stock), finding, mutant, deadline)) ?? finding;
    }
    if (finding !== shortest) await shorten();
    return finding;
  }

  /**
   * Returns the first candidate that gives a test, and an example too if an earlier finding does.
   * @param {Iterator<Candidate>} candidates
   * @param {Finding} earlier
   * @param {string} mutant
   * @param {number} deadline
   */
  async #firstAsGood(candidates, earlier, mutant, deadline) {
    for await (const candidate of this.#differing(candidates, mutant, deadline)) {
      const { finding } = await this.compare(candidate, mutant);
      if (finding && (finding.test.example || !earlier.test.example)) return finding;
    }
    return undefined;
  }

  /**
   * Yields those candidates whose digests tell the mutant from the original.
   * @param {Iterator<Candidate>} candidates
   * @param {string} mutant
   * @param {number} deadline
   */
  async *#differing(candidates, mutant, deadline) {
    while (performance.now() < deadline) {
      const batch = Array.from({ length: batchSize }, () => candidates.next().value).filter(Boolean);
      if (batch.length === 0) return;
      const outcomes = await this.#trials.runAll(batch.flatMap((scenario) => [{ scenario }, { scenario, mutant }]), deadline);
      yield* batch.filter((_, index) => {
        const [original, mutated] = outcomes.slice(2 * index);
        return mutated && original.isUsable && seemToDiffer(original, mutated);
      });
    }
  }
}

/** @type {(a: Finding, b: Finding) => number} */
const bestFirst = (a, b) => a.odds - b.odds || a.test.awkwardness - b.test.awkwardness;

module.exports = { Judge, bestFirst, seemToDiffer };
