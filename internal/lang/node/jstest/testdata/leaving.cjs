"use strict";
// Plays a run of mocha, in which each test leaves something or tidies up.

const { execFileSync } = require("node:child_process");
const { mkdirSync, mkdtempSync, rmSync, writeFileSync } = require("node:fs");
const { homedir, tmpdir } = require("node:os");

// The watcher's clock stands still unless a test moves it.
let time = 0n;
let tick = 0n;
process.hrtime.bigint = () => (time += tick);

const left = require("../reporters/left.cjs");

/** @typedef {() => unknown} Action */

/**
 * @param {string} name
 * @param {Action} action
 */
function test(name, action = () => {}) {
  left.enter({ file: "a.js", name });
  action();
}

/**
 * @param {Action} before
 * @param {Action} tests
 * @param {Action} after
 */
function suite(before, tests, after = () => {}) {
  left.enterSuite();
  left.enter("hooks");
  before();
  tests();
  left.enter("hooks");
  after();
  left.leaveSuite();
}

const write = (/** @type {string} */ name) => writeFileSync(name, "x");

left.begin(true, process.argv.length > 2 ? process.argv.slice(2) : null);
suite(() => write("for-all"), () => {
  test("creates", () => write("made"));
  test("changes", () => write("old"));
  test("removes", () => rmSync("made"));
  test("home", () => write(`${homedir()}/.rc`));
  test("fixed", () => mkdirSync(`${tmpdir()}/myAppCache`, 0o755));
  test("program", () => execFileSync("mkdir", ["out"]));
  test("variable", () => (process.env.MODE = "fast"));
  test("tidy", () => [write("out/brief"), rmSync("out/brief")]);
  test("random", () => [write(`${mkdtempSync(`${tmpdir()}/app-`)}/file`), write(`${tmpdir()}/${Date.now()}.log`)]);
  test("cache", () => mkdirSync("node_modules/.cache", { recursive: true }));
  suite(() => write("fixture"), () => test("tidy hooks"), () => rmSync("fixture"));
  suite(() => write("fixture"), () => test("untidy hooks"));
  const shared = `${tmpdir()}/run-314159`;
  suite(() => mkdirSync(shared), () => test("shared", () => [write(`${shared}/db`)]), () => rmSync(shared, { recursive: true }));
  test("slows the readings", () => (tick = 1_000_000_000_000n));
  test("unwatched", () => [(tick = 0n), write("late")]);
  test("last");
});
left.end();
test("after the baseline", () => write("unseen"));
left.end();
