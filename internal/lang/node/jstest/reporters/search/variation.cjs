// Varies a scenario: its values, its arguments and its steps.
const { callsIn, copyOf, familyOf, placesIn } = require("./scenario.cjs");
const { literal, typeOf } = require("./terms.cjs");
const { withNumber } = require("./texts.cjs");
const { emptyValues } = require("./values.cjs");

/** @import {Scenario, Step, Term} from "./scenario.cjs" */
/** @typedef {Scenario & {cost: number}} Candidate Its cost says how far it is from a call that the tests make. */
/**
 * A candidate that has been run. sides are the values that it has compared, those nearest to the mutant first. resultClass is the class of its result.
 * @typedef {{candidate: Candidate, sides: [string | number, string | number][], resultClass?: string}} Parent
 */
/** @typedef {ReturnType<typeof placesIn>} Places */

const maxSteps = 12;
const maxChain = 4;
const maxCrossings = 200;
const maxOpenedCallees = 8;
// A value of another type makes a worse test than a few changes that keep the types.
const otherTypeCost = 3;

/**
 * Returns the shortest call of each of a few functions with an empty value for each of its arguments in turn.
 * @param {Candidate[]} seeds the shortest first
 * @returns {Candidate[]}
 */
function withEmptyArguments(seeds) {
  const callees = new Set();
  const shortest = seeds.filter(({ steps }) => callees.size < callees.add(steps[steps.length - 1].callee).size).slice(0, maxOpenedCallees);
  return shortest.flatMap((seed) => seed.steps[seed.steps.length - 1].args.flatMap((_, index) => emptyValues.map((value) => {
    const copy = copyOf({ ...seed, cost: otherTypeCost });
    copy.steps[copy.steps.length - 1].args[index] = copyOf(value);
    return copy;
  })));
}

/** Each change alters a scenario in place, and returns what that costs. */
class Variation {
  #chance;
  #values;
  #stock;
  #allows;

  /**
   * @param {import("./chance.cjs").Chance} chance
   * @param {import("./values.cjs").Values} values
   * @param {import("./stock.cjs").Stock} stock
   * @param {{types?: boolean, omissions?: boolean}} allows whether a value may get another type, and an argument be left out
   */
  constructor(chance, values, stock, allows) {
    this.#chance = chance;
    this.#values = values;
    this.#stock = stock;
    this.#allows = allows;
  }

  /**
   * From now on, changes go further from the tests' own calls.
   * @param {boolean} types whether a value may get another type
   */
  widen(types) {
    this.#values.isWide = true;
    this.#allows = { types, omissions: this.#allows.omissions || types };
  }

  /**
   * Returns the calls to try before any that are made by chance.
   * @param {Candidate[]} seeds the shortest first
   */
  openings(seeds) {
    return [...this.#crossings(seeds), ...(this.#allows.types ? withEmptyArguments(seeds) : [])];
  }

  /**
   * Returns the last calls of some seeds, made on the objects of other tests. Such a test is as plausible as the project's own.
   * @param {Candidate[]} seeds
   * @returns {Candidate[]}
   */
  #crossings(seeds) {
    const subjects = (seeds[0]?.subject.kind === "made" && this.#stock.subjects.get(familyOf(seeds[0]))) || [];
    const alike = seeds.filter((seed) => familyOf(seed) === familyOf(seeds[0]));
    return subjects.filter(() => this.#chance.oneIn(subjects.length / maxCrossings)).map((subject) => {
      const seed = this.#chance.pick(alike);
      return copyOf({ ...seed, subject, steps: seed.steps.slice(-1), cost: 1 });
    });
  }

