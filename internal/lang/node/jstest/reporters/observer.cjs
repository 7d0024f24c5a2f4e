// Logs what each call of one function, and of the closures that it makes, returns, throws and changes. watch.go puts
// the calls of this file into those functions, and internal/explain compares two such logs.
const { types } = require("node:util");
const { Recorder, hooksFor } = require("./callbacks.cjs");
const { heldBy } = require("./closures.cjs");
const { brief, changes, factsOf, ofCall, ofLoad } = require("./facts.cjs");
const { append, startRecord } = require("./log.cjs");
const { quietly, watchPatterns } = require("./patterns.cjs");

const maxItems = 100;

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
 * One call of the watched function, and the calls of the closures that it makes. hooks are those of the one that is under way,
 * and hasSteps says that a closure was called meanwhile.
 * @typedef {{log: string, scope: any, hooks?: ReturnType<typeof hooksFor>, hasSteps?: boolean}} Family
 */

/**
 * Starts one call. The function then sets result, item or error, and calls leave.
 * @param {string} log
 * @param {any} scope
 * @param {string} name
 * @param {Record<string, unknown>} given its parameters
 * @param {Record<string, () => unknown>} outer what else it names
 */
function enter(log, scope, name, given, outer) {
  /** @type {Family} */
  const family = { log, scope };
  /** @type {(...call: [string, typeof given, typeof outer]) => object} */
  const enterClosure = (...call) => {
    if (!family.hooks) return observe(family, "closure", ...call);
    // A closure that the function or another of its closures calls is only a step toward their result.
    family.hasSteps = true;
    return { ...family.hooks, leave() {} };
  };
  return Object.assign(observe(family, "", name, given, outer), { enterClosure });
}

/**
 * @param {Family} family
 * @param {string} subject
 * @param {string} name
 * @param {Record<string, unknown>} given
 * @param {Record<string, () => unknown>} outer
 */
function observe(family, subject, name, given, outer) {
  const { log, scope } = family;
  const record = startRecord(log, subject, scope);
  if (!record) {
    family.hooks = hooksFor();
    return { ...family.hooks, leave: () => delete family.hooks };
  }
  /** @type {[string, unknown][]} */
  const spies = printers.filter((method) => scope.console[method]?._isMockFunction).map((method) => [`console.${method}`, scope.console[method]]);
  const look = (/** @type {[string, any][]} */ met = []) => factsOf([...Object.entries(given), ...spies, ...readOuter(outer, scope)], ofCall, met);
  /** @type {[string, any][]} */
  const metBefore = [];
  const before = look(metBefore);
  const heldBefore = heldBy(metBefore).held;
  const call = `${name}(${Object.values(given).map((value) => brief(value)).join(", ").replace(/(^|, )undefined(, undefined)*$/, "")})`;
  /** @type {string[]} */
  const effects = [];
  /** @type {unknown[]} */
  const items = [];
  const recorder = new Recorder(Object.values(given), effects);
  listen(scope.console);
  listeners.add(effects);
  family.hooks = hooksFor(recorder);
  let hasWaited = (family.hasSteps = false);
  void Promise.resolve().then(() => (hasWaited = true));

  /** @type {(threw: boolean, outcome: any) => void} */
  const finish = (threw, outcome) => {
    listeners.delete(effects);
    delete family.hooks;
    // While it waited, what passed for a step may have been a call of the test's own.
    if (hasWaited && family.hasSteps) append(log, { subject: "closure", cut: true });
    /** @type {[string, any][]} */
    const met = [];
    const facts = [...factsOf([[threw ? "error" : "result", outcome]], ofCall, met), ...changes(before, look(met))];
    const raised = threw ? brief(outcome).replace(/^<|>$/g, "") : "";
    const { held: heldAfter, heldByOwn } = heldBy(met);
    // Only changes count, since a mutant may name fewer closures than the original, or more.
    const held = heldBefore && heldAfter && changes(new Map(heldBefore), new Map(heldAfter));
    append(log, { ...record, held, heldByOwn, call, gave: brief(outcome), raised, facts, passed: [...recorder.passed], effects: effects.slice(0, maxItems) });
  };
  return {
    ...family.hooks,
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

/** @type {(() => unknown) | undefined} */
let reader;

/**
 * Takes a way to read the name that is watched, from where that is in scope.
 * @param {() => unknown} [read]
 */
function keepReader(read) {
  reader = read;
}

/**
 * Stands in for a reader where no name holds the value.
 * @template T
 * @param {T} value
 */
function keepValue(value) {
  keepReader(() => value);
  return value;
}

/**
 * Logs the value that the name has at the end of its file. The text of a pattern is left out, since its uses stand for it.
 * @param {string} log
 * @param {string} name
 */
function loaded(log, name) {
  if (!reader) return;
  let value;
  try {
    value = reader();
  } catch {
    append(log, { facts: [[name, "<not set>"]] });
    return;
  }
  /** @type {[string, any][]} */
  const met = [];
  const facts = quietly(() => [...factsOf([[name, value]], ofLoad, met), ...(heldBy(met, ofLoad).held ?? [])]);
  if (typeof value === "function") facts[0] = [name, "<function>"];
  append(log, { facts: facts.filter(([path]) => !path.startsWith("String(")) });
}

module.exports = { enter, keepReader, keepValue, loaded, watchPatterns };
