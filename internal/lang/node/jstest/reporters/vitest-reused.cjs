"use strict";
// Runs in the worker that is reused, and puts it back to how its first file left it.

const calls = require("./calls.cjs");
const { remember, watchHandles } = require("./leftovers.cjs");
const { forgetRequired } = require("./reloading.cjs");

/** @typedef {{useRealTimers(): void, unstubAllGlobals(): void, unstubAllEnvs(): void}} Utilities */

// Vitest never forgets a mock.
const [MAX_RUNS, MAX_HEAP] = [2000, 500 << 20];
/** Vitest sets these anew for each file, before any of ours runs. */
const VITESTS_OWN = /^(__vitest|VITEST_)/;

/** @type {(() => void)[]} */
const timers = [];
// Vitest has taken its own functions before.
for (const kind of ["Timeout", "Interval", "Immediate"]) {
  const clear = Reflect.get(globalThis, `clear${kind}`);
  const noting = new Proxy(Reflect.get(globalThis, `set${kind}`), {
    apply(set, self, args) {
      const timer = Reflect.apply(set, self, args);
      timers.push(() => clear(timer));
      return timer;
    },
  });
  Reflect.set(globalThis, `set${kind}`, noting);
}

/** Does to the tests' timers what the end of a worker would. */
function clearTimers() {
  for (const clear of timers.splice(0)) clear();
}

const { putBack } = remember(true, VITESTS_OWN);
// Vitest's own timers come and go.
const watching = watchHandles(/Req|Timeout|Immediate/);
let runs = 0;

/**
 * Throws if the worker cannot be as it was. The file then fails to load, and a new worker decides.
 * @param {Utilities} vi
 */
async function begin(vi) {
  vi.useRealTimers();
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
  clearTimers();
  forgetRequired();
  calls.begin(true);
  const hasMoreHandles = await watching;
  if (!putBack() || (await hasMoreHandles()) || ++runs > MAX_RUNS || process.memoryUsage().heapUsed > MAX_HEAP) throw new Error("this worker is spent");
}

module.exports = { begin, end: clearTimers };
