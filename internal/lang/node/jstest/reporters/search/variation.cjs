// Varies the arguments of calls toward the constants in a function, and toward the edges of their types.
const { Writer, copyOf, placesIn } = require("./scenario.cjs");
const { code } = require("./terms.cjs");

/** @import {Scenario, Step, Term} from "./scenario.cjs" */
/** @typedef {Scenario & {cost: number}} Candidate Its cost says how far it is from a call that the tests make. */

const edgeNumbers = [0, 1, -1, 2, 3, 10, 100, 0.5];
const edgeTexts = ["a", "A", " ", "1", "é", "a b", "/", ".", "-"];
const maxLength = 120;
// A value of another type makes a worse test than a few changes that keep the types.
const otherTypeCost = 3;

/** @type {(value: string | number | boolean | null) => Term} */
const literal = (value) => ({ kind: "value", value });
/** @param {Term} term */
const typeOf = (term) => (term.kind === "value" ? typeof term.value : term.kind);

/**
 * It is the same for subjects that one function has made.
 * @param {Term} subject
 * @returns {string}
 */
const familyOf = (subject) => (subject.kind === "made" ? `${familyOf(subject.subject)}.${subject.step.method ?? ""}()` : new Writer().term(subject));

class Variation {
  #state = 1;
  #hints;
  #allows;
  /** @type {Term[]} */
  #terms;
  /** @type {Map<string, Step[]>} */
  #steps = new Map();

  /**
   * @param {Scenario[]} seeds the calls that reach the function
   * @param {Scenario[]} others all calls that the tests make
   * @param {import("./hints.cjs").Hints} hints
   * @param {{types?: boolean, omissions?: boolean}} allows whether a value may get another type, and an argument be left out
   */
  constructor(seeds, others, hints, allows) {
    this.#hints = hints;
    this.#allows = allows;
    this.#terms = seeds.flatMap((seed) => Array.from(placesIn(seed), ({ term }) => term));
    for (const { subject, steps } of others) {
      const known = this.#steps.get(familyOf(subject)) ?? [];
      known.push(steps[steps.length - 1]);
      this.#steps.set(familyOf(subject), known);
    }
  }

