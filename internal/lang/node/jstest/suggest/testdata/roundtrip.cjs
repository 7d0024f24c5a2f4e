// For seeded random values, the source of a value's term must give that value back, and each variation of it must run.
const assert = require("node:assert");
const { runInThisContext } = require("node:vm");
const { Chance } = require("../../reporters/search/chance.cjs");
const { Writer, copyOf } = require("../../reporters/search/scenario.cjs");
const { Stock } = require("../../reporters/search/stock.cjs");
const { code, termOf } = require("../../reporters/search/terms.cjs");
const { Values } = require("../../reporters/search/values.cjs");
const { Variation } = require("../../reporters/search/variation.cjs");

const texts = ["", "'", '"', "\\", '\\"', "\0", "\u2028", "\u202e", "\ud800", "😀", "${a}", "$1", "__proto__", "a b", "\n"];
const [chance, stock] = [new Chance(), new Stock([])];
const hints = { numbers: [0.5, 5000], texts, keys: ["key"], patterns: ["a\\d+"], telling: [] };
const variation = new Variation(chance, new Values(chance, [], stock, hints, hints), stock, {});
variation.widen(true);
const text = () => chance.pick(texts) + chance.pick(texts);

/** @type {(depth: number) => unknown} */
function anyValue(depth) {
  const some = () => Array.from({ length: depth > 0 ? chance.pick([0, 1, 2, 3]) : 0 }, () => anyValue(depth - 1));
  const leaves = [null, undefined, true, -0, NaN, -1.5, 1e21, 7n, /a\/"/gu, new Date(5), new RangeError("no")];
  /** @type {(() => unknown)[]} */
  const makers = [text, some, () => chance.pick(leaves), () => new Set(some()), () => new Map([[text(), 1]]), () => Object.fromEntries(some().map((each) => [text(), each]))];
  return chance.pick(makers)();
}

for (let round = 0; round < 500; round++) {
  const value = anyValue(3);
  const term = termOf(value);
  assert.ok(term);
  const writer = new Writer(chance.pick(["'", '"']));
  const source = writer.term(copyOf(term));
  assert.deepStrictEqual(runInThisContext(`(${source})`), value, source);
  assert.doesNotMatch(source, /[\p{C}\u2028]/u);
  const varied = variation.vary({ candidate: { subject: code("Array.of"), steps: [{ args: [term] }], cost: 0 }, sides: [[-1.5, 3], ["'", "$&"]] }).steps[0];
  const call = writer.call("Array.of", varied).replace(/new Map\(/g, "Array(");
  assert.equal(runInThisContext(`((callback) => ${call})()`).length, varied.args.length);
}
