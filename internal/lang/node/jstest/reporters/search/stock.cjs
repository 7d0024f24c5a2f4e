// Sorts the calls that the tests make, so that parts of one can be put into another.
const { Writer, placesIn } = require("./scenario.cjs");

/** @import {Scenario, Step, Term} from "./scenario.cjs" */

/**
 * It is the same for subjects that one function has made.
 * @param {Term} subject
 * @returns {string}
 */
const makingOf = (subject) => (subject.kind === "made" ? `${makingOf(subject.subject)}.${subject.step.method ?? ""}()` : new Writer().term(subject));

/**
 * Subjects of one family have the same methods.
 * @param {Pick<Scenario, "subject" | "className">} scenario
 */
const familyOf = ({ subject, className }) => className ?? makingOf(subject);

/**
 * @template T
 * @param {Map<string | undefined, T[]>} lists
 * @param {string | undefined} key
 * @param {T} item
 */
function addTo(lists, key, item) {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

class Stock {
  /** The calls on each family, by their methods. @type {Map<string, Map<string | undefined, Step[]>>} */
  steps = new Map();
  /** The subjects of each family. @type {Map<string, Term[]>} */
  subjects = new Map();
  /** The values of each field of an object. @type {Map<string, Term[]>} */
  fields = new Map();
  /** @type {Set<string>} */
  texts = new Set();

  /** @param {Scenario[]} seeds */
  constructor(seeds) {
    for (const seed of seeds) {
      const [family, last] = [familyOf(seed), seed.steps[seed.steps.length - 1]];
      const methods = this.steps.get(family) ?? new Map();
      this.steps.set(family, methods);
      addTo(methods, last.method, last);
      addTo(this.subjects, family, seed.subject);
      for (const { term } of placesIn(seed)) {
        if (term.kind === "value" && typeof term.value === "string") this.texts.add(term.value);
        if (term.kind === "object") for (const [key, value] of term.fields) addTo(this.fields, key, value);
      }
    }
  }
}

module.exports = { Stock, familyOf };
