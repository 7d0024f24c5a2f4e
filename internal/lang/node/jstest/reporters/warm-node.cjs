"use strict";
// node:test gives each file a process. This starts those as it would, without a parent of its own for each mutant.

const { spawnSync } = require("node:child_process");
const { mkdtempSync, readFileSync, readdirSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");

const { append, fromRoot, root, shared } = require("./channel.cjs");
const left = require("./left.cjs");
const { enter } = require("./tracing.cjs");

const [OLDEST, NEWEST] = [20, 26];
const preload = ["--require", join(__dirname, "nodetest-child.cjs")];
const reporter = `--test-reporter=${join(__dirname, "nodetest.mjs")}`;

/**
 * Lets node find the files, and has each process that it starts note its arguments and end.
 * @param {string[]} args
 * @returns {Map<string, string[]>}
 */
function findFiles(args) {
  const folder = mkdtempSync(join(tmpdir(), "mutbox-"));
  spawnSync(process.execPath, [...preload, ...args.filter((arg) => arg !== reporter)], { stdio: "ignore", env: { ...process.env, MUTBOX_LIST: folder } });
  /** @type {[string, string[]][]} */
  const found = readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
  return new Map(found.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** @param {string[]} args */
module.exports = async (args) => {
  const major = parseInt(process.versions.node);
  if (major < OLDEST || major > NEWEST) throw new Error(`only the node:test of Node.js ${OLDEST} to ${NEWEST} is known`);
  const flagsOf = findFiles(args);

  /**
   * @param {string} file
   * @param {boolean} stop
   */
  function passes(file, stop) {
    left.enter({ file });
    enter({ file });
    const { status } = spawnSync(process.execPath, [reporter, ...(flagsOf.get(file) ?? []), file], {
      stdio: ["ignore", "inherit", "inherit", "ignore", shared],
      env: { ...process.env, MUTBOX_STOP: stop ? "1" : "", MUTBOX_CHILD: file },
    });
    return status === 0;
  }

  return {
    /** @param {import("./server.cjs").Request} request */
    async run({ tests, without, stop, watch }) {
      const chosen = [...new Set(tests?.map(([name]) => join(root, name)))];
      // A test is named after the file that defines it, which another may import.
      const files = new Set(tests && chosen.every((file) => flagsOf.has(file)) ? chosen : flagsOf.keys());
      for (const name of without ?? []) files.delete(join(root, name));
      if (watch) append({ event: "files", started: [...flagsOf.keys()].map((file) => fromRoot(file)) });
      let passed = true;
      for (const file of files) {
        passed = passes(file, stop) && passed;
        if (!passed && stop) break;
      }
      return passed;
    },
  };
};
