// Makes texts that a regular expression is likely to match.
const { Chance } = require("./chance.cjs");

const token = /\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|:|<\w+>))?|\\(?:u\{\w+\}|u\w{4}|x\w\w|[pP]\{[^}]*\}|k<\w+>|.)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gsu;
const quantifier = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})/;
const plainCharacters = [..."abfxzAFZ0129 "];
const allCharacters = [...Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index)), ..."\t\n\r\0\u00a0éÿ😀"];
const maxRepeats = 40;
const samplesToCompare = 500;
// No time limit stops a pattern here, and one that backtracks badly would hang on a longer text.
const maxCompared = 24;
const maxTelling = 30;

/** @type {Map<string, string[][]>} */
const matching = new Map();

/**
 * Returns the plain characters that a class or an escape matches, and all those that it matches.
 * @param {string} atom
 */
function charactersOf(atom) {
  if (!matching.has(atom)) {
    const escaped = [...atom.matchAll(/\\(?:x([\da-f]{2})|u([\da-f]{4}))/gi)].map(([, byte, unit]) => String.fromCharCode(parseInt(byte ?? unit, 16)));
    try {
      const pattern = new RegExp(`^${atom}$`, /\\[pPu]\{/.test(atom) ? "u" : "");
      const lists = [plainCharacters, [...new Set([...allCharacters, ...atom, ...escaped])]];
      matching.set(atom, lists.map((list) => list.filter((character) => pattern.test(character))).filter((list) => list.length > 0));
    } catch {
      matching.set(atom, []); // it makes sense only within its pattern
    }
  }
  return matching.get(atom) ?? [];
}

/**
 * @param {RegExpExecArray} bounds a match of a quantifier
 * @param {Chance} chance
 */
function repeatsOf([, sign, least, comma, most], chance) {
  if (sign) return chance.pick(sign === "?" ? [0, 1] : sign === "*" ? [0, 1, 1, 2, 3] : [1, 1, 2, 3]);
  return Math.min(chance.pick([Number(least), most ? Number(most) : Number(least) + comma.length]), maxRepeats);
}

/**
 * Takes tokens up to the end of a group, and returns a function that makes a text for them.
 * @param {string[]} tokens
 * @returns {(chance: Chance) => string}
 */
function readGroup(tokens) {
  /** @type {((chance: Chance) => string)[][]} */
  const alternatives = [[]];
  for (let next; (next = tokens.shift()) !== undefined && next !== ")"; ) {
    const [atom, parts, bounds] = [next, alternatives[alternatives.length - 1], quantifier.exec(next)];
    if (atom === "|") {
      alternatives.push([]);
    } else if (bounds) {
      const repeated = parts.pop() ?? (() => "");
      parts.push((chance) => Array.from({ length: repeatsOf(bounds, chance) }, () => repeated(chance)).join(""));
    } else if (atom.startsWith("(")) {
      const group = readGroup(tokens);
      parts.push(atom.endsWith("!") ? () => "" : group);
    } else {
      parts.push((chance) => chance.pick(chance.pick(charactersOf(atom)) ?? [""]));
    }
  }
  return (chance) => chance.pick(alternatives).map((part) => part(chance)).join("");
}

/**
 * It passes over anchors and references to groups, so not every sample matches.
 * @param {string} source
 */
const samplerOf = (source) => readGroup(source.match(token) ?? []);

/**
 * Returns texts in which two patterns find different things, the shortest first.
 * @param {string[]} literals the two patterns, each with its slashes and flags
 */
function tellingTexts(literals) {
  const chance = new Chance();
  const parts = literals.map((literal) => [literal.slice(1, literal.lastIndexOf("/")), literal.slice(literal.lastIndexOf("/") + 1)]);
  const samplers = parts.map(([source]) => samplerOf(source));
  const sample = () => chance.pick(samplers)(chance);
  const makers = [sample, sample, () => `a${sample()}`, () => `${sample()}a`, () => `${sample()} ${sample()}`, () => sample().toUpperCase(), () => `a\n${sample()}\na`];
  const texts = new Set(Array.from({ length: samplesToCompare }, () => chance.pick(makers)().slice(0, maxCompared)));
  try {
    const patterns = parts.map(([source, flags]) => new RegExp(source, flags));
    const differs = (/** @type {string} */ text) => new Set(patterns.map((pattern) => JSON.stringify([text.match(pattern), text.replace(pattern, "\0")]))).size > 1;
    return [...texts].filter(differs).sort((a, b) => a.length - b.length).slice(0, maxTelling);
  } catch {
    return []; // this Node.js does not know its syntax, which the project compiles away
  }
}

module.exports = { samplerOf, tellingTexts };
