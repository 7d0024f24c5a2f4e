// Sums up values in two numbers. That is much quicker than to list their facts, and most calls show no difference.
const { types } = require("node:util");

const maxDepth = 6;

/** @type {(hash: number, text: string) => number} */
function mixed(hash, text) {
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 16777619);
  return Math.imul(hash + 1, 16777619);
}

/**
 * shown stands for what a test may check, and hidden for what is in private fields.
 * @param {unknown} root
 * @param {number} maxParts
 */
function digestOf(root, maxParts) {
  const digest = { shown: 0, hidden: 0 };
  const seen = new Set();
  /** @type {(value: any, side: "shown" | "hidden", depth: number) => void} */
  const add = (value, side, depth) => {
    maxParts--;
    digest[side] = mixed(digest[side], Object(value) === value ? typeof value : typeof value + String(value));
    if (typeof value !== "object" || value === null || depth > maxDepth || seen.has(value) || types.isProxy(value)) return;
    seen.add(value);
    if (!Array.isArray(value)) {
      if (types.isMap(value) || types.isSet(value)) add([...value], side, depth + 1);
      else if (types.isDate(value)) add(Date.prototype.getTime.call(value), side, depth);
      else if (types.isRegExp(value) || types.isNativeError(value)) add(String(value), side, depth);
    }
    const length = Array.isArray(value) || types.isTypedArray(value) ? value.length : 0;
    digest[side] = mixed(digest[side], String(length));
    // To list all the keys of a large buffer would take seconds.
    for (const key of length > Math.max(maxParts, 0) ? Array.from({ length: maxParts }, (_, index) => String(index)) : Object.keys(value)) {
      if (maxParts <= 0) return;
      const keySide = key.startsWith("_") ? "hidden" : side;
      digest[keySide] = mixed(digest[keySide], key);
      add(Object.getOwnPropertyDescriptor(value, key)?.value, keySide, depth + 1);
    }
  };
  add(root, "shown", -1);
  return digest;
}

module.exports = { digestOf };
