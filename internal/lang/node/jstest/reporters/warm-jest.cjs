"use strict";
// Unless a run reuses one, jest gives each test file a new context. So only the process and Node's own modules need to be put back here.

const { existsSync } = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, join, resolve } = require("node:path");

const { append, root } = require("./channel.cjs");
const circus = require("./circus.cjs");
const memos = require("./jest-memos.cjs");
const reusing = require("./jest-reuse.cjs");
const { remember, watchHandles } = require("./leftovers.cjs");

/** @param {string[]} args */
module.exports = async (args) => {
  process.env.NODE_ENV ??= "test";
  const fromJest = createRequire(createRequire(resolve("package.json")).resolve("jest"));
  const cli = dirname(fromJest.resolve("jest-cli"));
  // It moved twice between versions 27 and 30.
  const home = ["index.js", "run.js", "cli/index.js"].find((name) => existsSync(join(cli, name)) && require(join(cli, name)).buildArgv);
  const argv = await require(join(cli, home ?? "index.js")).buildArgv(args);
  const { runCLI } = fromJest("@jest/core");
  const fromCore = createRequire(fromJest.resolve("@jest/core"));
  const fromConfig = createRequire(fromCore.resolve("jest-config"));
  circus.watch(fromConfig);
  reusing.keepEnvironments(fromConfig.resolve("jest-environment-node"));
  memos.keep(fromCore);
  const projects = argv.projects ?? [process.cwd()];
  const passes = async (/** @type {object} */ more) => Boolean((await runCLI({ ...argv, ...more }, projects)).results.success);
  /** @returns {Promise<string[]>} the test files, which jest only ever prints */
  async function listFiles() {
    const { log } = console;
    let listed = "[]";
    console.log = (text) => (listed = text);
    await runCLI({ ...argv, listTests: true, json: true, outputFile: undefined }, projects).finally(() => (console.log = log));
    return JSON.parse(listed).sort();
  }
  // Opening these is no test's doing.
  void [process.stdout, process.stderr];
  const [{ putBack }, hasMoreHandles] = [remember(false), await watchHandles()];

  return {
    canReuse: reusing.isPossible,
    async isSpent() {
      // Jest sets this for some faults that fail no test. Whether the command then fails depends on its workers.
      if (process.exitCode) append({ event: "staying", staying: { isUnsure: true } });
      return !putBack() || (await hasMoreHandles());
    },
    /** @param {import("./server.cjs").Request} request */
    async run(request) {
      const { tests, without, stop } = request;
      circus.serve(request);
      reusing.choose(request.reuse);
      if (!tests && !without?.length) return passes({});
      const files = new Set(tests?.map(([name]) => join(root, name)) ?? (await listFiles()));
      for (const name of without ?? []) files.delete(join(root, name));
      let passed = true;
      for (const file of files) {
        passed = (await passes({ _: [file], runTestsByPath: true, testPathPattern: undefined, testPathPatterns: undefined })) && passed;
        if (!passed && stop) break;
      }
      return passed && !circus.aRepeatFailed();
    },
  };
};
