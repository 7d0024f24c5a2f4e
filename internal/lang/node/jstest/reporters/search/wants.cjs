// Finds out which keys the code looks for in the objects that a scenario passes, such as options that no test gives.
const { copyOf, placesIn } = require("./scenario.cjs");

/** @import {Scenario} from "./scenario.cjs" */

const maxWants = 30;
// The language itself looks for these.
const implicit = ["then", "toJSON", "length"];

/** @param {Scenario} scenario */
const objectsIn = (scenario) => placesIn(scenario).flatMap(({ term }) => (term.kind === "object" ? [term] : []));

class Wants {
  /** The terms that are being watched, by their watch numbers. @type {{wants?: string[]}[]} */
  #terms = [];

  /**
   * The source of a watched term calls this as mutboxWatch.
   * @type {(number: number, object: object) => object}
   */
  watch = (number, object) => {
    const term = this.#terms[number];
    /** @param {string | symbol} key */
    const note = (key) => {
      const wants = (term.wants ??= []);
      if (typeof key === "string" && !(key in object) && !wants.includes(key) && !implicit.includes(key) && wants.length < maxWants) wants.push(key);
    };
    return new Proxy(object, {
      get: (target, key, receiver) => (note(key), Reflect.get(target, key, receiver)),
      has: (target, key) => (note(key), Reflect.has(target, key)),
      getOwnPropertyDescriptor: (target, key) => (note(key), Reflect.getOwnPropertyDescriptor(target, key)),
    });
  };

  /**
   * Returns jobs that set the wants of the scenarios' objects when they are run.
   * @param {Scenario[]} scenarios
   * @returns {import("./trial.cjs").Job[]}
   */
  jobsFor(scenarios) {
    this.#terms = [];
    return scenarios.filter((scenario) => objectsIn(scenario).length > 0).map((scenario) => {
      const [watched, terms] = [copyOf(scenario), objectsIn(scenario)];
      for (const [index, term] of objectsIn(watched).entries()) term.watch = this.#terms.push(Object.assign(terms[index], { wants: [] })) - 1;
      return { scenario: watched };
    });
  }
}

module.exports = { Wants };
