"use strict";
// A warm process that runs one framework's tests again and again. A mutant is in its file, which is loaded anew each time.

const { readSync, writeSync } = require("node:fs");

const calls = require("./calls.cjs");
const { append } = require("./channel.cjs");
const left = require("./left.cjs");
const tracing = require("./tracing.cjs");

/**
 * @typedef {object} Request
 * @property {[string, string][] | null} tests the file and the name of each that is to run, or null for all
 * @property {string[] | null} without the test files to leave out
 * @property {number} again how often the last of them is to be repeated
 * @property {boolean} stop at the first failure
 * @property {boolean} backwards
 * @property {boolean} deep loads the libraries anew too
 * @property {boolean} reuse runs the files in the start that is kept, in place of a new context or worker for each
 * @property {string[] | null} laid the files that differ from the snapshot
 * @property {import("./tracing.cjs").Steps} steps
 * @property {boolean} watch reports what each test leaves changed
 * @property {string[] | null} only limits that to these files
 * @property {boolean} retire runs nothing, and ends the server
 */
/** @typedef {{run(request: Request): Promise<boolean>, isSpent?(): Promise<boolean>, canReuse?(): boolean}} Framework */
/** @typedef {{mayReuse: boolean, compiles: boolean}} Settings */

const SOCKET = 3;
const MAX_HEAP = 800 << 20;
const { parse, stringify } = JSON;
const exit = process.exit.bind(process);

/** @returns {Request} */
function nextRequest() {
  const chunks = [];
  for (let ended = false; !ended; ) {
    const chunk = Buffer.alloc(1 << 16);
    const size = readSync(SOCKET, chunk);
    if (size === 0) exit(0);
    chunks.push(chunk.subarray(0, size));
    ended = chunk[size - 1] === 0x0a;
  }
  return parse(Buffer.concat(chunks).toString());
}

async function serve() {
  const [name, builds, ...args] = process.argv.slice(2);
  const runsHere = name === "mocha" || name === "jest";
  calls.layProbes();
  /** @type {(() => boolean)[]} */
  const compilers = parse(builds).map(require("./warm-tsc.cjs"));
  process.argv.length = 2;
  /** @type {Framework} */
  const framework = await require(`./warm-${name}.cjs`)(args, { mayReuse: Boolean(process.env.MUTBOX_REUSE), compiles: compilers.length > 0 });
  writeSync(SOCKET, "ready\n");
  for (;;) {
    const request = nextRequest();
    process.env[tracing.STEPS_VARIABLE] = stringify(request.steps);
    tracing.begin(request.steps);
    calls.begin(runsHere);
    if (request.watch) left.begin(name === "mocha", request.only);
    const passed = request.retire || (compilers.every((compile) => compile()) && (await framework.run(request)));
    left.end();
    tracing.enter({});
    // A run that fails may leave reads behind, whose callbacks would fail a test of the next.
    const spent = (await framework.isSpent?.()) || (!passed && runsHere && process.getActiveResourcesInfo().some((kind) => kind.startsWith("FSReq")));
    append({ event: "done", name: spent ? "spent" : "", canReuse: framework.canReuse?.() });
    const retires = request.retire || spent || process.memoryUsage().heapUsed > MAX_HEAP;
    writeSync(SOCKET, `${retires ? "last" : "status"} ${passed ? 0 : 1 << 8}\n`);
  }
}

serve().catch((error) => {
  console.error(error);
  exit(1);
});
