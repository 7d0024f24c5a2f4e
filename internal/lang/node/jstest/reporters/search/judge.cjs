// Looks closely at a call that seems to tell a mutant from the original, and makes the simplest test of it.
const { performance } = require("node:perf_hooks");
const { simplerThan } = require("./simplify.cjs");
const { absencesIn, differ, writeTest } = require("./testcode.cjs");

/** @import {Candidate} from "./variation.cjs" */
/** @typedef {NonNullable<ReturnType<typeof writeTest>>} Test */

const batchSize = 16;

class Judge {
  #trials;
  #style;
  #given;

  /**
   * @param {import("./trial.cjs").Trials} trials
   * @param {import("./scenario.cjs").Style} style
   * @param {Set<string>} given the texts that the tests pass
   */
  constructor(trials, style, given) {
    [this.#trials, this.#style, this.#given] = [trials, style, given];
  }

  /**
   * Leaves out what differs between two runs of the original, such as the time.
   * @param {Candidate} scenario
   * @param {string} mutant
   */
  async compare(scenario, mutant) {
    const [mutated, first, later] = await this.#trials.runAll([{ scenario, mutant, timing: "real" }, { scenario, timing: "real" }, { scenario, timing: "later" }]);
    if (!later) return { isDifferent: false };
    const [facts, laterFacts] = [first, later].map((outcome) => new Map([...outcome.facts, ...absencesIn(outcome, mutated)]));
    const steady = { ...first, facts: new Map([...facts].filter(([path, text]) => laterFacts.get(path) === text)) };
    const isDifferent = first.thrown === later.thrown && differ(steady, mutated);
    return { isDifferent, test: isDifferent ? writeTest(scenario, steady, mutated, this.#style) : undefined };
  }

  /**
   * Returns the test for a candidate without its needless parts.
   * @param {Candidate} candidate
   * @param {Test} test
   * @param {string} mutant
   * @param {number} deadline
   * @returns {Promise<Test>}
   */
  async simplest(candidate, test, mutant, deadline) {
    for await (const simpler of this.#differing(simplerThan(candidate, this.#style.typed, this.#given), mutant, deadline)) {
      const { test: other } = await this.compare(simpler, mutant);
      if (other && (other.example || !test.example)) return this.simplest(simpler, other, mutant, deadline);
    }
    return test;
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
        return mutated && original.isUsable && (original.thrown !== mutated.thrown || original.digest?.shown !== mutated.digest?.shown);
      });
    }
  }
}

module.exports = { Judge };
