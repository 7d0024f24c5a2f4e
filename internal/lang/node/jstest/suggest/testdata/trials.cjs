// Runs the check that its first argument names, and gives it the second.
const { Caches } = require("../../reporters/search/caches.cjs");
const { digestOf } = require("../../reporters/search/digest.cjs");
const { Trials } = require("../../reporters/search/trial.cjs");
const assert = require("node:assert/strict");
const { execFile, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { join } = require("node:path");
const { promisify } = require("node:util");
const { runInThisContext } = require("node:vm");

/** @type {Record<string, () => unknown>} */
const project = {};
const style = { test: "test", assertions: "node", quote: '"', semicolon: ";", indent: "  ", typed: false };
const trials = new Trials(globalThis, { project }, style, new Caches([], 0));

/**
 * @param {() => unknown} call
 * @param {Omit<import("../../reporters/search/trial.cjs").Job, "scenario">} job
 */
async function outcomeOf(call, job = { timing: "real" }) {
  project.call = call;
  const [outcome] = await trials.runAll([{ ...job, scenario: { subject: { kind: "code", text: "project", needs: "project" }, steps: [{ method: "call", args: [] }] } }]);
  return outcome;
}

/** @type {Record<string, (argument: string) => Promise<void>>} */
const checks = {
  // Standard input has a switched source, whose loop never ends for -1 or with the mutant on.
  async loops(mutant) {
    const count = runInThisContext(`${fs.readFileSync(0, "utf8")}; count`);
    assert.ok((await outcomeOf(() => count(-1))).isLate);
    assert.ok((await outcomeOf(() => count(-1).catch(() => 0))).isLate);
    assert.ok((await outcomeOf(() => count(2), { mutant })).isLate);
    assert.equal((await outcomeOf(() => count(2))).facts.get("result"), "2");
  },

  async effects(folder) {
    const [kept, added] = [join(folder, "kept"), join(folder, "added")];
    const { rm } = await import("node:fs/promises");
    fs.writeFileSync(kept, "text");
    for (const call of [
      () => fs.rmSync(kept), () => rm(kept), () => fs.renameSync(kept, added), () => fs.mkdirSync(added), () => fs.createWriteStream(added),
      () => fs.openSync(kept, "w"), () => fs.promises.open(added, fs.constants.O_CREAT), () => rm(kept).catch(() => {}),
      () => assert.throws(() => fs.unlinkSync(kept)), () => void fs.readdir(folder, () => assert.throws(() => fs.unlinkSync(kept))),
      () => spawnSync(process.execPath, ["-v"]), () => promisify(execFile)(process.execPath, ["-v"]),
    ]) assert.ok(!(await outcomeOf(call)).isUsable, String(call));
    assert.ok(!(await outcomeOf(() => fs.rmSync(kept), {})).isUsable);
    assert.ok((await outcomeOf(() => fs.closeSync(fs.openSync(kept, "r")))).isUsable);
    fs.appendFileSync(kept, "s");
    assert.deepEqual([fs.readdirSync(folder), fs.readFileSync(kept, "utf8")], [["kept"], "texts"]);
  },

  async prototypes() {
    for (const { name, prototype } of [Object, Array, Function, String, Number, Boolean, Date, RegExp, Map, Set, Error, Promise]) {
      const { isUsable } = await outcomeOf(() => Reflect.set(prototype, "marked", 1));
      assert.ok(!isUsable && !("marked" in prototype), name);
    }
  },

  async digests() {
    const { keys } = Object;
    Object.keys = (/** @type {object} */ value) => (assert.ok(!Buffer.isBuffer(value)), keys(value));
    const digests = [Buffer.alloc(1000), Buffer.alloc(1001), Buffer.alloc(1000).fill(1, 0, 1)].map((buffer) => digestOf(buffer, 30).shown);
    Object.keys = keys;
    assert.equal(new Set(digests).size, 3);
  },
};

checks[process.argv[2]](process.argv[3]);
