// For seeded random values, the source of a value's term must give that value back, and each variation of it must run.
const assert = require("node:assert");
const { runInThisContext } = require("node:vm");
const { Writer, copyOf } = require("../../reporters/search/scenario.cjs");
const { code, termOf } = require("../../reporters/search/terms.cjs");
const { Variation } = require("../../reporters/search/variation.cjs");

const texts = ["", "'", '"', "\\", '\\"', "\0", "\u2028", "\u202e", "\ud800", "😀", "${a}", "$1", "__proto__", "a b", "\n"];
const variation = new Variation([], [], { numbers: [0.5, 5000], texts, keys: ["key"] }, { types: true, omissions: true });
const text = () => variation.pick(texts) + variation.pick(texts);

/** @type {(depth: number) => unknown} */
function anyValue(depth) {
  const some = () => Array.from({ length: depth > 0 ? variation.pick([0, 1, 2, 3]) : 0 }, () => anyValue(depth - 1));
  const leaves = [null, undefined, true, -0, NaN, -1.5, 1e21, 7n, /a\/"/gu, new Date(5), new RangeError("no")];
  /** @type {(() => unknown)[]} */
  const makers = [text, some, () => variation.pick(leaves), () => new Set(some()), () => new Map([[text(), 1]]), () => Object.fromEntries(some().map((each) => [text(), each]))];
  return variation.pick(makers)();
}

for (let round = 0; round < 500; round++) {
  const value = anyValue(3);
  const term = termOf(value);
  assert.ok(term);
  const writer = new Writer(variation.pick(["'", '"']));
  const source = writer.term(copyOf(term));
  assert.deepStrictEqual(runInThisContext(`(${source})`), value, source);
  assert.doesNotMatch(source, /[\p{C}\u2028]/u);
  const varied = variation.vary({ subject: code("Array.of"), steps: [{ args: [term] }], cost: 0 }).steps[0];
  assert.equal(runInThisContext(writer.call("Array.of", varied).replace(/new Map\(/g, "Array(")).length, varied.args.length);
}
