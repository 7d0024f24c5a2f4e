// Offers simpler forms of a scenario, so that a test holds only what it needs.
const { Writer, callsIn, copyOf, placesIn } = require("./scenario.cjs");
const { code, literal, typeOf } = require("./terms.cjs");
const { wordsOf } = require("./texts.cjs");

/** @import {Term} from "./scenario.cjs" */
/** @import {Stock} from "./stock.cjs" */
/** @import {Candidate} from "./variation.cjs" */

// A text is cut only while it is longer than this, as the shortest text that will do is seldom a plausible one.
const readableLength = { given: 40, varied: 16 };
const maxRestorations = 12;

/**
 * Yields a text without each half of its words, then without each quarter, and so on.
 * @param {string} text
 * @param {boolean} isGiven whether a test passes it
 */
function* shorterThan(text, isGiven) {
  if (text.length <= readableLength[isGiven ? "given" : "varied"]) return;
  const words = wordsOf(text).flatMap((word) => (word.length > readableLength.given ? [...word] : word));
  for (let size = words.length; size > 1; ) {
    size = Math.ceil(size / 2);
    // Small parts are taken at every word, as a tag or a pair of brackets may start anywhere.
    for (let at = 0; at < words.length; at += size > 8 ? size : 1) yield [...words.slice(0, at), ...words.slice(at + size)].join("");
  }
}

/**
 * Returns a copy that a function has changed.
 * @param {Candidate} candidate
 * @param {(copy: Candidate) => unknown} change
 */
function changed(candidate, change) {
  const copy = copyOf(candidate);
  change(copy);
  return copy;
}

/** @type {(candidate: Candidate, index: number, term?: Term) => Candidate} */
const withTerm = (candidate, index, term) => changed(candidate, (copy) => placesIn(copy)[index].put(term && copyOf(term)));

/**
 * Yields the scenario with values of the tests' own for the term at one place, unless that is one already.
 * @param {Candidate} candidate
 * @param {number} index
 * @param {Stock} stock
 */
function* restorationsOf(candidate, index, stock) {
  const place = placesIn(candidate)[index];
  const given = new Map(stock.givenFor(candidate, place).map((term) => [new Writer().term(term), term]));
  if (given.has(new Writer().term(place.term)) || place.term.kind === "spy") return;
  // Those of the same type come first. An empty value is seldom what the tests mostly pass.
  const isAlike = (/** @type {Term} */ term) => Number(typeOf(term) === typeOf(place.term));
  const terms = [...given].filter(([text]) => !/^(""|null|undefined)$/.test(text)).map(([, term]) => term).sort((a, b) => isAlike(b) - isAlike(a));
  const isOdd = !terms.some(isAlike);
  // An object of the right type is mended field by field.
  if (isOdd || place.term.kind === "value") for (const term of terms.slice(0, maxRestorations)) yield withTerm(candidate, index, term);
}

/**
 * Yields the scenario with one step, one term or a part of one text left out.
 * @param {Candidate} candidate
 * @param {boolean} keepsTypes no argument, item or field may then go
 * @param {Stock} stock
 * @returns {Generator<Candidate>}
 */
function* simplerThan(candidate, keepsTypes, stock) {
  const { subject, steps } = candidate;
  for (let index = 0; steps.length > 1 && index < steps.length; index++) yield changed(candidate, (copy) => copy.steps.splice(index, 1));
  if (subject.kind === "made" && subject.subject.kind === "made") yield { ...candidate, subject: subject.subject };
  const [calls, places] = [callsIn(candidate), placesIn(candidate)];
  for (const [index, { args, callee }] of keepsTypes ? [] : calls.entries()) {
    // Only the last argument can go, or the later ones would move to other parameters.
    if (stock.calls.get(callee)?.some((step) => step.args.length < args.length)) yield changed(candidate, (copy) => callsIn(copy)[index].args.pop());
  }
  for (const [index, { term }] of places.entries()) {
    if (!keepsTypes && !calls.some(({ args }) => args.includes(term)) && !(term.kind === "code" && term.text === "{}")) yield withTerm(candidate, index);
    if (term.kind === "spy") yield withTerm(candidate, index, code("() => {}"));
    if (term.kind === "object" && term.isInherited) yield withTerm(candidate, index, { ...term, isInherited: false });
  }
  for (const [index, { term }] of places.entries()) {
    if (term.kind !== "value" || typeof term.value !== "string") continue;
    for (const text of shorterThan(term.value, stock.texts.has(term.value))) yield withTerm(candidate, index, literal(text));
  }
}

module.exports = { restorationsOf, simplerThan };