  /**
   * The choices are the same in every search.
   * @template T
   * @param {T[]} choices
   */
  pick(choices) {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return choices[Math.floor((this.#state / 2 ** 32) * choices.length)];
  }

  /**
   * Returns a copy with one change.
   * @param {Candidate} parent
   */
  vary(parent) {
    const child = copyOf(parent);
    const places = [...placesIn(child)];
    const changeTerm = () => {
      const { term, put } = this.pick(places);
      put(this.#near(term));
      return 1;
    };
    const changeType = () => {
      this.pick(places).put(this.pick([undefined, this.#anything(), this.#anything()]));
      return otherTypeCost;
    };
    const inherit = () => {
      Object.assign(this.pick(places.filter(({ term }) => term.kind === "object"))?.term ?? {}, { isInherited: true });
      return otherTypeCost;
    };
    const omit = () => {
      this.pick([...child.steps, ...(child.subject.kind === "made" ? [child.subject.step] : [])]).args.pop();
      return 1;
    };
    /** @type {(() => number)[]} */
    const changes = [() => this.#changeArguments(child)];
    if (places.length > 0) changes.push(...Array(6).fill(changeTerm), ...(this.#allows.types ? [this.pick([changeType, changeType, inherit])] : []));
    if (this.#allows.omissions) changes.push(omit, omit);
    if (child.subject.kind === "made") changes.push(...Array(3).fill(() => this.#changeSteps(child)));
    child.cost += this.pick(changes)();
    return child;
  }

  /**
   * Adds an argument, or takes one from another call of the same function.
   * @param {Scenario} scenario
   */
  #changeArguments({ subject, steps }) {
    const step = this.pick(subject.kind === "made" ? [subject.step, ...steps] : steps);
    const alike = steps.includes(step) ? this.#steps.get(familyOf(subject))?.filter(({ method }) => method === step.method) : [];
    const at = this.pick([...step.args.keys(), step.args.length]);
    const borrowed = this.pick(alike ?? [])?.args[at];
    if (borrowed) step.args[at] = copyOf(borrowed);
    else step.args.push(this.pick([literal(true), this.#anything(), { kind: "object", fields: [this.#field()] }]));
    return borrowed ? 1 : 2;
  }

  /**
   * What one method does may show only in what another returns, or the second time.
   * @param {Scenario} scenario
   */
  #changeSteps({ subject, steps }) {
    const other = copyOf(this.pick([this.pick(steps), this.pick(this.#steps.get(familyOf(subject)) ?? steps)]));
    this.pick([
      () => steps.push(other),
      () => steps.splice(-1, 0, other),
      () => steps.length > 1 && steps.splice(this.pick([...steps.keys()]), 1),
    ])();
    return 1;
  }

  /** @returns {Term} */
  #anything() {
    const edges = [literal(null), code("undefined"), literal(true), literal(false), literal(""), literal(0)];
    /** @type {Term[]} */
    const empty = [{ kind: "list", items: [] }, { kind: "object", fields: [] }];
    return this.pick([this.pick(edges), this.pick(empty), literal(this.#number(1)), literal(this.#piece()), copyOf(this.pick(this.#terms) ?? edges[0])]);
  }

  /** @returns {[string, Term]} */
  #field() {
    return [this.pick([this.pick(this.#hints.keys) ?? "a", this.#piece()]), this.pick([literal(true), literal(false), this.#anything()])];
  }

  #piece() {
    return this.pick(this.pick([this.#hints.texts, this.#hints.texts, edgeTexts])) ?? this.pick(edgeTexts);
  }

  /** @param {number} old */
  #number(old) {
    const constant = this.pick(this.#hints.numbers) ?? old;
    return this.pick([constant, constant, constant + 1, constant - 1, -constant, constant * 1.5, old + 1, old - 1, -old, this.pick(edgeNumbers)]) + 0;
  }

  /** @param {string} old */
  #text(old) {
    const [piece, characters] = [this.#piece(), [...old]];
    const words = old.match(/[\p{L}\p{N}]+|./gsu) ?? [];
    const at = this.pick([0, ...words.keys()]);
    /** @type {(removed: number, added: string) => string} */
    const spliced = (removed, added) => [...words.slice(0, at), added, ...words.slice(at + removed)].join("");
    const size = Math.min(Math.abs(this.#number(old.length)), maxLength);
    return this.pick([
      piece, piece + old, old + piece, spliced(0, piece), spliced(1, piece), spliced(1, ""), spliced(0, words[at] ?? ""), spliced(words.length, ""),
      words.slice(at).join(""), characters.slice(1).join(""), characters.slice(0, -1).join(""), "", old.toUpperCase(),
      old.replace(/\d+/, String(this.#number(1))), characters.slice(0, size).join("").padStart(size, characters[0] ?? "a"),
    ]);
  }

  /**
   * Returns a term of the same type.
   * @param {Term} term
   * @returns {Term}
   */
  #near(term) {
    const other = this.pick([true, false, false, false, false]) && this.pick(this.#terms.filter((each) => typeOf(each) === typeOf(term)));
    if (other) return copyOf(other);
    if (term.kind === "value") {
      const { value } = term;
      return literal(typeof value === "string" ? this.#text(value) : typeof value === "number" ? this.#number(value) : value === null ? null : !value);
    }
    if (term.kind === "list") {
      const { items } = term;
      const item = () => copyOf(this.pick(items) ?? this.#anything());
      const resized = () => Array.from({ length: Math.min(Math.abs(this.#number(1)), 12) }, (_, index) => items[index] ?? item());
      return { ...term, items: this.pick([() => [], () => items.slice(1), () => [...items].reverse(), () => [...items, item()], () => [...items, this.#near(item())], resized])() };
    }
    if (term.kind === "object") {
      const [added, old] = [this.#field(), this.pick(term.fields)];
      const fields = this.pick([[...term.fields, added], term.fields.filter((field) => field !== old), term.fields.map((field) => (field === old ? [added[0], old[1]] : field))]);
      return { kind: "object", fields: [...new Map(/** @type {[string, Term][]} */ (fields))] };
    }
    return term;
  }
}

/**
 * Yields the scenario without each of its earlier steps and, unless types must be kept, without each of its terms.
 * @param {Candidate} candidate
 * @param {boolean} keepsTypes
 */
function* simplerThan(candidate, keepsTypes) {
  for (let index = 0; index < candidate.steps.length - 1; index++) yield { ...candidate, steps: candidate.steps.filter((_, at) => at !== index) };
  // To drop an argument would move the later ones to other parameters.
  const args = [...candidate.steps, ...(candidate.subject.kind === "made" ? [candidate.subject.step] : [])].flatMap((step) => step.args);
  for (const [index, { term }] of keepsTypes ? [] : [...placesIn(candidate)].entries()) {
    if (args.includes(term)) continue;
    const simpler = copyOf(candidate);
    [...placesIn(simpler)][index].put();
    yield simpler;
  }
}

module.exports = { Variation, simplerThan };
