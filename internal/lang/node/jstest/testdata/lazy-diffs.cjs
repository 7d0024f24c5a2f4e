"use strict";
// Compares the failures of assert with and without reporters/lazy-diffs.cjs.

const assert = require("node:assert");

const { install, messageOf } = require("../reporters/lazy-diffs.cjs");

let prints = 0;
/** The printing of an item reads its getter. A comparison stops before that, at the lists' lengths. */
const item = {
  get value() {
    return (prints++, 1);
  },
};

/** @param {number} size */
function failures(size) {
  return [assert.deepEqual, assert.deepStrictEqual, assert.strict.deepEqual].map((compare) => {
    try {
      return compare([item, ...Array(size).fill(1)], []);
    } catch (error) {
      return error;
    }
  });
}

/** @param {any} error */
const fieldsOf = (error) => [error instanceof assert.AssertionError, error.message, error.code, error.operator, error.generatedMessage, error.actual.length, error.expected];

const usual = [...failures(3), ...failures(2000)].map(fieldsOf);
install();
const small = failures(3);
prints = 0;
const large = failures(2000);
large.forEach(messageOf);
assert.strictEqual(prints, 0);
assert.strictEqual(JSON.stringify([...small, ...large].map(fieldsOf)), JSON.stringify(usual));
assert.notStrictEqual(prints, 0);
