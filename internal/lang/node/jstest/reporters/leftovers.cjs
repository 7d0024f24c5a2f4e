"use strict";
// What a run of tests can leave in a process that outlives it: changed built-in objects, and open timers or connections.

const { builtinModules } = require("node:module");
const { isDeepStrictEqual } = require("node:util");
const { runInNewContext } = require("node:vm");
const { isMainThread } = require("node:worker_threads");

// Tests replace timers.
const { setImmediate: nextTurn } = require("node:timers/promises");

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;

/** Modules that are internal, or that warn or act as they load. */
const UNWATCHED = /^_|^(sys|punycode|wasi|domain|repl|trace_events|inspector|constants|module|process|console|cluster)\b/;

/** Some modules lead to these, which change by themselves. */
const UNWATCHED_OBJECTS = [process, globalThis];
/**
 * These warn when they are read.
 * @type {PropertyKey[]}
 */
const UNREAD = ["localStorage", "fips"];
/** This reaches http.globalAgent.options, and the prototypes of the modules' classes. */
const DEPTH = 2;

const [clearMarks, clearMeasures] = [performance.clearMarks.bind(performance), performance.clearMeasures.bind(performance)];

/** @returns {object[]} */
const nodeModules = () => builtinModules.filter((name) => !UNWATCHED.test(name) && !name.includes(":")).map((name) => require(name));

/** The globals of the language, which each context has anew, and those that Node.js adds, which jest lends to each. */
const LANGUAGE = Object.getOwnPropertyNames(runInNewContext("globalThis"));
const LENT = Object.getOwnPropertyNames(globalThis).filter((key) => !LANGUAGE.includes(key));

/**
 * Returns the built-in objects of these names, with their prototypes.
 * @param {string[]} names
 * @param {typeof globalThis} scope
 * @returns {object[]}
 */
function builtIns(names, scope) {
  const values = names.filter((name) => !UNREAD.includes(name)).map((name) => Reflect.get(scope, name));
  return values.flatMap((value) => [value, value?.prototype]).filter((value) => Object(value) === value && !UNWATCHED_OBJECTS.includes(value));
}

/**
 * @param {typeof globalThis} scope
 * @returns {object[]}
 */
function globals(scope) {
  // Some set others when they are first read.
  for (const key of ownKeys(scope)) if (!UNREAD.includes(key)) Reflect.get(scope, key);
  const unnamed = [scope.Int8Array, scope.Int8Array.prototype, Object.getPrototypeOf(new scope.Array().values())].map((object) => Object.getPrototypeOf(object));
  return [scope, ...builtIns(LANGUAGE, scope), ...unnamed, ...withInner([scope.Intl], DEPTH)];
}

/**
 * Reads a member that can be set, even through an accessor, as http.globalAgent is.
 * @param {object} object
 * @param {PropertyKey} key
 */
function settingOf(object, key) {
  const descriptor = getOwnPropertyDescriptor(object, key);
  // The accessors of a prototype are for its instances, and those of RegExp change with each match.
  const isSetting = descriptor?.set && !Object.hasOwn(object, "constructor") && !Object.hasOwn(object, "lastMatch") && !UNREAD.includes(key);
  return isSetting ? Reflect.get(object, key) : descriptor?.value;
}

/**
 * Returns these objects, and those that they hold down to a depth. It leaves out what holds no state, such as a method.
 * @param {object[]} objects
 * @param {number} depth
 * @returns {object[]}
 */
function withInner(objects, depth) {
  if (depth === 0) return objects;
  const inner = objects.flatMap((object) => ownKeys(object).map((key) => settingOf(object, key)));
  const holdsState = (/** @type {any} */ value) =>
    Object(value) === value && !Object.isFrozen(value) && !ArrayBuffer.isView(value) && !UNWATCHED_OBJECTS.includes(value) &&
    (typeof value !== "function" || Object.keys(value).length > 0 || ownKeys(value.prototype ?? {}).length > 1);
  return [...new Set([...objects, ...withInner([...new Set(inner.filter(holdsState))], depth - 1)])];
}

/**
 * Something that a test can change, with the value that it had.
 * One that is fixed can never be put back.
 * @typedef {{hasChanged(): boolean, putBack(): boolean, isFixed?(): boolean}} Piece
 */

/**
 * @param {object} object
 * @param {PropertyKey} key
 * @param {PropertyDescriptor | undefined} old
 * @returns {Piece}
 */
