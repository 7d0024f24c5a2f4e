"use strict";
// Loads first in each Node.js process of a test step that mutbox does not know, and takes the coverage floor out of the
// tools that it may start. A floor would fail a mutant that only leaves a line unrun.

const { spawnSync } = require("node:child_process");
const { realpathSync } = require("node:fs");
const Module = require("node:module");
const { isMainThread } = require("node:worker_threads");

const skipLinter = require("./no-lints.cjs");

const pass = async () => {};

/**
 * Many programs call these as libraries, such as tap, borp and react-scripts, so no option would reach them.
 * @type {[RegExp, (exported: any) => void][]}
 */
const LIBRARIES = [
  [/\/c8\/lib\/commands\/check-coverage\.js$/, (exported) => (exported.checkCoverages = pass)],
  [/\/nyc\/index\.js$/, (NYC) => (NYC.prototype.checkCoverage = pass)],
  [/\/@jest\/reporters\/build\/index\.js$/, (exported) => (exported.CoverageReporter.prototype._checkThreshold = pass)],
  [/\/karma\/lib\/config\.js$/, (exported) => liftKarmaFloors(exported.Config.prototype)],
];

/** @type {[RegExp, () => void][]} */
const PROGRAMS = [
  [/\/(tap|@tapjs\/run)\//, () => Object.assign(process.env, { TAP_ALLOW_INCOMPLETE_COVERAGE: "1", TAP_ALLOW_EMPTY_COVERAGE: "1" })],
  [/\/vitest\/vitest\.mjs$/, () => replaceOptions(/^--coverage(\.enabled)?(=|$)/, /^(true|false)$/, "--coverage.enabled=false")],
  [/\/lab\/bin\/lab$/, () => replaceOptions(/^(-t|--threshold)(=|\d|$)/, /^[\d.]+$/, "--threshold", "0")],
];

/**
 * Karma's plugins all read their floors from its config.
 * @param {any} config
 */
function liftKarmaFloors(config) {
  const { set } = config;
  config.set = function (/** @type {object} */ settings) {
    set.call(this, settings);
    delete this.coverageReporter?.check;
    delete this.coverageIstanbulReporter?.thresholds;
    delete this.karmaTypescriptConfig?.coverageOptions?.threshold;
  };
}

/**
 * Drops each word that matches option, and the next one too if it matches value.
 * @param {string[]} words
 * @param {RegExp} option
 * @param {RegExp} value
 */
function without(words, option, value) {
  return words.filter((word, i) => !option.test(word) && !(value.test(word) && option.test(words[i - 1] ?? "")));
}

/**
 * @param {RegExp} option
 * @param {RegExp} value
 * @param {...string} ours
 */
function replaceOptions(option, value, ...ours) {
  const args = without(process.argv.slice(2), option, value);
  args.splice(args.includes("--") ? args.indexOf("--") : args.length, 0, ...ours);
  process.argv.splice(2, Infinity, ...args);
}

/** Node.js has read its own options by now, so only a new process can do without them. */
function restartWithoutOwnFloor() {
  const flags = without(process.execArgv, /^--test-coverage-(lines|branches|functions)(=|$)/, /^[\d.]+$/);
  if (flags.length === process.execArgv.length) return;
  process.exit(spawnSync(process.execPath, [...flags, ...process.argv.slice(1)], { stdio: "inherit" }).status ?? 1);
}

function installedProgram() {
  try {
    return /\/node_modules\/.*/.exec(realpathSync(process.argv[1]))?.[0] ?? "";
  } catch {
    // It runs no file.
    return "";
  }
}

const load = Reflect.get(Module.prototype, "load");
Object.assign(Module.prototype, {
  /**
   * @this {Module}
   * @param {string} file
   */
  load(file) {
    const loaded = load.call(this, file);
    if (file.includes("/node_modules/")) LIBRARIES.find(([path]) => path.test(file))?.[1](this.exports);
    return loaded;
  },
});

if (isMainThread) {
  restartWithoutOwnFloor();
  const program = installedProgram();
  skipLinter(program);
  PROGRAMS.find(([path]) => path.test(program))?.[1]();
}
