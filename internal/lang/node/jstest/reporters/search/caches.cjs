// Empties the project's caches between calls. With a result of the original in a cache, the mutant would never run.
const { performance } = require("node:perf_hooks");
const { types } = require("node:util");
const { holdingsOf } = require("../inspection.cjs");

const maxObjects = 2000;
// The inspector is slow.
const maxFunctions = 150;
// A table that starts out larger is no cache.
const maxFirstSize = 20;
// A table that is filled on its first use grows only once.
const growthsOfCache = 2;

/** @type {(container: any) => unknown[]} */
const keysOf = (container) => (types.isMap(container) || types.isSet(container) ? [...container.keys()] : Object.keys(container));

/**
 * Returns the objects that some values lead to, through properties and through the variables that functions name.
 * @param {unknown[]} roots
 * @param {number} deadline
 */
function objectsBehind(roots, deadline) {
  /** @type {Set<any>} */
  const met = new Set();
  /** @param {unknown} value */
  const meet = (value) => Object(value) === value && !types.isProxy(value) && met.size < maxObjects && !Reflect.has(Object(value), "globalThis") && met.add(value);
  roots.forEach(meet);
  let functions = 0;
  for (const value of met) {
    if (ArrayBuffer.isView(value) || value === process) continue;
    if (typeof value === "function" && functions++ < maxFunctions && performance.now() < deadline) {
      for (const [, held] of holdingsOf(value, true)) meet(held);
    }
    for (const { value: part } of Object.values(Object.getOwnPropertyDescriptors(value))) meet(part);
  }
  return [...met].filter((value) => typeof value === "object" && !Array.isArray(value) && !ArrayBuffer.isView(value) && value !== process);
}

/** A cache is a map or an object that the project keeps, and that grows again and again. */
class Caches {
  /** @type {{container: any, firstKeys: Set<unknown>, size: number, growths: number}[]} */
  #suspects;
  /** @type {{container: any, firstKeys: Set<unknown>}[]} */
  #known = [];

  /**
   * @param {unknown[]} imports
   * @param {number} deadline
   */
  constructor(imports, deadline) {
    this.#suspects = objectsBehind(imports, deadline)
      .map((container) => ({ container, firstKeys: new Set(keysOf(container)), size: keysOf(container).length, growths: 0 }))
      .filter(({ size }) => size <= maxFirstSize);
  }

  /** Looks for what has grown since the last time. */
  notice() {
    for (const suspect of this.#suspects) {
      const size = suspect.growths < growthsOfCache ? keysOf(suspect.container).length : 0;
      if (size > suspect.size && ++suspect.growths === growthsOfCache) this.#known.push(suspect);
      suspect.size = size;
    }
  }

  empty() {
    for (const { container, firstKeys } of this.#known) {
      for (const key of keysOf(container).filter((each) => !firstKeys.has(each))) {
        if (types.isMap(container) || types.isSet(container)) container.delete(key);
        else Reflect.deleteProperty(container, String(key));
      }
    }
  }
}

module.exports = { Caches };