function member(object, key, old) {
  const value = old?.set && settingOf(object, key);
  const hasOtherValue = () => Boolean(old?.set) && !Object.is(settingOf(object, key), value);
  return {
    hasChanged() {
      const now = getOwnPropertyDescriptor(object, key);
      return !old || !now ? old !== now : !Object.is(now.value, old.value) || now.get !== old.get || hasOtherValue();
    },
    isFixed: () => getOwnPropertyDescriptor(object, key)?.configurable === false && old?.configurable !== false,
    putBack: () => (old ? defineProperty(object, key, old) && (!hasOtherValue() || Reflect.set(object, key, value)) : deleteProperty(object, key)),
  };
}

/**
 * The settings that Node.js keeps out of sight, behind a pair of functions such as dns.getServers and dns.setServers.
 * @param {any} owner
 * @returns {Piece[]}
 */
function hiddenSettings(owner) {
  const pairs = Object.keys(owner).filter((key) => /^get(Default(?!CACertificates)|Servers$)/.test(key)).map((key) => [owner[key], owner[`s${key.slice(1)}`]]);
  return pairs.filter(([get, set]) => get.length === 0 && set?.length === 1).map(([get, set]) => {
    const old = get();
    return { hasChanged: () => !isDeepStrictEqual(get(), old), putBack: () => (set(old), true) };
  });
}

/**
 * Returns a function that finds the members that differ from now.
 * @param {object[]} objects
 * @param {(object: object) => PropertyKey[]} keysOf
 * @param {RegExp} [ignored] matches the names of those that do not count
 * @returns {() => Piece[]}
 */
function watchMembers(objects, keysOf, ignored) {
  const counts = (/** @type {PropertyKey} */ key) => !ignored?.test(String(key));
  const before = [...new Set(objects)].map((object) => ({ object, had: new Set(keysOf(object)) }));
  const pieces = before.flatMap(({ object, had }) => [...had].filter(counts).map((key) => member(object, key, getOwnPropertyDescriptor(object, key))));
  return () => {
    const added = before.flatMap(({ object, had }) => keysOf(object).filter((key) => !had.has(key) && counts(key)).map((key) => member(object, key, undefined)));
    return [...added, ...pieces.filter((piece) => piece.hasChanged())];
  };
}

/** Reports whether it could put them all back. */
const putAllBack = (/** @type {{putBack(): boolean}[]} */ pieces) => pieces.filter((piece) => !piece.putBack()).length === 0;

/**
 * Returns a function that puts another context's globals back to how they are now, and reports whether it could.
 * @param {typeof globalThis} scope
 * @param {object[]} more further objects to put back
 * @param {RegExp} ignored
 */
function rememberContext(scope, more, ignored) {
  const changes = watchMembers([...globals(scope), ...more], ownKeys, ignored);
  return () => putAllBack(changes());
}

/**
 * Notes how the process is now.
 * @param {boolean} withGlobals is for tests that have none of their own. The others' framework marks objects with symbols.
 * @param {RegExp} [ignored]
 */
function remember(withGlobals, ignored) {
  const [folder, write, mask, variables] = [process.cwd(), process.stdout.write, process.umask(), process.env];
  const modules = nodeModules();
  const objects = [...(withGlobals ? globals(globalThis) : []), ...builtIns(LENT, globalThis), process.env, ...withInner(modules, DEPTH)];
  const changedMembers = watchMembers(objects, withGlobals ? ownKeys : Object.getOwnPropertyNames, ignored);
  const settings = modules.flatMap(hiddenSettings);

  /** Returns all that differs by now. */
  const changes = () => [...changedMembers(), ...settings.filter((piece) => piece.hasChanged())];

  /** Puts the process back, and reports whether it could. */
  function putBack() {
    const whole = putAllBack(changes());
    if (isMainThread) {
      process.chdir(folder);
      process.umask(mask);
    }
    clearMarks();
    clearMeasures();
    [process.stdout.write, process.exitCode, process.env] = [write, undefined, variables];
    return whole;
  }

  return { changes, putBack };
}

/**
 * Returns a function that reports whether more keeps the process alive than now.
 * @param {RegExp} ignored matches the kinds that do not count
 */
async function watchHandles(ignored = /Req/) {
  async function count() {
    await nextTurn();
    return process.getActiveResourcesInfo().filter((kind) => !ignored.test(kind)).length;
  }
  const usual = await count();
  return async () => (await count()) > usual;
}

module.exports = { putAllBack, remember, rememberContext, watchHandles };
