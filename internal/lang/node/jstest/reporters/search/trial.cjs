// Runs a scenario, and says what came of it.
const { clearTimeout, setTimeout } = require("node:timers");
const { types } = require("node:util");
const { Script, createContext } = require("node:vm");
const { factsOf } = require("../facts.cjs");
const { Writer, programOf } = require("./scenario.cjs");
const { makerOf, termOf } = require("./terms.cjs");

/**
 * facts has the source of each value that a test could check, by its expression. thrown is the message of an error.
 * isUsable is false if the call is no sensible one to put in a test, and isListed says that the result was an iterator.
 * @typedef {{facts: Map<string, string>, thrown?: string, isUsable: boolean, isLate?: boolean, isAsync?: boolean, isListed?: boolean}} Outcome
 */

const milliseconds = 200;
const maxItems = 50;
const maxLiteral = 140;
// The engine's own errors say that the arguments make no sense.
const accidents = /is not (a function|a constructor|iterable|defined)|^Cannot (read|set|convert|create|destructure|use|access|assign|mix)|^Invalid (array|string|count|time)|^Maximum call|must be of type|called on|^Reduce of/;
const privateKey = /[{,] _|[[ ]["']_/;
const late = Symbol("late");
// Each part of a date differs after so many milliseconds.
const longAfter = 34_567_891_234;
// On a busy machine, so many milliseconds may pass between two readings of the clock.
const longPause = 250;

const guard = { script: new Script("work()"), context: createContext({}) };

/**
 * Only a script can be stopped in an endless loop, but that stops all that it has called.
 * @param {() => any} work
 */
function inTime(work) {
  guard.context.work = work;
  try {
    return guard.script.runInContext(guard.context, { timeout: milliseconds, displayErrors: false });
  } catch (error) {
    throw /** @type {any} */ (error)?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? late : error;
  }
}

/** @param {PromiseLike<any>} promise */
function settled(promise) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, milliseconds, late);
    Promise.resolve(promise).then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * Returns what the public getters of an instance give.
 * @param {string} name
 * @param {any} value
 * @returns {[string, unknown][]}
 */
function gettersOf(name, value) {
  if (Object(value) !== value || types.isProxy(value) || /^(Object|Array|Function|RegExp|undefined)$/.test(makerOf(value))) return [];
  return Object.entries(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(value))).flatMap(([key, { get }]) => {
    try {
      return get && /^[a-z]\w*$/i.test(key) ? [[`${name}.${key}`, get.call(value)]] : [];
    } catch {
      return [];
    }
  });
}

/**
 * @param {[string, any][]} roots
 * @param {string} quote
 */
function observe(roots, quote) {
  const facts = factsOf([...roots, ...roots.flatMap(([name, value]) => gettersOf(name, value))]);
  for (const [name, value] of roots) {
    if (typeof value !== "object" || value === null) continue;
    // A small value is checked whole. Of another, the keys show that a mutant has added one.
    for (const [path, part] of [[name, value], [`Object.keys(${name})`, Array.isArray(value) ? undefined : Object.keys(value)]]) {
      const term = part && termOf(part);
      const text = term && new Writer(quote).term(term);
      if (!text || text.length > maxLiteral || privateKey.test(text)) continue;
      facts.set(path, text);
      break;
    }
  }
  return facts;
}

class Trials {
  /** @type {WeakMap<object, {prepare: Function, isPrepared: boolean}>} */
  #compiled = new WeakMap();

  /**
   * @param {any} scope the global object of the tests, whose arrays and objects the project's code expects
   * @param {Record<string, unknown>} imports
   * @param {import("./scenario.cjs").Style} style
   */
  constructor(scope, imports, style) {
    this.scope = scope;
    this.imports = imports;
    this.style = { ...style, typed: false };
  }

  /** @param {import("./scenario.cjs").Scenario} scenario */
  #compile(scenario) {
    const { lines, call, variables, needs } = programOf(scenario, this.style, () => true);
    const body = [...lines, `return [{ ${variables} }, () => ${call}]`].join(";\n");
    const prepare = new this.scope.Function(...needs, `return ${/\bawait /.test(body) ? "async " : ""}() => {${body}}`);
    const compiled = { prepare: prepare(...needs.map((name) => this.imports[name])), isPrepared: !/\w\(/.test(lines.join()) };
    this.#compiled.set(scenario, compiled);
    return compiled;
  }

  /**
   * A call that was late without having had the processor gets a second chance, so that a busy machine finds the same tests.
   * @param {import("./scenario.cjs").Scenario} scenario
   */
  async run(scenario) {
    const before = process.cpuUsage();
    const outcome = await this.#runOnce(scenario);
    return outcome.isLate && process.cpuUsage(before).user < 100 * milliseconds ? this.#runOnce(scenario) : outcome;
  }

  /**
   * Runs it as if on another day and on a busy machine, which shows what a test must not pin.
   * @param {import("./scenario.cjs").Scenario} scenario
   */
  async runLater(scenario) {
    const real = this.scope.Date;
    let ahead = longAfter;
    const now = () => real.now() + (ahead += longPause);
    this.scope.Date = new Proxy(real, {
      construct: (target, args, maker) => Reflect.construct(target, args.length > 0 ? args : [now()], maker),
      get: (target, key) => (key === "now" ? now : target[key]),
    });
    return this.run(scenario).finally(() => (this.scope.Date = real));
  }

  /**
   * @param {import("./scenario.cjs").Scenario} scenario
   * @returns {Promise<Outcome>}
   */
  async #runOnce(scenario) {
    /** @type {Outcome} */
    const outcome = { facts: new Map(), isUsable: false };
    try {
      const { prepare, isPrepared } = this.#compiled.get(scenario) ?? this.#compile(scenario);
      const prepared = isPrepared ? prepare() : inTime(() => prepare());
      const [variables, call] = Array.isArray(prepared) ? prepared : await settled(prepared);
      outcome.isUsable = true;
      let result = inTime(call);
      if ((outcome.isAsync = typeof result?.then === "function")) result = await settled(result);
      if ((outcome.isListed = typeof result?.next === "function" && Symbol.iterator in result)) {
        const items = [];
        for (let item; items.length < maxItems && !(item = inTime(() => result.next())).done; ) items.push(item.value);
        [result, outcome.isUsable] = [items, items.length < maxItems];
      }
      outcome.facts = observe([["result", result], ...Object.entries(variables)], this.style.quote);
    } catch (error) {
      const message = /** @type {any} */ (error)?.message;
      outcome.isLate = error === late;
      outcome.thrown = typeof message === "string" ? message : "";
      outcome.isUsable &&= outcome.thrown !== "" && !accidents.test(outcome.thrown);
    }
    return outcome;
  }
}

module.exports = { Trials };
