// Notes what the switched sources tell about one trial. suggest/probes.go has put the calls of these methods into them.
const { digestOf } = require("./digest.cjs");

const maxEvents = 3000;
const maxProbedParts = 30;
const maxText = 60;

/** @type {(value: unknown) => value is string | number} */
const isComparable = (value) => (typeof value === "string" ? value.length <= maxText : Number.isFinite(value));

class Trace {
  /** The mutants whose functions were called, each with the readers of its constants. @type {Map<string, () => (() => unknown)[]>} */
  entered = new Map();
  /** The mutants whose statements were reached, each with a hash of the values that were worked out there. @type {Map<string, number>} */
  probes = new Map();
  /** How often each branch was taken, by a number for it and the branch before it. @type {Map<number, number>} */
  jumps = new Map();
  /** The two sides of each comparison, by its offset. Of numbers, it keeps the nearest pair. @type {Map<number, [string | number, string | number]>} */
  compared = new Map();
  /** The first branch that was taken after each of those statements was reached. @type {Map<string, number>} */
  sequels = new Map();
  /** The mutants whose sequels are still to come. @type {string[]} */
  #justReached = [];
  /** @type {Map<number, unknown>} */
  #lefts = new Map();
  #branch = 0;
  #events = 0;

  /** @param {number} branch */
  passed(branch) {
    if (this.#events++ > maxEvents) return;
    const jump = (Math.imul(this.#branch, 40503) ^ branch) & 0xffffff;
    this.jumps.set(jump, (this.jumps.get(jump) ?? 0) + 1);
    this.#branch = branch;
    while (this.#justReached.length > 0) this.sequels.set(String(this.#justReached.pop()), branch);
  }

  /** @type {(site: number, value: unknown) => void} */
  left(site, value) {
    if (this.#events++ <= maxEvents) this.#lefts.set(site, value);
  }

  /** @type {(site: number, value: unknown) => void} */
  right(site, value) {
    const left = this.#events <= maxEvents ? this.#lefts.get(site) : undefined;
    if (!isComparable(left) || !isComparable(value) || typeof left !== typeof value) return;
    const known = this.compared.get(site);
    if (!known || !(distanceOf(known) <= distanceOf([left, value]))) this.compared.set(site, [left, value]);
  }

  /** @param {string} mutant */
  reached(mutant) {
    if (this.probes.has(mutant)) return;
    this.probes.set(mutant, 0);
    this.#justReached.push(mutant);
  }

  /** @type {(mutant: string, value: unknown) => void} */
  gave(mutant, value) {
    if (this.#events++ > maxEvents) return;
    const { shown, hidden } = digestOf(value, maxProbedParts);
    this.probes.set(mutant, (Math.imul(this.probes.get(mutant) ?? 0, 31) + shown + hidden) | 0);
  }

  /** Returns a number for each jump, which also says whether it was taken once, twice or more often. */
  features() {
    return Array.from(this.jumps, ([jump, count]) => 4 * jump + Math.min(count, 3));
  }
}

/**
 * It is NaN for texts.
 * @param {[string | number, string | number]} sides
 */
const distanceOf = ([left, right]) => (typeof left === "number" ? Math.abs(left - Number(right)) : NaN);

module.exports = { Trace, distanceOf };
