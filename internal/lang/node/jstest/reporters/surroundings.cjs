"use strict";
// Reads what a test may leave for later ones outside the process's memory: files and environment variables.

// Tests replace these in their modules.
const { lstatSync, readdirSync } = require("node:fs");
const { homedir, tmpdir } = require("node:os");
const { resolve } = require("node:path");

const { root } = require("./channel.cjs");

/** @typedef {Map<string, string | undefined>} Reading maps the name of each thing to a text that changes with it */

/** A reading goes no deeper once it has this many files. */
const MAX_FILES = 20_000;
/** Only the frameworks, compilers and package managers read these. */
const TOOLS_OWN = /^(node_modules|\.git|__snapshots__|\.nyc_output|\.npm|\.babel\..*json|.*\.tsbuildinfo|(node|v8)-compile-cache.*|jest_\w+|tsx-\d+)$/;
/** A time, a long random number, a hash or a UUID, or a name from the package tmp. */
const GENERATED = /\d{6}|(?=[a-f]{0,7}\d)[\da-f]{8}|^tmp-\d+-/;
const PRIVATE_FOLDER = 0o40700;

/** @returns {Reading} */
const readVariables = () => new Map(Object.entries(process.env ?? {}).map(([name, value]) => [`$${name}`, value]));

/**
 * The six random characters of mkdtemp may spell a word, so its folders are known by their mode.
 * @param {string} name
 * @param {import("node:fs").Stats} stats
 */
const looksRandom = (name, { mode }) => GENERATED.test(name) || (mode === PRIVATE_FOLDER && /[a-z\d]{6}$/i.test(name));

/**
 * A folder's time is left out, because it also moves for a file that came and went.
 * @param {import("node:fs").Stats} stats
 */
const describe = (stats) => (stats.isDirectory() ? `${stats.mode}` : `${stats.mode} ${stats.size} ${stats.ino} ${stats.mtimeMs}`);

/**
 * Lists a folder, as far as it can be read.
 * @param {string} folder
 * @returns {[string, import("node:fs").Stats][]}
 */
function entriesOf(folder) {
  /** @type {[string, import("node:fs").Stats][]} */
  const entries = [];
  try {
    for (const name of readdirSync(folder)) {
      const stats = !TOOLS_OWN.test(name) && lstatSync(`${folder}/${name}`, { throwIfNoEntry: false });
      if (stats) entries.push([name, stats]);
    }
  } catch {
    // What is closed to us is closed to later tests too.
  }
  return entries;
}

/**
 * Returns a function that reads the project's copy, HOME and the temporary folder.
 * A temporary file with a random name is left out if a test made it. If set-up code did, all its tests may know the name.
 */
function fileReader() {
  const temporary = tmpdir();
  const tops = new Map([[temporary, "$TMPDIR/"], [homedir(), "~/"], [root, ""]]);
  /** @type {Map<string, boolean>} */
  const isKnown = new Map();
  return (/** @type {boolean} */ afterSetUp) => {
    /** @type {Reading} */
    const reading = new Map();
    const folders = [...tops];
    for (const [folder, prefix] of folders) {
      if (reading.size >= MAX_FILES) break;
      for (const [name, stats] of entriesOf(folder)) {
        if (folder === temporary && !isKnown.has(name)) isKnown.set(name, afterSetUp || !looksRandom(name, stats));
        const path = `${folder}/${name}`;
        if (tops.has(path) || (folder === temporary && !isKnown.get(name))) continue;
        reading.set(prefix + name, describe(stats));
        if (stats.isDirectory()) folders.push([path, `${prefix}${name}/`]);
      }
    }
    return reading;
  };
}

/**
 * Returns a function that reads only these files.
 * @param {string[]} names as they are in a reading
 */
function namedReader(names) {
  const pathOf = (/** @type {string} */ name) => resolve(root, name.replace(/^~(?=\/)/, homedir).replace(/^\$TMPDIR(?=\/)/, tmpdir));
  const paths = names.map((name) => [name, pathOf(name)]);
  return () => {
    /** @type {Reading} */
    const reading = new Map();
    for (const [name, path] of paths) {
      try {
        reading.set(name, describe(lstatSync(path)));
      } catch {
        // It is not there now.
      }
    }
    return reading;
  };
}

module.exports = { fileReader, namedReader, readVariables };
