// Varies the arguments of calls toward the constants in a function, and toward the edges of their types.
const { Writer, copyOf, placesIn } = require("./scenario.cjs");
const { code } = require("./terms.cjs");

/** @import {Scenario, Step, Term} from "./scenario.cjs" */
/** @typedef {Scenario & {cost: number}} Candidate Its cost says how far it is from a call that the tests make. */

const edgeNumbers = [0, 1, -1, 2, 3, 10, 100, 0.5];
const edgeTexts = ["a", "A", " ", "1", "é", "a b", "/", ".", "-"];
const rareTexts = ['"', "'", "\\", "%", "%20", "\n", "\t", ",", ";", "=", ":", "*", "_", "😀", "ÿ", "\0"];
const callbacks = ["() => true", "() => false", "(value) => value", "async () => 1", '() => { throw new Error("a") }'];
const maxLength = 120;
const readableLength = 40;
const maxSteps = 12;
// A value of another type makes a worse test than a few changes that keep the types.
const otherTypeCost = 3;

/** @type {(value: string | number | boolean | null) => Term} */
const literal = (value) => ({ kind: "value", value });
/** @param {Term} term */
const typeOf = (term) => (term.kind === "value" ? typeof term.value : term.kind);
/** @type {(text: string) => string[]} */
const wordsOf = (text) => text.match(/[\p{L}\p{N}]+|./gsu) ?? [];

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
   * The texts that the tests pass, once the search is wide.
   * @type {string[] | undefined}
   */
  #given;
  /** @type {string[][]} */
  #farTexts = [];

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
   * From now on, changes go further from the tests' own calls.
   * @param {string[]} texts the constants of other functions, which the input may have to get through
   * @param {boolean} types whether a value may get another type
   */
  widen(texts, types) {
    this.#given = this.#terms.flatMap((term) => (term.kind === "value" && typeof term.value === "string" ? [term.value] : []));
    this.#farTexts = [rareTexts, texts, this.#given.flatMap(wordsOf)].filter((each) => each.length > 0);
    this.#allows = { types, omissions: this.#allows.omissions || types };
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
    if (this.#given && places.length > 0) changes.push(() => this.#repeatTerm(places));
    if (this.#given && child.subject.kind === "made" && child.steps.length < maxSteps) changes.push(...Array(3).fill(() => this.#addSteps(child)));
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

  /**
   * Calls one method a few times, or two in turn, with the values that the scenario has already.
   * @param {Scenario} scenario
   */
  #addSteps({ subject, steps }) {
    const methods = new Map(this.#steps.get(familyOf(subject))?.map((step) => [step.method, step]));
    const own = steps.flatMap((step) => step.args);
    const another = () => {
      const step = this.pick([...methods.values()]) ?? steps[0];
      return { ...step, args: step.args.map((arg) => this.pick(own.filter((each) => typeOf(each) === typeOf(arg))) ?? arg) };
    };
    const added = this.pick([() => [another()], () => [another(), another()], () => Array(this.pick([2, 3, 5])).fill(this.pick(steps))])();
    steps.splice(this.pick([steps.length, steps.length - 1]), 0, ...copyOf(added));
    return 1;
  }

  /**
   * Puts one value into two places, as when a listener is added and then removed, or both sides are to be equal.
   * @param {{term: Term, put: (other: Term) => void}[]} places
   */
  #repeatTerm(places) {
    const { term } = this.pick(places);
    this.pick(places.filter((place) => typeOf(place.term) === typeOf(term))).put(copyOf(term));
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
    return this.pick(this.pick([this.#hints.texts, this.#hints.texts, edgeTexts, ...this.#farTexts])) ?? this.pick(edgeTexts);
  }

  /** @param {number} old */
  #number(old) {
    const constant = this.pick(this.#hints.numbers) ?? old;
    return this.pick([constant, constant, constant + 1, constant - 1, -constant, constant * 1.5, old + 1, old - 1, -old, this.pick(edgeNumbers)]) + 0;
  }

  /** @param {string} old */
  #text(old) {
    const [piece, characters] = [this.#piece(), [...old]];
    const words = wordsOf(old);
    const at = this.pick([0, ...words.keys()]);
    /** @type {(removed: number, added: string) => string} */
    const spliced = (removed, added) => [...words.slice(0, at), added, ...words.slice(at + removed)].join("");
    const size = Math.min(Math.abs(this.#number(old.length)), maxLength);
    const other = this.#given ? wordsOf(this.pick(this.#given) ?? old) : [];
    const end = other.length > 0 ? other.slice(this.pick([...other.keys()])).join("") : "";
    const crossed = end ? [old + end, old + piece + end, spliced(words.length, end), spliced(0, piece + this.#piece()), spliced(1, (words[at] ?? "").toUpperCase())] : [];
    return this.pick([
      ...crossed, piece, piece + old, old + piece, spliced(0, piece), spliced(1, piece), spliced(1, ""), spliced(0, words[at] ?? ""), spliced(words.length, ""),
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
    if (this.#given && term.kind === "spy") return this.pick([{ kind: "spy", id: -1 }, code(this.pick(callbacks))]);
    if (this.#given && term.kind === "code" && /=>|^(async )?function/.test(term.text)) return { kind: "spy", id: this.pick([-1, -2]) };
    return term;
  }
}

/**
 * Yields a long text without each half of its words, and then without each quarter.
 * @param {string} text
 */
function* shorterThan(text) {
  const words = text.length > readableLength ? wordsOf(text) : [];
  for (const size of [Math.ceil(words.length / 2), Math.ceil(words.length / 4)]) {
    for (let at = 0; at < words.length; at += size) yield [...words.slice(0, at), ...words.slice(at + size)].join("");
  }
}

/**
 * Returns a copy with another term at one of its places, or with none.
 * @param {Candidate} candidate
 * @param {number} index
 * @param {Term} [term]
 */
function withTerm(candidate, index, term) {
  const copy = copyOf(candidate);
  [...placesIn(copy)][index].put(term);
  return copy;
}

/**
 * Yields the scenario without each of its earlier steps, with each long text cut short and, unless types must be kept, without each of its terms.
 * @param {Candidate} candidate
 * @param {boolean} keepsTypes
 */
function* simplerThan(candidate, keepsTypes) {
  for (let index = 0; index < candidate.steps.length - 1; index++) yield { ...candidate, steps: candidate.steps.filter((_, at) => at !== index) };
  for (const [index, { term }] of [...placesIn(candidate)].entries()) {
    for (const text of term.kind === "value" && typeof term.value === "string" ? shorterThan(term.value) : []) yield withTerm(candidate, index, literal(text));
  }
  // To drop an argument would move the later ones to other parameters.
  const args = [...candidate.steps, ...(candidate.subject.kind === "made" ? [candidate.subject.step] : [])].flatMap((step) => step.args);
  for (const [index, { term }] of keepsTypes ? [] : [...placesIn(candidate)].entries()) {
    if (!args.includes(term)) yield withTerm(candidate, index);
  }
}

module.exports = { Variation, simplerThan };