  /**
   * Returns a copy with one change, or with a few once the search is wide.
   * @param {Parent} parent
   * @param {boolean} mustShow says that the mutant changes something in this call, which only a further call may show
   */
  vary(parent, mustShow = false) {
    const child = copyOf(parent.candidate);
    if (this.#chance.oneIn(mustShow ? 3 : 12)) child.cost += this.#followUp(child, parent.resultClass);
    const count = this.#values.isWide ? this.#chance.pick([1, 1, 1, 2, 2, 3]) : 1;
    while (child.cost < parent.candidate.cost + count) child.cost += this.#change(child, parent.sides);
    return child;
  }

  /**
   * @param {Scenario} child
   * @param {Parent["sides"]} sides
   */
  #change(child, sides) {
    const [chance, values, places] = [this.#chance, this.#values, placesIn(child)];
    values.own = places.map(({ term }) => term);
    const changeTerm = () => {
      // Most of what a list or an object means is in its values, so it is picked less often than those.
      const first = chance.pick(places);
      const { term, key, put } = first.term.kind === "value" ? first : chance.pick(places);
      put(values.near(term, key));
      return 1;
    };
    const omit = () => {
      chance.pick(callsIn(child)).args.pop();
      return 1;
    };
    const [hasTerms, isMade] = [places.length > 0, child.subject.kind === "made"];
    /** @type {[number | boolean | undefined, () => number][]} */
    const weighted = [
      [2, () => this.#changeArguments(child)],
      [hasTerms && 10, changeTerm],
      [hasTerms && sides.length > 0 && 2, () => this.#equalize(places, chance.pickEarly(sides))],
      [hasTerms && this.#allows.types && 2, () => this.#changeType(child, places)],
      [hasTerms && values.isWide && 1, () => this.#repeatTerm(places)],
      [this.#allows.omissions && 1, omit],
      [isMade && 2, () => this.#changeSteps(child)],
      [isMade && 2, () => this.#changeSubject(child)],
      [isMade && values.isWide && child.steps.length < maxSteps && 1, () => this.#addSteps(child)],
    ];
    let left = chance.fraction() * weighted.reduce((sum, [weight]) => sum + Number(weight ?? 0), 0);
    return (weighted.find(([weight]) => (left -= Number(weight ?? 0)) < 0) ?? weighted[0])[1]();
  }

  /**
   * @param {Scenario} scenario
   * @param {Places} places
   */
  #changeType(scenario, places) {
    const [chance, values] = [this.#chance, this.#values];
    // Most checks of types are about a whole argument, which may be one place among many.
    const args = callsIn(scenario).flatMap((step) => step.args);
    const { term, put } = (chance.oneIn(2) && chance.pickLate(places.filter((place) => args.includes(place.term)))) || chance.pick(places);
    if (term.kind === "object" && chance.oneIn(3)) term.isInherited = true;
    else put(chance.pick([() => undefined, () => values.anything(), () => values.anything(), () => values.anything(), () => /** @type {Term} */ ({ kind: "list", items: [term] })])());
    return otherTypeCost;
  }

  /**
   * Changes a value so that two sides which the code has compared may come out equal, or just miss each other.
   * @param {Places} places
   * @param {Parent["sides"][0]} sides
   */
  #equalize(places, sides) {
    const chance = this.#chance;
    const [from, to] = chance.oneIn(3) ? [sides[1], sides[0]] : sides;
    const held = places.flatMap(({ term, put }) => (term.kind === "value" && /string|number/.test(typeof term.value) ? [{ value: term.value, put }] : []));
    const holders = held.filter(({ value }) => value === from || (typeof value === "string" && from !== "" && value.includes(String(from))));
    if (typeof from === "string" || typeof to === "string") {
      const place = chance.pick(holders.length > 0 ? holders : held.filter(({ value }) => typeof value === "string"));
      place?.put(literal(holders.length > 0 ? String(place.value).replace(String(from), () => String(to)) : to));
      return 1;
    }
    // The side may be a sum, a multiple or the length of what was passed.
    const gap = to - from + chance.pick([0, 0, 0, 1, -1]);
    const moved = (/** @type {number} */ old) => Number((old === from ? old + gap : chance.pick([old + gap, old + gap, old - gap, Math.round(old + gap), (old * to) / (from || 1)])).toPrecision(12));
    const place = chance.pick(holders.length > 0 && !chance.oneIn(3) ? holders : held);
    if (typeof place?.value === "number") {
      place.put(literal(Number.isFinite(moved(place.value)) ? moved(place.value) : to));
    } else if (typeof place?.value === "string") {
      const length = Math.max(0, Math.min(place.value.length + gap, 300));
      place.put(literal(/\d/.test(place.value) ? withNumber(place.value, chance, moved) : place.value.slice(0, length).padEnd(length, "a")));
    }
    return 1;
  }

  /**
   * Returns a call that the tests make on a family. Each method is as likely as any other.
   * @param {string} family
   * @returns {Step | undefined}
   */
  #stepFor(family) {
    const step = this.#chance.pick(this.#stock.calls.get(this.#chance.pick(this.#stock.callees.get(family) ?? [])) ?? []);
    return step && copyOf(step);
  }

  /**
   * Calls a method of the result, or else one more of the subject.
   * @param {Scenario} scenario
   * @param {string} [className] that of the result
   */
  #followUp(scenario, className) {
    const { subject, steps } = scenario;
    /** @type {Term} */
    const result = { kind: "made", subject, step: steps[0] };
    const onResult = steps.length === 1 && !steps[0].access && callsIn(scenario).length < maxChain ? this.#stepFor(familyOf({ subject: result, className })) : undefined;
    const onSubject = steps.length < maxSteps ? this.#stepFor(familyOf(scenario)) : undefined;
    if (onResult && (subject.kind !== "made" || !this.#chance.oneIn(3))) Object.assign(scenario, { subject: result, steps: [onResult], className });
    else if (onSubject) steps.push(this.#sharing(onSubject, scenario));
    else return 0;
    return 1;
  }

  /**
   * Gives a step some of the arguments that a scenario has already, as when a key is set and then read.
   * @param {Step} step
   * @param {Scenario} scenario
   */
  #sharing(step, scenario) {
    const own = scenario.steps.flatMap(({ args }) => args);
    const shared = (/** @type {Term} */ arg) => (this.#chance.oneIn(4) ? arg : (this.#chance.pick(own.filter((each) => typeOf(each) === typeOf(arg))) ?? arg));
    return copyOf({ ...step, args: step.args.map(shared) });
  }

  /**
   * Adds an argument, or takes one from another call of the same function.
   * @param {Scenario} scenario
   */
  #changeArguments(scenario) {
    const [chance, values] = [this.#chance, this.#values];
    const step = chance.pick(callsIn(scenario));
    const at = chance.pick([...step.args.keys(), step.args.length]);
    const borrowed = chance.pick(this.#stock.calls.get(step.callee) ?? [])?.args[at];
    /** @type {Term} */
    const options = { kind: "object", fields: [values.field()] };
    if (borrowed) step.args[at] = copyOf(borrowed);
    else step.args.push(chance.pick([literal(true), values.anything(), options]));
    return borrowed ? 1 : 2;
  }

  /**
   * Makes the same calls on an object from another test, or on what a method of the subject returns.
   * @param {Scenario} scenario
   */
  #changeSubject(scenario) {
    const family = familyOf(scenario);
    const step = scenario.className && this.#values.isWide && callsIn(scenario).length < maxChain && this.#chance.oneIn(4) && this.#stepFor(family);
    scenario.subject = step && !step.access && !step.callsBack ? { kind: "made", subject: scenario.subject, step } : copyOf(this.#chance.pick(this.#stock.subjects.get(family) ?? [scenario.subject]));
    return 1;
  }

  /**
   * What one method does may show only in what another returns, or the second time.
   * @param {Scenario} scenario
   */
  #changeSteps(scenario) {
    const [chance, { steps }] = [this.#chance, scenario];
    const other = (chance.oneIn(3) ? undefined : this.#stepFor(familyOf(scenario))) ?? copyOf(chance.pick(steps));
    chance.pick([
      () => steps.length < maxSteps && steps.push(other),
      () => steps.length < maxSteps && steps.splice(-1, 0, other),
      () => steps.length > 1 && steps.splice(chance.pick([...steps.keys()]), 1),
    ])();
    return 1;
  }

  /**
   * Calls one method a few times, or two in turn, with the values that the scenario has already.
   * @param {Scenario} scenario
   */
  #addSteps(scenario) {
    const [chance, { steps }] = [this.#chance, scenario];
    const another = () => this.#sharing(this.#stepFor(familyOf(scenario)) ?? steps[0], scenario);
    const added = chance.pick([() => [another()], () => [another(), another()], () => Array(chance.pick([2, 3, 5])).fill(chance.pick(steps))])();
    steps.splice(chance.pick([steps.length, steps.length - 1]), 0, ...copyOf(added));
    return 1;
  }

  /**
   * Puts one value into two places, as when a listener is added and then removed, or both sides are to be equal.
   * @param {Places} places
   */
  #repeatTerm(places) {
    const { term } = this.#chance.pick(places);
    this.#chance.pick(places.filter((place) => typeOf(place.term) === typeOf(term))).put(copyOf(term));
    return 1;
  }
}

module.exports = { Variation };
