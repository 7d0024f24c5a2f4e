// Sorts the calls that the tests make, so that parts of one can be put into another.
const { callsIn, familyOf, placesIn } = require("./scenario.cjs");
const { typeOf } = require("./terms.cjs");

/** @import {Scenario, Step, Term} from "./scenario.cjs" */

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
  /** The calls of each callee. @type {Map<string | undefined, Step[]>} */
  calls = new Map();
  /** The callees of each family. @type {Map<string, (string | undefined)[]>} */
  callees = new Map();
  /** The subjects of each family, each one once. @type {Map<string, Term[]>} */
  subjects = new Map();
  /** The values of each field of an object. @type {Map<string, Term[]>} */
  fields = new Map();
  /** @type {Set<string>} */
  texts = new Set();

  /** @param {Scenario[]} seeds */
  constructor(seeds) {
    const subjects = new Set();
    for (const seed of seeds) {
      const [family, last] = [familyOf(seed), seed.steps[seed.steps.length - 1]];
      if (!this.calls.has(last.callee)) addTo(this.callees, family, last.callee);
      addTo(this.calls, last.callee, last);
      if (subjects.size < subjects.add(JSON.stringify(seed.subject)).size) addTo(this.subjects, family, seed.subject);
      for (const { term } of placesIn(seed)) {
        if (term.kind === "value" && typeof term.value === "string") this.texts.add(term.value);
        if (term.kind === "object") for (const [key, value] of term.fields) addTo(this.fields, key, value);
      }
    }
  }

  /**
   * Returns what the tests pass in the place of a term, which is an argument or the value of a field. It is empty for another term.
   * @param {Scenario} scenario
   * @param {ReturnType<typeof placesIn>[0]} place
   */
  givenFor(scenario, { term, key, isField }) {
    if (isField) return this.fields.get(key ?? "") ?? [];
    const step = callsIn(scenario).find(({ args }) => args.includes(term));
    return step ? (this.calls.get(step.callee) ?? []).flatMap(({ args }) => args[step.args.indexOf(term)] ?? []) : [];
  }

  /**
   * Counts the values of a type that no test passes in their place.
   * @param {Scenario} scenario
   */
  oddsIn(scenario) {
    return placesIn(scenario).filter((place) => {
      const given = this.givenFor(scenario, place);
      return given.length > 0 && !given.some((term) => typeOf(term) === typeOf(place.term));
    }).length;
  }
}

module.exports = { Stock };
