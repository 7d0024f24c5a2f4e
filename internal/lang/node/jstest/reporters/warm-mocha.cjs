"use strict";
// Mocha stays loaded, and the libraries unless a run is deep. The project's modules are loaded anew for each run, and globals are put back.

const { existsSync, readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, join, resolve } = require("node:path");
const { pathToFileURL } = require("node:url");

const { append, emit, fromRoot } = require("./channel.cjs");
const lazyDiffs = require("./lazy-diffs.cjs");
const { putAllBack, remember, watchHandles } = require("./leftovers.cjs");
const { isOwn, watch } = require("./reloading.cjs");

/** @typedef {{file?: string, parent: Suite, fullTitle(): string, clone(): Test, mutboxName?: string}} Test */
/** @typedef {{tests: Test[], suites: Suite[], eachTest(visit: (test: Test) => void): void}} Suite */

const fromProject = createRequire(resolve("package.json"));

/**
 * Requiring is quicker, so a file is imported only if it may be an ES module.
 * @param {string} file
 */
function needsImport(file) {
  let folder = dirname(file);
  while (!existsSync(join(folder, "package.json")) && folder !== dirname(folder)) folder = dirname(folder);
  const manifest = join(folder, "package.json");
  return /\.m[jt]s$/.test(file) || (existsSync(manifest) && /"type"\s*:\s*"module"/.test(readFileSync(manifest, "utf8")));
}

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
    require(join(fromProject.resolve("mocha"), "../lib/cli/cli.js")).main(args);
  });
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
function choose(suite, { tests, again, backwards }) {
  const seen = new Map();
  /** @type {Map<Test, string>} */
  const ids = new Map();
  const id = (/** @type {Test} */ test) => ids.get(test) ?? "";
  suite.eachTest((test) => {
    const unnumbered = `${fromRoot(test.file)}::${test.fullTitle()}`;
    const count = (seen.get(unnumbered) ?? 0) + 1;
    seen.set(unnumbered, count);
    ids.set(test, count > 1 ? `${unnumbered} (${count})` : unnumbered);
    if (count > 1) test.mutboxName = `${test.fullTitle()} (${count})`;
  });
  const wanted = tests && new Set(tests.map((test) => test.join("::")));
  if (!wanted) return;
  narrow(suite, (test) => wanted.has(id(test)), backwards);
  /** @type {Test[]} */
  const repeated = [];
  suite.eachTest((test) => again > 0 && id(test) === tests.at(-1)?.join("::") && repeated.push(test));
  for (const test of repeated) {
    const copies = Array.from({ length: again }, () => Object.assign(test.clone(), { mutboxName: test.mutboxName, mutboxAgain: true }));
    test.parent.tests.splice(test.parent.tests.indexOf(test) + 1, 0, ...copies);
  }
}

/**
 * Returns the changes that a load makes anew once they are undone. It halves those that the load cannot do without.
 * @param {import("./leftovers.cjs").Piece[]} changes
 * @param {() => Promise<unknown>} load
 * @returns {Promise<import("./leftovers.cjs").Piece[]>}
 */
async function madeByEachLoad(changes, load) {
  const loaded = remember(true);
  const undone = changes.filter((change) => change.putBack());
  const remade = await load().then(() => undone.filter((change) => change.hasChanged()), () => undefined);
  loaded.putBack();
  if (remade || undone.length < 2) return remade ?? [];
  const half = undone.length >> 1;
  return [...(await madeByEachLoad(undone.slice(0, half), load)), ...(await madeByEachLoad(undone.slice(half), load))];
}

/** @param {string[]} args */
module.exports = async (args) => {
  lazyDiffs.install();
  const exported = fromProject("mocha");
  const Mocha = exported.default ?? exported;
  const atStart = remember(true);
  const builtIn = Object.getOwnPropertyNames(globalThis);
  const { options, files: named } = await configure(Mocha, args);
  const stayingGlobals = Object.getOwnPropertyNames(globalThis).filter((name) => !builtIn.includes(name));
  const files = named.map((file) => resolve(file));
  const plugins = [options.globalSetup, options.globalTeardown, ...Object.values(options.rootHooks ?? {})];
  if (options.parallel || options.delay || plugins.flat().some(Boolean)) throw new Error("mocha has root hooks, global fixtures or --parallel");
  const required = [options.require ?? []].flat().map((name) => fromProject.resolve([name, `${name}.js`].some(existsSync) ? resolve(name) : name));
  const imported = new Set([...files, ...required].filter(needsImport));
  const loadFile = (/** @type {string} */ file) => (imported.has(file) ? import(pathToFileURL(file).href) : require(file));
  const modules = watch();
  let wasDeep = false;

  /**
   * @param {boolean} deep
   * @param {boolean} bail must be known by now, since each inner suite copies it as it is defined
   */
  async function load(deep, bail = false) {
    modules.forget((wasDeep = deep));
    for (const file of required.filter(isOwn)) await loadFile(file);
    const mocha = new Mocha({ ...options, bail }).lazyLoadFiles(true);
    // Left to itself, mocha may require an ES module, which then cannot load again.
    for (const file of files) {
      mocha.suite.emit("pre-require", globalThis, file, mocha);
      mocha.suite.emit("require", await loadFile(file), file, mocha);
      mocha.suite.emit("post-require", globalThis, file, mocha);
    }
    return mocha;
  }

  const configured = remember(true);
  // Unless they load anew, the libraries that the tests use set their globals only once. So those stay, but not the project's.
  await load(false);
  const changes = atStart.changes();
  const isUnsure = changes.some((change) => change.isFixed?.());
  const own = await madeByEachLoad(changes, () => load(false));
  for (const change of own) change.putBack();
  const toLoaded = remember(true).putBack;
  const toBare = () => putAllBack([configured, ...own]);
  const hasMoreHandles = await watchHandles();

  return {
    /** @param {import("./server.cjs").Request} request */
    async run(request) {
      if (request.watch) append({ event: "staying", staying: { packages: modules.stayingPackages(), globals: stayingGlobals, isUnsure } });
      if (request.deep !== wasDeep) (request.deep ? toBare : toLoaded)();
      let mocha;
      try {
        mocha = await load(request.deep, request.stop);
      } catch (error) {
        emit("fault", { message: error });
        return false;
      }
      choose(mocha.suite, request);
      const failures = await new Promise((ended) => mocha.run(ended));
      mocha.dispose();
      return failures === 0;
    },
    async isSpent() {
      return !(wasDeep ? toBare : toLoaded)() || (await hasMoreHandles()) || modules.isStuck(wasDeep);
    },
  };
};
