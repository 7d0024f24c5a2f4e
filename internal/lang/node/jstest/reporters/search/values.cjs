// Varies one value toward the constants in a function, the values that the tests pass, and the edges of its type.
const { samplerOf } = require("./samples.cjs");
const { copyOf, placesIn } = require("./scenario.cjs");
const { code, literal, typeOf } = require("./terms.cjs");
const { farText, nearText, wordsOf } = require("./texts.cjs");

/** @import {Scenario, Term} from "./scenario.cjs" */
/** @typedef {{keys: string[], texts: string[], patterns: string[]}} Vocabulary suggest/vocabulary.go reads it from the mutants' files. */

const edgeNumbers = [0, 1, -1, 2, 3, 10, 100, 0.5];
const edgeTexts = ["a", "A", " ", "1", "é", "a b", "/", ".", "-"];
const rareTexts = ['"', "'", "\\", "%", "%20", "\n", "\t", ",", ";", "=", ":", "*", "_", "😀", "ÿ", "\0", "0", "+", "  ", "-1", "1.5", "0x10"];
const rareValues = ["NaN", "Infinity", "new Date(0)", "/a/"];
const callbacks = ["() => true", "() => false", "(value) => value", "async () => 1", '() => { throw new Error("a") }'];
const maxText = 400;
/** @type {Term[]} */
const emptyValues = [literal(null), code("undefined"), literal(false), literal(""), literal(0), { kind: "list", items: [] }, { kind: "object", fields: [] }];

/** @type {(terms: Term[]) => string[]} */
const textsAmong = (terms) => terms.flatMap((term) => (term.kind === "value" && typeof term.value === "string" ? [term.value] : []));

class Values {
  /** Whether changes go further from the tests' own calls. */
  isWide = false;
  /** The terms of the scenario that is being varied. One of its words may have to be in another of its values too. @type {Term[]} */
  own = [];
  #chance;
  #hints;
  #stock;
  #vocabulary;
  #terms;
  #texts;
  #allTexts;
  #allKeys;
  #nearSamplers;
  #farSamplers;
  /** @type {import("./texts.cjs").Supply} */
  #supply;

  /**
   * @param {import("./chance.cjs").Chance} chance
   * @param {Scenario[]} seeds the calls that reach the function
   * @param {import("./stock.cjs").Stock} stock
   * @param {import("./hints.cjs").Hints} hints
   * @param {Vocabulary} vocabulary
   */
  constructor(chance, seeds, stock, hints, vocabulary) {
    this.#chance = chance;
    this.#hints = hints;
    this.#stock = stock;
    this.#vocabulary = vocabulary;
    this.#terms = seeds.flatMap((seed) => placesIn(seed).map(({ term }) => term));
    this.#texts = [...new Set(textsAmong(this.#terms))];
    this.#allTexts = [...stock.texts];
    this.#allKeys = [...stock.fields.keys()];
    this.#nearSamplers = hints.patterns.map(samplerOf);
    this.#farSamplers = vocabulary.patterns.map(samplerOf);
    this.#supply = { chance, piece: () => this.#piece(), whole: () => this.#whole(), number: (old) => this.number(old) };
  }

