"use strict";
// Runs first in the process of each file of node:test, and follows it from test to test.

const { writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { isMainThread } = require("node:worker_threads");

const { MUTBOX_CHILD: file, MUTBOX_LIST: list, NODE_TEST_CONTEXT: context } = process.env;

if (list && context) {
  writeFileSync(join(list, String(process.pid)), JSON.stringify([process.argv[1], process.execArgv]));
  process.exit(0);
}

if (file && isMainThread) {
  // A test's own children inherit this script.
  delete process.env.MUTBOX_CHILD;
  const { afterEach, beforeEach } = require("node:test");
  const { beginInChild, enter } = require("./tracing.cjs");
  beginInChild(file);
  // Without this, a fork would report to the same file.
  process.execArgv = process.execArgv.filter((arg) => !arg.startsWith("--test-reporter="));
  beforeEach((test) => enter({ file, name: Reflect.get(test, "fullName") }));
  afterEach(() => enter({ file }));
  process.on("exit", () => enter({}));
}
