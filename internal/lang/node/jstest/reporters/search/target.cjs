// Keeps the calls that have come nearest to showing one mutant, from which the next ones are made.
const { distanceOf } = require("./trace.cjs");

/** @import {Finding} from "./judge.cjs" */
/** @import {Outcome} from "./trial.cjs" */
/** @import {Candidate, Parent} from "./variation.cjs" */
/**
 * suggest/switches.go describes both.
 * @typedef {{id: string, start: number, keys: string[], hasProbe: boolean, pattern?: string[]}} Mutant
 * @typedef {{mutants: Mutant[], start: number, end: number, checksTypes: boolean, readsCodes: boolean, isDefault: boolean, around: string}} Place
 */

/**
 * How near a call comes: it runs the mutant's function, it gets to its statement, the mutant changes a value there,
 * or that change lasts beyond the call, if only in a private field.
 */
const stages = { entered: 0, reached: 1, changed: 2, lasting: 3 };
// A stage takes so many calls even if they do nothing new.
const plainMembers = 12;
const maxPlainCost = 4;
const maxSides = 12;

/** The calls that have got to one stage. */
class Pool {
  /** @type {Parent[]} */
  members = [];
  /** The members by the branch that they take after the mutant's statement, so that a rare one is varied as much as a common one. @type {Map<number | undefined, Parent[]>} */
  bySequel = new Map();
  /** @type {Set<number>} */
  features = new Set();
  /** The least distance that was seen at each comparison of numbers. @type {Map<number, number>} */
  distances = new Map();
}

class Target {
  /** The calls of the tests that run its function. @type {Candidate[]} */
  seeds = [];
  /** The calls that get to it, and that it has not been tried on. @type {[Candidate, Outcome][]} */
  waiting = [];
  /** @type {(() => unknown)[] | undefined} */
  readers;
  /** @type {import("./variation.cjs").Variation | undefined} */
  variation;
  /** @type {Set<string>} */
  seen = new Set();
  /** How many calls were made for it, and how many of those were made when one last did something new. */
  made = 0;
  madeAtNews = 0;
  /** How many calls ran with it on, how many were late, and how many differed but gave no test. */
  tried = 0;
  late = 0;
  fruitless = 0;
  differs = false;
  /** The tests of this turn, as they were found. @type {Finding[]} */
  found = [];
  /** The tests of earlier turns, made simple, the best first. @type {Finding[]} */
  kept = [];
  /** How many calls were made for it when it got its first test. */
  madeAtTest = Infinity;
  isClosed = false;
  #pools = Object.values(stages).map(() => new Pool());

  /**
   * @param {Mutant} mutant
   * @param {Place} place
   */
  constructor(mutant, place) {
    this.mutant = mutant;
    this.place = place;
  }

  /**
   * Returns how near a call of the original has come, or undefined if it is of no use here.
   * @param {Outcome} outcome
   */
  stageOf({ trace }) {
    const { id, hasProbe } = this.mutant;
    const readers = trace.entered.get(id);
    if (readers) this.readers ??= readers();
    if (hasProbe ? trace.probes.has(id) : readers) return stages.reached;
    return readers || trace.entered.has(this.place.around) ? stages.entered : undefined;
  }

  /**
   * Keeps a call if it takes a new way through the code, or brings the sides of a comparison in the function nearer. It returns whether it did.
   * @param {number} stage
   * @param {Candidate} candidate
   * @param {Outcome} outcome
   */
  admit(stage, candidate, { trace, className, thrown }) {
    const { members, bySequel, features, distances } = this.#pools[stage];
    const known = features.size;
    for (const feature of trace.features()) features.add(feature);
    let isNew = features.size > known;
    for (const [site, sides] of trace.compared) {
      const distance = distanceOf(sides);
      if (site < this.place.start || site > this.place.end || !(distance < (distances.get(site) ?? Infinity))) continue;
      distances.set(site, distance);
      isNew = true;
    }
    const isPlain = members.length === 0 || (thrown === undefined && candidate.cost <= maxPlainCost && members.length < plainMembers);
    if (!isNew && !isPlain && candidate.cost > 0) return false;
    const remoteness = (/** @type {number} */ site) => Math.abs(site - this.mutant.start);
    const sides = [...trace.compared].sort(([a], [b]) => remoteness(a) - remoteness(b)).slice(0, maxSides).map(([, each]) => each);
    const [parent, sequel] = [{ candidate, sides, resultClass: className }, trace.sequels.get(this.mutant.id)];
    members.push(parent);
    if (!bySequel.get(sequel)?.push(parent)) bySequel.set(sequel, [parent]);
    if (isNew) this.madeAtNews = this.made;
    return true;
  }

  get isReached() {
    return this.#pools[stages.reached].members.length > 0;
  }

  get hasParents() {
    return this.#pools.some(({ members }) => members.length > 0);
  }

  /**
   * Mostly picks from the furthest stage that any call has got to.
   * @param {import("./chance.cjs").Chance} chance
   * @param {boolean} isWide the latest calls are then as likely as those nearest to the tests' own
   */
  pickParent(chance, isWide) {
    const pool = chance.pickLate(this.#pools.filter(({ members }) => members.length > 0));
    const members = chance.oneIn(2) ? chance.pick([...pool.bySequel.values()]) : pool.members;
    const parent = isWide && chance.oneIn(2) ? chance.pickLate(members) : chance.pickEarly(members);
    return { parent, mustShow: this.#pools.indexOf(pool) >= stages.changed };
  }
}

module.exports = { Target, stages };
