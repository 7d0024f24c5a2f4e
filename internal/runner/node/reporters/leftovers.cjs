"use strict";
// What a run of tests can leave in a process that outlives it: changed built-in objects, and open timers or connections.

const { builtinModules } = require("node:module");

// Tests replace timers.
const { setImmediate: nextTurn } = require("node:timers/promises");

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;

/** Modules that are internal, or that warn or act as they load. */
const UNWATCHED = /^_|^(sys|punycode|wasi|domain|repl|trace_events|inspector|constants|module|process|console|cluster)\b/;

/** @returns {object[]} */
const nodeModules = () => builtinModules.filter((name) => !UNWATCHED.test(name) && !name.includes(":")).map((name) => require(name));

/** @returns {object[]} */
function globals() {
  // Some set others when they are first read.
  for (const key of ownKeys(globalThis)) if (key !== "localStorage") Reflect.get(globalThis, key);
  const classes = [Object, Array, String, Number, Function, Promise, RegExp, Date, Map, Set, Error];
  return [globalThis, Math, JSON, console, ...classes, ...classes.map((made) => made.prototype)];
}

/**
 * Returns a function that puts the process back as it is now, and reports whether it could.
 * @param {boolean} withGlobals is for tests that have none of their own. The others' framework marks objects with symbols.
 */
function remember(withGlobals) {
  const [folder, write] = [process.cwd(), process.stdout.write];
  const keysOf = withGlobals ? ownKeys : Object.getOwnPropertyNames;
  const objects = [...(withGlobals ? globals() : []), process.env, ...nodeModules()];
  const before = objects.map((object) => ({ object, was: new Map(keysOf(object).map((key) => [key, getOwnPropertyDescriptor(object, key)])) }));
  return () => {
    let whole = true;
    for (const { object, was } of before) {
      for (const key of keysOf(object)) whole = (was.has(key) || deleteProperty(object, key)) && whole;
      for (const [key, old] of was) {
        const now = getOwnPropertyDescriptor(object, key);
        if (old && (!now || !Object.is(now.value, old.value) || now.get !== old.get)) whole = defineProperty(object, key, old) && whole;
      }
    }
    process.chdir(folder);
    [process.stdout.write, process.exitCode] = [write, undefined];
    return whole;
  };
}

/** Returns a function that reports whether more keeps the process alive than now. */
async function watchHandles() {
  async function count() {
    await nextTurn();
    return process.getActiveResourcesInfo().filter((kind) => !kind.includes("Req")).length;
  }
  const usual = await count();
  return async () => (await count()) > usual;
}

module.exports = { remember, watchHandles };
