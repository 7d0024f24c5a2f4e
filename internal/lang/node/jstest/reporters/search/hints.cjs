// Gathers the numbers and texts that a function compares its input with.
const { types } = require("node:util");
const { tellingTexts } = require("./samples.cjs");
const { makerOf } = require("./terms.cjs");

/**
 * Each list has those nearest to the mutant first. keys are the properties that the function reads, and patterns the sources of its regular expressions.
 * telling has texts that a pattern treats otherwise once the mutant has changed it.
 * @typedef {{numbers: number[], texts: string[], keys: string[], patterns: string[], telling: string[]}} Hints
 */

const maxHints = 40;
const maxText = 40;
// A larger number may be a size, and fill the memory.
const maxNumber = 2 ** 40;
/** @type {Record<string, string>} */
const samples = { "\\s": " ", "\\d": "1", "\\w": "a", "\\n": "\n", "\\r": "\r", "\\t": "\t", "\\0": "\0", "\\b": "" };

/**
 * Returns the words and characters that a regular expression looks for.
 * @param {RegExp} pattern
 */
function piecesOf(pattern) {
  const pieces = pattern.source.replace(/\(\?(<\w+>|<?[:=!])|\{[\d,]+\}/g, "(").match(/\\.|[\w%]+|[^$()*+?[\]^|]/g) ?? [];
  return pieces.map((piece) => samples[piece] ?? piece.replace(/^\\/, ""));
}

/**
 * @param {(() => unknown)[]} readers one for each literal and each name in the function
 * @param {import("./target.cjs").Mutant} mutant
 * @param {boolean} readsCodes whether its numbers may stand for characters
 * @returns {Hints}
 */
function hintsOf(readers, { keys, pattern }, readsCodes) {
  const numbers = new Set();
  const texts = new Set();
  const patterns = new Set();
  /** @type {(value: any, depth: number) => void} */
  const add = (value, depth) => {
    if (types.isRegExp(value)) patterns.add(value.source);
    if (typeof value === "number" && Math.abs(value) < maxNumber) numbers.add(value);
    else if (typeof value === "string" && value && value.length <= maxText) texts.add(value);
    else if (types.isRegExp(value)) for (const piece of piecesOf(value)) add(piece, depth);
    else if (depth < 3 && typeof value === "object" && value !== null) {
      const maker = makerOf(value) ?? "Object";
      const parts = maker === "Object" ? Object.entries(value) : /^(Array|Set|Map)$/.test(maker) ? [...value] : [];
      for (const part of parts.slice(0, maxHints)) add(part, depth + 1);
    }
  };
  for (const read of readers) {
    try {
      add(read(), 0);
    } catch {
      // The name is not set yet, or is declared further in.
    }
  }
  for (const code of readsCodes ? [0x1f600, ...numbers] : []) {
    if (Number.isInteger(code) && code > 8 && code < 0x10ffff) texts.add(String.fromCodePoint(code));
  }
  return { numbers: [...numbers].slice(0, maxHints), texts: [...texts].slice(0, maxHints), keys, patterns: [...patterns], telling: pattern ? tellingTexts(pattern) : [] };
}

module.exports = { hintsOf };
