"use strict";
// A Karma config: the project's own, or one for a list of files, with our browser and our reporter.

const { readFileSync } = require("node:fs");
const { dirname, join, resolve } = require("node:path");

const { begin, emit } = require("./channel.cjs");

/** @typedef {{set(settings: object): void, [setting: string]: any}} Config */
/** @typedef {{suite: string[], description: string, success: boolean, skipped: boolean, log: string[]}} Spec */

const BROWSER_FLAGS = [
  "--headless",
  // The container is the sandbox, and has none of the privileges that the browser's own needs.
  "--no-sandbox",
  "--no-zygote",
  "--disable-gpu",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-background-timer-throttling",
  "--disable-renderer-backgrounding",
  "--disable-extensions",
  "--disable-sync",
  "--remote-debugging-port=0",
];
// The supervisor's budgets end a run, since Karma's would count the time of a busy machine.
const NEVER = 2 ** 30;
// Read before the project's config, which may point it at a browser that the sandbox does not have.
const BROWSER = process.env.CHROME_BIN;

/**
 * @this {any}
 * @param {(launcher: object) => void} baseBrowserDecorator
 */
function Launcher(baseBrowserDecorator) {
  baseBrowserDecorator(this);
  this.name = "Chromium";
  this._getCommand = () => BROWSER ?? process.env.CHROME_BIN ?? "chromium";
  this._getOptions = (/** @type {string} */ url) => [`--user-data-dir=${this.tempDir}`, ...BROWSER_FLAGS, url];
}
Launcher.$inject = ["baseBrowserDecorator"];

// Karma looks only at a reporter's own properties.
const reporter = {
  onRunStart() {
    begin("karma");
  },

  /**
   * @param {unknown} _browser
   * @param {Spec} spec
   */
  onSpecComplete(_browser, { suite, description, success, skipped, log }) {
    emit(skipped ? "skipped" : success ? "passed" : "failed", { name: [...suite, description].join(" "), message: log[0] });
  },

  /**
   * @param {unknown} _browser
   * @param {string | {message?: string}} error
   */
  onBrowserError(_browser, error) {
    emit("fault", { message: (typeof error === "string" ? error : (error.message ?? "")).replaceAll("\n", " ") });
  },
};

/** @param {Config} config */
async function loadOwn(config) {
  const own = process.env.MUTBOX_KARMA_CONFIG;
  if (!own) {
    const files = JSON.parse(readFileSync(join(__dirname, "files.json"), "utf8"));
    config.set({ basePath: process.cwd(), frameworks: ["jasmine"], files });
    return;
  }
  const loaded = require(resolve(own));
  await (loaded.default ?? loaded)(config);
  config.set({ basePath: resolve(dirname(own), config.basePath ?? "") });
}

/** @param {Config} config */
module.exports = async (config) => {
  await loadOwn(config);
  for (const [pattern, steps] of Object.entries(config.preprocessors ?? {})) {
    config.preprocessors[pattern] = [steps].flat().filter((step) => step !== "coverage");
  }
  delete config.karmaTypescriptConfig?.coverageOptions?.threshold;
  config.plugins = [...config.plugins, { "launcher:Mutbox": ["type", Launcher], "reporter:mutbox": ["value", reporter] }];
  config.set({
    browsers: ["Mutbox"],
    reporters: [...config.reporters.filter((/** @type {string} */ name) => name === "karma-typescript"), "dots", "mutbox"],
    singleRun: true,
    autoWatch: false,
    listenAddress: "127.0.0.1",
    hostname: "127.0.0.1",
    captureTimeout: NEVER,
    browserNoActivityTimeout: NEVER,
    browserSocketTimeout: NEVER,
    pingTimeout: NEVER,
    client: { jasmine: { seed: "1" } },
  });
};