  /** @returns {Term} */
  anything() {
    const chance = this.#chance;
    /** @type {(() => Term)[]} */
    const makers = [
      () => copyOf(chance.pick(emptyValues)),
      () => copyOf(chance.pick([...emptyValues, literal(true)])),
      () => literal(this.number(1)),
      () => literal(this.#piece()),
      () => copyOf(chance.pick(this.#terms) ?? literal(null)),
    ];
    /** @type {(() => Term)[]} */
    const rare = [() => code(chance.pick(rareValues)), () => this.callback(), () => this.callback(), () => ({ kind: "list", items: [this.anything()] })];
    return chance.pick(this.isWide && chance.oneIn(4) ? rare : makers)();
  }

  /** @returns {Term} */
  callback() {
    return this.#chance.pick([() => /** @type {Term} */ ({ kind: "spy", id: -1 }), () => code(this.#chance.pick(callbacks)), () => this.#stub(), () => this.#stub()])();
  }

  /**
   * @param {string[]} wants the keys that the code has looked for in the object
   * @returns {[string, Term]}
   */
  field(wants = []) {
    const chance = this.#chance;
    const near = [() => chance.pickEarly(this.#hints.keys), () => this.#piece()];
    const far = this.isWide ? [() => chance.pick(this.#vocabulary.keys), () => chance.pick(this.#allKeys)] : [];
    const wanted = () => chance.pick([chance.pick(wants), chance.pickEarly(this.#hints.keys.filter((key) => wants.includes(key)))]) ?? chance.pick(wants);
    const key = (wants.length > 0 && !chance.oneIn(3) ? wanted() : chance.pick([...near, ...far])()) ?? "a";
    const given = chance.pick(this.#stock.fields.get(key) ?? []);
    return [key, given && !chance.oneIn(4) ? copyOf(given) : chance.pick([() => literal(true), () => literal(false), () => this.anything(), () => this.anything()])()];
  }

  /** @param {number} old */
  number(old) {
    const chance = this.#chance;
    const constant = chance.pickEarly(this.#hints.numbers) ?? old;
    const far = [old * 2, Math.round(old / 2), old + 0.5, old + 10, old - 10, Math.floor(chance.fraction() * 256), Math.floor(chance.fraction() * 10) / 10];
    const near = [constant, constant, constant + 1, constant - 1, -constant, constant * 1.5, old + 1, old - 1, -old, chance.pick(edgeNumbers)];
    return Number(chance.pick(this.isWide && chance.oneIn(3) ? far : near).toPrecision(14));
  }

  /**
   * Returns a term of the same type.
   * @param {Term} term
   * @param {string} [key] that of the field around it
   * @returns {Term}
   */
  near(term, key) {
    const chance = this.#chance;
    const others = () => (key !== undefined && !chance.oneIn(3) && this.#stock.fields.get(key)) || this.#terms;
    const other = chance.oneIn(5) && Array.from({ length: 8 }, () => chance.pick(others())).find((each) => each && typeOf(each) === typeOf(term));
    if (other) return copyOf(other);
    if (term.kind === "value") {
      const { value } = term;
      if (typeof value !== "string") return literal(typeof value === "number" ? this.number(value) : value === null ? null : !value);
      return literal((this.isWide && chance.oneIn(2) ? farText : nearText)(value, this.#supply).slice(0, maxText));
    }
    if (term.kind === "list") return { ...term, items: this.#nearItems(term.items) };
    if (term.kind === "object") {
      const [added, old] = [this.field(term.wants), chance.pick(term.fields)];
      const [more, fewer] = [[...term.fields, added], term.fields.filter((field) => field !== old)];
      const fields = chance.pick([more, more, fewer, term.fields.map((field) => (field === old ? [added[0], old[1]] : field))]);
      return { ...term, fields: [...new Map(/** @type {[string, Term][]} */ (fields))] };
    }
    if (this.isWide && typeOf(term) === "function") return this.callback();
    return this.isWide && term.kind === "code" && term.text === "undefined" ? copyOf(chance.pick(others()) ?? term) : term;
  }

  /** @param {Term[]} items */
  #nearItems(items) {
    const item = () => copyOf(this.#chance.pick(items) ?? this.anything());
    const resized = () => Array.from({ length: Math.min(Math.abs(this.number(1)), 12) }, (_, index) => items[index] ?? item());
    return this.#chance.pick([() => [], () => items.slice(1), () => [...items].reverse(), () => [...items, item()], () => [...items, this.near(item())], resized])();
  }

  /** @returns {Term} */
  #stub() {
    const result = this.#chance.pick([() => this.anything(), () => literal(this.#whole())])();
    // An arrow function that is not async cannot wait for a value.
    return { kind: "stub", result: JSON.stringify(result).includes('"isAwaited"') ? literal(true) : result };
  }

  #whole() {
    return this.#chance.pick(this.#chance.pick([this.#texts, this.#texts, this.#allTexts, textsAmong(this.own)])) ?? "a";
  }

  /** @returns {string} */
  #piece() {
    const chance = this.#chance;
    if (this.#hints.telling.length > 0 && chance.oneIn(2)) return chance.pickEarly(this.#hints.telling);
    const [hinted, sampled] = [() => chance.pickEarly(this.#hints.texts), () => chance.pickEarly(this.#nearSamplers)?.(chance)];
    const near = [hinted, hinted, sampled, () => chance.pick(edgeTexts)];
    const far = [
      sampled,
      () => chance.pick(rareTexts),
      () => chance.pick(this.#vocabulary.texts),
      () => chance.pick(this.#farSamplers)?.(chance),
      () => chance.pick(wordsOf(this.#whole())),
      () => chance.pick(wordsOf(chance.pick(textsAmong(this.own)) ?? "")),
      () => chance.pick(this.own.flatMap((term) => (term.kind === "object" ? term.fields.map(([key]) => key) : textsAmong([term])))),
    ];
    return chance.pick(this.isWide && !chance.oneIn(3) ? far : near)() ?? hinted() ?? chance.pick(edgeTexts);
  }
}

module.exports = { Values, emptyValues };
