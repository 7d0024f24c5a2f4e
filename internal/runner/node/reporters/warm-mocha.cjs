"use strict";
// Mocha and the libraries stay loaded. The project's modules are loaded anew for each run, and globals are put back.

const { existsSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join, resolve, sep } = require("node:path");

const { emit, fromRoot, root } = require("./channel.cjs");
const { enter } = require("./tracing.cjs");

// Tests replace timers.
const { setImmediate: nextTurn } = require("node:timers/promises");

/** @typedef {{file?: string, fullTitle(): string, mutboxName?: string}} Test */
/** @typedef {{tests: Test[], suites: Suite[], eachTest(visit: (test: Test) => void): void}} Suite */

const fromProject = createRequire(resolve("package.json"));

const isOwn = (/** @type {string} */ file) => file.startsWith(root + sep) && !file.includes(`${sep}node_modules${sep}`, root.length);

/**
 * Lets mocha's own command line read the options and find the files, and stops it there.
 * @param {any} Mocha
 * @param {string[]} args
 * @returns {Promise<{options: any, files: string[]}>}
 */
function configure(Mocha, args) {
  const { run, loadFilesAsync } = Mocha.prototype;
  return new Promise((configured) => {
    Mocha.prototype.loadFilesAsync = async () => {};
    Mocha.prototype.run = function () {
      Object.assign(Mocha.prototype, { run, loadFilesAsync });
      configured(this);
    };
    require(join(fromProject.resolve("mocha"), "../lib/cli")).main(args);
  });
}

/** Returns a function that puts back what tests usually change in the process. */
function remember() {
  const folder = process.cwd();
  const objects = [globalThis, process.env, Object.prototype, Array.prototype, String.prototype, Function.prototype, Math, Date, JSON, console];
  const before = objects.map((object) => Object.getOwnPropertyDescriptors(object));
  return () => {
    objects.forEach((object, i) => {
      const was = /** @type {Record<PropertyKey, PropertyDescriptor>} */ (before[i]);
      for (const key of Object.keys(object)) if (!Object.hasOwn(was, key)) Reflect.deleteProperty(object, key);
      for (const [key, descriptor] of Object.entries(was)) {
        if ("value" in descriptor && !Object.is(Reflect.get(object, key), descriptor.value)) Reflect.set(object, key, descriptor.value);
      }
    });
    process.chdir(folder);
    process.exitCode = undefined;
  };
}

/**
 * @param {Suite} suite
 * @param {(test: Test) => boolean} wanted
 * @param {boolean} backwards
 */
function narrow(suite, wanted, backwards) {
  suite.tests = suite.tests.filter(wanted);
  for (const inner of suite.suites) narrow(inner, wanted, backwards);
  if (backwards) for (const list of [suite.tests, suite.suites]) list.reverse();
}

/**
 * Numbers the tests that share a name, as mutbox does in a run of them all.
 * @param {Suite} suite
 * @param {import("./server.cjs").Request} request
 */
function choose(suite, { tests, backwards }) {
  const seen = new Map();
  const id = (/** @type {Test} */ test) => `${fromRoot(test.file)}::${test.mutboxName ?? test.fullTitle()}`;
  suite.eachTest((test) => {
    const count = (seen.get(id(test)) ?? 0) + 1;
    seen.set(id(test), count);
    if (count > 1) test.mutboxName = `${test.fullTitle()} (${count})`;
  });
  const wanted = tests && new Set(tests.map((test) => test.join("::")));
  if (wanted) narrow(suite, (test) => wanted.has(id(test)), backwards);
}

/** @param {string[]} args */
module.exports = async (args) => {
  const Mocha = fromProject("mocha");
  const { options, files } = await configure(Mocha, args);
  const plugins = [options.globalSetup, options.globalTeardown, ...Object.values(options.rootHooks ?? {})];
  if (options.parallel || options.delay || plugins.flat().some(Boolean)) throw new Error("mocha has root hooks, global fixtures or --parallel");
  const required = [options.require ?? []].flat().map((name) => fromProject.resolve([name, `${name}.js`].some(existsSync) ? resolve(name) : name));

  function load() {
    for (const [file, loaded] of Object.entries(require.cache)) {
      if (isOwn(file)) delete require.cache[file];
      else if (loaded) loaded.children = loaded.children.filter((child) => !isOwn(child.filename));
    }
    for (const file of required.filter(isOwn)) require(file);
    const mocha = new Mocha({ ...options, bail: false });
    mocha.files = [...files];
    mocha.lazyLoadFiles(true);
    return mocha;
  }

  // The libraries that the tests use set their globals only once.
  load().loadFiles();
  const putBack = remember();
  await nextTurn();
  const resources = process.getActiveResourcesInfo().length;

  return {
    /** @param {import("./server.cjs").Request} request */
    async run(request) {
      let mocha;
      try {
        mocha = load().bail(request.stop);
        mocha.loadFiles();
      } catch (error) {
        emit("fault", { message: error });
        return false;
      }
      choose(mocha.suite, request);
      const failures = await new Promise((ended) => mocha.run(ended));
      enter({});
      mocha.dispose();
      return failures === 0;
    },
    async isSpent() {
      putBack();
      await nextTurn();
      return process.getActiveResourcesInfo().length > resources;
    },
  };
};
