// Offers simpler forms of a scenario, so that a test holds only what it needs.
const { callsIn, copyOf, placesIn } = require("./scenario.cjs");
const { code, literal } = require("./terms.cjs");
const { wordsOf } = require("./texts.cjs");

/** @import {Candidate} from "./variation.cjs" */

const readableLength = 40;

/**
 * Yields a text without each half of its words, then without each quarter, and so on. It stops early for a text of the tests' own.
 * @param {string} text
 * @param {boolean} isGiven
 */
function* shorterThan(text, isGiven) {
  const words = isGiven && text.length <= readableLength ? [] : wordsOf(text);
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

/**
 * Yields the scenario with one step, one term or a part of one text left out.
 * @param {Candidate} candidate
 * @param {boolean} keepsTypes no argument, item or field may then go
 * @param {Set<string>} given the texts that the tests pass
 * @returns {Generator<Candidate>}
 */
function* simplerThan(candidate, keepsTypes, given) {
  const { subject, steps } = candidate;
  for (let index = 0; index < steps.length - 1; index++) yield changed(candidate, (copy) => copy.steps.splice(index, 1));
  if (subject.kind === "made" && subject.subject.kind === "made") yield { ...candidate, subject: subject.subject };
  const [calls, places] = [callsIn(candidate), placesIn(candidate)];
  /** @type {(index: number, term?: import("./scenario.cjs").Term) => Candidate} */
  const withTerm = (index, term) => changed(candidate, (copy) => placesIn(copy)[index].put(term));
  for (const [index, { args }] of keepsTypes ? [] : calls.entries()) {
    // Only the last argument can go, or the later ones would move to other parameters. A call with none left looks like a mistake.
    if (args.length > 1) yield changed(candidate, (copy) => callsIn(copy)[index].args.pop());
  }
  for (const [index, { term }] of places.entries()) {
    if (!keepsTypes && !calls.some(({ args }) => args.includes(term)) && !(term.kind === "code" && term.text === "{}")) yield withTerm(index);
    if (term.kind === "spy") yield withTerm(index, code("() => {}"));
    if (term.kind === "object" && term.isInherited) yield withTerm(index, { ...term, isInherited: false });
  }
  for (const [index, { term }] of places.entries()) {
    if (term.kind !== "value" || typeof term.value !== "string") continue;
    for (const text of shorterThan(term.value, given.has(term.value))) yield withTerm(index, literal(text));
  }
}

module.exports = { simplerThan };
