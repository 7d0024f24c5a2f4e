"use strict";
// A warm process that runs one framework's tests again and again. A mutant is in its file, which is loaded anew each time.

const { readSync, writeSync } = require("node:fs");

const { append } = require("./channel.cjs");
const tracing = require("./tracing.cjs");

/**
 * Tests has the file and the name of each that is to run, or is null for all. A retiring server runs none.
 * @typedef {{tests: [string, string][] | null, stop: boolean, backwards: boolean, step: [number, number], retire: boolean}} Request
 */
/** @typedef {{run(request: Request): Promise<boolean>, isSpent(): Promise<boolean>}} Framework */

const SOCKET = 3;
const MAX_HEAP = 600 << 20;
const { parse } = JSON;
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
  const [name, ...args] = process.argv.slice(2);
  /** @type {Framework} */
  const framework = await require(`./warm-${name}.cjs`)(args);
  writeSync(SOCKET, "ready\n");
  for (;;) {
    const request = nextRequest();
    tracing.begin(request.step);
    const passed = request.retire || (await framework.run(request));
    const spent = await framework.isSpent();
    append({ event: "done", name: spent ? "spent" : "" });
    const retires = request.retire || spent || process.memoryUsage().heapUsed > MAX_HEAP;
    writeSync(SOCKET, `${retires ? "last" : "status"} ${passed ? 0 : 1 << 8}\n`);
  }
}

serve().catch((error) => {
  console.error(error);
  exit(1);
});
