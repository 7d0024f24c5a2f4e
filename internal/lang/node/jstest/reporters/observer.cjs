// Logs what each call of one function returns, throws and changes. watch.go puts the calls of this file into that
// function, and internal/explain compares two such logs.
const { appendFileSync } = require("node:fs");
const { types } = require("node:util");
const { Recorder, hooksFor } = require("./callbacks.cjs");
const { brief, changes, factsOf } = require("./facts.cjs");

const maxCalls = 5000;
const maxCallsInTest = 200;
const maxItems = 100;

/** @type {Map<string, number>} */
const callsInTest = new Map();
let calls = 0;
/**
 * Each call that is under way has a list here, for what it prints.
 * @type {Set<string[]>}
 */
const listeners = new Set();
const heard = new WeakSet();
const printers = ["log", "info", "warn", "error", "debug"];

/** @param {any} target a console */
function listen(target) {
  if (heard.has(target)) return;
  heard.add(target);
  for (const method of printers) {
    const print = target[method];
    if (print?._isMockFunction) continue;
    target[method] = (/** @type {unknown[]} */ ...values) => {
      for (const effects of listeners) effects.push(`console.${method}(${values.map((value) => brief(value, 200)).join(", ")})`);
      return print.apply(target, values);
    };
  }
}

/**
 * jest and vitest know the running test. Otherwise the place in a test file from which the call came stands for it.
 * @param {any} scope the function's global object
 */
function runningTest(scope) {
  const name = (scope[Symbol.for("expect-global")] ?? scope.expect)?.getState?.().currentTestName;
  if (name) return String(name);
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 60;
  const frames = String(new Error().stack).split("\n").filter((frame) => !/node_modules|node:|observer\.cjs/.test(frame));
  Error.stackTraceLimit = limit;
  const places = frames.map((frame) => /((?:[^\s/(]+\/)?[^\s/(]+:\d+):\d+\)?$/.exec(frame)?.[1]);
  return places.findLast((place) => place && /test|spec/i.test(place)) ?? "the tests";
}

/**
 * @param {Record<string, () => unknown>} outer
 * @param {any} scope
 * @returns {[string, unknown][]}
 */
function readOuter(outer, scope) {
  return Object.entries(outer).flatMap(([name, read]) => {
    try {
      const value = read();
      return value === scope || (name in scope && value === scope[name]) ? [] : [/** @type {[string, unknown]} */ ([name, value])];
    } catch {
      return []; // it is not set yet, or is declared further in
    }
  });
}

/**
 * Starts one call. The function then sets result, item or error, and calls leave.
 * @param {string} log
 * @param {string} name
 * @param {any} scope
 * @param {Record<string, unknown>} given its parameters
 * @param {Record<string, () => unknown>} outer what else it names
 */
function enter(log, name, scope, given, outer) {
  const append = (/** @type {object} */ record) => appendFileSync(log, `${JSON.stringify(record)}\n`);
  const test = runningTest(scope);
  const index = (callsInTest.get(test) ?? 0) + 1;
  callsInTest.set(test, index);
  if (++calls > maxCalls || index > maxCallsInTest) {
    if (calls === maxCalls + 1 || index === maxCallsInTest + 1) append({ cut: true });
    return { ...hooksFor(), leave() {} };
  }
  /** @type {[string, unknown][]} */
  const spies = printers.filter((method) => scope.console[method]?._isMockFunction).map((method) => [`console.${method}`, scope.console[method]]);
  const look = () => factsOf([...Object.entries(given), ...spies, ...readOuter(outer, scope)]);
  const before = look();
  const call = `${name}(${Object.values(given).map((value) => brief(value)).join(", ").replace(/(^|, )undefined(, undefined)*$/, "")})`;
  /** @type {string[]} */
  const effects = [];
  /** @type {unknown[]} */
  const items = [];
  const recorder = new Recorder(Object.values(given), effects);
  listen(scope.console);
  listeners.add(effects);

  /** @type {(threw: boolean, outcome: any) => void} */
  const finish = (threw, outcome) => {
    listeners.delete(effects);
    const facts = [...factsOf([[threw ? "error" : "result", outcome]]), ...changes(before, look())];
    const raised = threw ? brief(outcome).replace(/^<|>$/g, "") : "";
    append({ test, index, call, gave: brief(outcome), raised, facts, passed: [...recorder.passed], effects: effects.slice(0, maxItems) });
  };
  return {
    ...hooksFor(recorder),
    /** @type {any} */
    result: undefined,
    /** @param {unknown} value */
    set item(value) {
      if (items.length < maxItems) items.push(value);
    },
    leave() {
      if ("error" in this) finish(true, this.error);
      else if (types.isPromise(this.result)) this.result.then((value) => finish(false, value), (error) => finish(true, error));
      else finish(false, items.length > 0 ? items : this.result);
    },
  };
}

/**
 * Logs the value that a name has at the end of its file.
 * @param {string} log
 * @param {string} name
 * @param {() => unknown} read
 */
function loaded(log, name, read) {
  let facts;
  try {
    const value = read();
    facts = typeof value === "function" ? [[name, "<function>"]] : [...factsOf([[name, value]])];
  } catch {
    facts = [[name, "<not set>"]];
  }
  appendFileSync(log, `${JSON.stringify({ facts })}\n`);
}

module.exports = { enter, loaded };
