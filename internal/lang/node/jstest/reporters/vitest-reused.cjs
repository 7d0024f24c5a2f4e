"use strict";
// Runs in the worker that is reused, and puts it back to how its first file left it.

const calls = require("./calls.cjs");
const { remember, watchHandles } = require("./leftovers.cjs");
const { forgetRequired } = require("./reloading.cjs");

/** @typedef {{useRealTimers(): void, unstubAllGlobals(): void, unstubAllEnvs(): void, clearAllMocks(): void}} Utilities */

// Tests replace the clocks and the timers.
const { bigint: now } = process.hrtime;
const { setTimeout: setOwnTimeout } = globalThis;

const MAX_HEAP = 500 << 20;
/** Vitest never forgets a mock, and may clear them all before each test. That may take this many nanoseconds. */
const MAX_CLEARING = 2_000_000;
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

/** Vitest 4 would give the next file that mocks a module the mock of the last. */
function forgetMockedModules() {
  const modules = Reflect.get(globalThis, "__vitest_worker__").evaluatedModules;
  for (const module of modules?.idToModuleMap.values() ?? []) if (module.meta?.mockedModule) modules.invalidateModule(module);
}

/** @param {Utilities} vi */
function isSlowToClear(vi) {
  const started = now();
  vi.clearAllMocks();
  return now() - started > MAX_CLEARING;
}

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
  forgetMockedModules();
  calls.begin(true);
  const hasMoreHandles = await watching;
  // One slow clearing may be a pause of the collector.
  const isWorn = (isSlowToClear(vi) && isSlowToClear(vi)) || process.memoryUsage().heapUsed > MAX_HEAP;
  if (!putBack() || (await hasMoreHandles()) || isWorn) throw new Error("this worker is spent");
}

/** A new worker still runs the timers that are due as its file ends. */
async function end() {
  await new Promise((resolve) => setOwnTimeout(resolve));
  clearTimers();
}

module.exports = { begin, end };
