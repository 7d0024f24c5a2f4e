// Varies a text by its words, by its numbers, and by the items of a list in it.

/** @import {Chance} from "./chance.cjs" */
/**
 * Where the new parts of a text come from. whole gives another text that a test passes.
 * @typedef {{chance: Chance, piece: () => string, whole: () => string, number: (old: number) => number}} Supply
 */

const maxPadding = 120;
const numeral = /\d+(?:\.\d+)?/g;
const name = /\p{L}[\p{L}\p{N}_-]*/gu;
const separator = /[,;&|/\n.] ?| /g;

/** @type {(text: string) => string[]} */
const wordsOf = (text) => text.match(/[\p{L}\p{N}]+|./gsu) ?? [];

/**
 * Changes one of the parts of a text that a pattern matches.
 * @param {string} text
 * @param {RegExp} pattern
 * @param {Chance} chance
 * @param {(old: string) => string | number} change
 */
function withMatch(text, pattern, chance, change) {
  const found = chance.pick([...text.matchAll(pattern)]);
  return found ? text.slice(0, found.index) + change(found[0]) + text.slice(found.index + found[0].length) : text;
}

/** @type {(text: string, chance: Chance, change: (old: number) => number) => string} */
const withNumber = (text, chance, change) => withMatch(text, numeral, chance, (old) => change(Number(old)));

/**
 * Makes one small change.
 * @param {string} old
 * @param {Supply} supply
 */
function nearText(old, { chance, piece, number }) {
  const [words, characters] = [wordsOf(old), [...old]];
  const at = chance.pick([0, ...words.keys()]);
  /** @type {(removed: number, added: string) => string} */
  const spliced = (removed, added) => words.slice(0, at).join("") + added + words.slice(at + removed).join("");
  const resized = () => {
    const size = Math.min(Math.abs(number(old.length)), maxPadding);
    return characters.slice(0, size).join("").padStart(size, characters[0] ?? "a");
  };
  return chance.pick([
    piece, piece, () => piece() + old, () => old + piece(), () => spliced(0, piece()), () => spliced(1, piece()), () => spliced(1, ""),
    () => spliced(0, words[at] ?? ""), () => spliced(words.length, ""), () => words.slice(at).join(""), () => characters.slice(1).join(""),
    () => characters.slice(0, -1).join(""), () => "", () => old.toUpperCase(), resized,
    () => withNumber(old, chance, number), () => withMatch(old, name, chance, piece), () => withMatch(old, name, chance, (each) => each.toUpperCase()),
  ])();
}

/**
 * Takes a text as a list, such as "a, b" or "a/b", and repeats, adds, drops or moves an item.
 * @param {string} old
 * @param {Supply} supply
 */
function relisted(old, supply) {
  const { chance } = supply;
  const other = supply.whole();
  const mark = chance.pick(old.match(separator) ?? other.match(separator) ?? [", ", " "]);
  const items = old.split(mark);
  const [item, at] = [chance.pick(items), chance.pick([...items.keys(), items.length])];
  chance.pick([
    () => items.splice(at, 0, item),
    () => items.splice(at, 0, nearText(item, supply)),
    () => items.splice(at, 0, chance.pick(other.split(mark))),
    () => items.splice(at, 0, supply.piece()),
    () => items.splice(at, 1, chance.pick(other.split(mark))),
    () => items.splice(at, 1),
    () => items.reverse(),
  ])();
  return items.join(mark);
}

/**
 * Makes one change that may take the text far from the old one.
 * @param {string} old
 * @param {Supply} supply
 */
function farText(old, supply) {
  const { chance, piece, whole, number } = supply;
  const words = wordsOf(old);
  const at = chance.pick([0, ...words.keys()]);
  const [start, word, rest] = [words.slice(0, at).join(""), words[at] ?? "", words.slice(at + 1).join("")];
  const partOf = (/** @type {string[]} */ all) => {
    const from = chance.pick([0, ...all.keys()]);
    return all.slice(from, from + chance.pick([2, 3, 5, 8, all.length])).join("");
  };
  const borrowed = () => partOf(wordsOf(whole()));
  return chance.pick([
    () => relisted(old, supply), () => relisted(old, supply), () => relisted(old, supply), () => old + whole(), () => whole() + old,
    () => old + piece() + borrowed(), () => start + borrowed(), () => start + borrowed() + word + rest, () => start + partOf(words) + word + rest,
    () => start + piece() + piece() + word + rest, () => start + word.toUpperCase() + rest, () => piece() + piece(), () => partOf(words),
    () => (word ? old.split(word).join(piece()) : old), () => withNumber(old, chance, number),
  ])();
}

module.exports = { farText, nearText, withNumber, wordsOf };
