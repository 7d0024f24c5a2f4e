"use strict";
// Node's assert prints both values whole for the message of a failure, which can take longer than the suite.
// For large values, that waits until someone reads the message.

const assert = require("node:assert");
const { syncBuiltinESMExports } = require("node:module");
const { isProxy } = require("node:util/types");

const { AssertionError } = assert;
const { apply, defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;

/** A value is large if it would print more members than this. */
const MAX_MEMBERS = 1000;
const BRIEF = "Expected values to be deep-equal; they are too large to show";
/** A comparison that fails throws this as it is. With a text for its message, it would still print the values. */
const DIFFERENT = new Error(BRIEF);

/** @type {WeakSet<object>} */
const waiting = new WeakSet();

/** @param {unknown[]} values */
function areLarge(values) {
  for (let next = 0; next < values.length && values.length <= MAX_MEMBERS; next++) {
    const value = values[next];
    if (typeof value !== "object" || value === null || isProxy(value)) continue;
    for (const key of ownKeys(value).slice(0, MAX_MEMBERS)) values.push(getOwnPropertyDescriptor(value, key)?.value);
  }
  return values.length > MAX_MEMBERS;
}

/**
 * @param {Function} compare
 * @param {unknown} self
 * @param {unknown[]} args
 */
function compareLazily(compare, self, args) {
  if (args.length !== 2) return apply(compare, self, args);
  try {
    return apply(compare, self, [...args, DIFFERENT]);
  } catch (thrown) {
    if (thrown !== DIFFERENT) throw thrown;
    const [[actual, expected], operator] = [args, compare.name];
    const whole = () => new AssertionError({ actual, expected, operator, stackStartFn: compareLazily });
    if (!areLarge([actual, expected])) throw whole();
    const error = Object.assign(new AssertionError({ message: BRIEF, stackStartFn: compareLazily }), { actual, expected, operator, generatedMessage: true });
    const settle = (/** @type {unknown} */ value) => {
      waiting.delete(error);
      defineProperty(error, "message", { value, writable: true, configurable: true });
      return value;
    };
    defineProperty(error, "message", { get: () => settle(whole().message), set: settle, configurable: true });
    waiting.add(error);
    throw error;
  }
}

function install() {
  const lazy = new Map([assert.deepEqual, assert.deepStrictEqual].map((compare) => [compare, new Proxy(compare, { apply: compareLazily })]));
  for (const owner of [assert, assert.strict]) {
    for (const name of ["deepEqual", "deepStrictEqual"]) Reflect.set(owner, name, lazy.get(Reflect.get(owner, name)));
  }
  syncBuiltinESMExports();
}

/**
 * Returns what a failure says, without working out a message that waits.
 * @param {any} error
 */
const messageOf = (error) => (waiting.has(error) ? BRIEF : (error?.message ?? error));

module.exports = { install, messageOf };
