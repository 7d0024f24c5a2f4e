"use strict";
// Keeps a run from cold to the test files that may notice its mutants.

const { fromRoot } = require("./channel.cjs");

const wanted = new Set(process.env.MUTBOX_WITHIN?.split("\n"));

/**
 * Jest 30 looks for the paths themselves, and earlier versions for objects.
 * @param {string[]} paths
 */
module.exports = async (paths) => ({ filtered: paths.filter((path) => wanted.has(fromRoot(path))).flatMap((test) => [test, { test }]) });
