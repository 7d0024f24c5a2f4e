// Runs a scenario, and says what came of it.
const { performance } = require("node:perf_hooks");
const { clearTimeout, setTimeout } = require("node:timers");
const { setImmediate } = require("node:timers/promises");
const { types } = require("node:util");
const { Script, createContext } = require("node:vm");
const { factsOf } = require("../facts.cjs");
const { Builtins } = require("./builtins.cjs");
const { Clock } = require("./clock.cjs");
const { digestOf } = require("./digest.cjs");
const { effects } = require("./effects.cjs");
const { Writer, programOf } = require("./scenario.cjs");
const { classOf, makerOf, termOf } = require("./terms.cjs");
const { Trace } = require("./trace.cjs");

/** @import {Scenario} from "./scenario.cjs" */
/**
 * A job with a timing gets the facts of its result. One without gets only a digest, and the clock stands still for it.
 * @typedef {{scenario: Scenario, mutant?: string, timing?: "real" | "later"}} Job
 */
/**
 * facts has the source of each value that a test could check, by its expression. thrown is the message of an error.
 * isUsable is false if the call is no sensible one to put in a test, and isListed says that the result was an iterator.
 * className is that of the result. hasEffect says that the call tried to change a file or to start a program.
 * @typedef {{facts: Map<string, string>, digest?: ReturnType<typeof digestOf>, trace: Trace, thrown?: string, className?: string,
 *   isUsable: boolean, isLate?: boolean, isAsync?: boolean, isListed?: boolean, hasEffect?: boolean}} Outcome
 */

const milliseconds = 200;
// To start a script with a time limit takes far longer than most calls, so one script starts calls for so many milliseconds.
const batchTime = 50;
const maxDigested = 600;
const maxItems = 50;
const maxLiteral = 140;
// The engine's own errors say that the arguments make no sense.
const accidents = /is not (a function|a constructor|iterable|defined)|^Cannot (read|set|convert|create|destructure|use|access|assign|mix)|^Invalid (array|string|count|time)|^Maximum call|must be of type|called on|^Reduce of/;
const privateKey = /[{,] _|[[ ]["']_/;
const late = Symbol("late");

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

/** @param {any} value */
const isIterator = (value) => typeof value?.next === "function" && Symbol.iterator in value;

/** Waits for what calls have left running, as one may list a folder and remove its files after it has returned. */
async function leftovers() {
  const end = performance.now() + milliseconds;
  do await setImmediate();
  while (performance.now() < end && process.getActiveResourcesInfo().some((kind) => /^(FSReq|CloseReq|FileHandleCloseReq)/.test(kind)));
}

/** @type {WeakMap<object, [string, PropertyDescriptor][]>} */
const getters = new WeakMap();

/**
 * Returns what the public getters of an instance give.
 * @param {string} name
 * @param {any} value
 * @returns {[string, unknown][]}
 */
function gettersOf(name, value) {
  if (Object(value) !== value || types.isProxy(value) || /^(Object|Array|Function|RegExp|undefined)$/.test(makerOf(value))) return [];
  const prototype = Object.getPrototypeOf(value);
  if (!getters.has(prototype)) getters.set(prototype, Object.entries(Object.getOwnPropertyDescriptors(prototype)).filter(([, { get }]) => get));
  return (getters.get(prototype) ?? []).flatMap(([key, { get }]) => {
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

/**
 * @param {Outcome} outcome
 * @param {any} error
 */
function failed(outcome, error) {
  outcome.isLate = error === late;
  outcome.thrown = typeof error?.message === "string" ? error.message : "";
  outcome.isUsable &&= outcome.thrown !== "" && !accidents.test(outcome.thrown ?? "");
  return outcome;
}

/** @type {(outcome: Outcome) => Outcome} */
const refuse = (outcome) => Object.assign(outcome, { isUsable: false, hasEffect: true });

class Trials {
  /** @type {WeakMap<Scenario, Function>} */
  #compiled = new WeakMap();
  /** The ID of the mutant that is on. */
  #active = "";
  #trace = new Trace();
  /** The time at which the call that is being waited for is late. */
  #expiry = Infinity;
  #clock;
  #caches;
  #builtins;

  /**
   * @param {any} scope the global object of the tests, whose arrays and objects the project's code expects
   * @param {Record<string, unknown>} imports
   * @param {import("./scenario.cjs").Style} style
   * @param {import("./caches.cjs").Caches} caches
   */
  constructor(scope, imports, style, caches) {
    this.scope = scope;
    this.imports = imports;
    this.style = { ...style, typed: false };
    this.#clock = new Clock(scope);
    this.#caches = caches;
    this.#builtins = new Builtins(scope);
    /** @type {(id: string, readers: () => (() => unknown)[]) => boolean} */
    scope.mutboxIsOn = (id, readers) => {
      this.#stopIfLate();
      this.#trace.entered.set(id, readers);
      return id === this.#active;
    };
    /** @type {Record<string, (site: any, value: unknown) => void>} */
    const listener = {
      passed: (site) => this.#trace.passed(site),
      left: (site, value) => this.#trace.left(site, value),
      right: (site, value) => this.#trace.right(site, value),
      reached: (site) => this.#trace.reached(site),
      gave: (site, value) => this.#trace.gave(site, value),
      looped: () => this.#stopIfLate(),
    };
    scope.mutboxTrace = listener;
  }

  /**
   * Returns the outcomes in the order of the jobs. It stops at the deadline, and after a call that is late.
   * @param {Job[]} jobs
   * @param {number} deadline
   */
  async runAll(jobs, deadline = Infinity) {
    const { refusals } = effects;
    effects.areRefused = true;
    try {
      const outcomes = await this.#runInTime(jobs, deadline);
      // Only a job with a timing can become a test. In a batch, the call that is to blame is not known.
      const isJudged = Boolean(jobs[0]?.timing);
      if (isJudged) await leftovers();
      if (isJudged && effects.refusals > refusals) outcomes.forEach(refuse);
      // A test that changes them would spoil the tests after it.
      if (this.#builtins.restore() && isJudged) for (const outcome of outcomes) outcome.isUsable = false;
      return outcomes;
    } finally {
      effects.areRefused = false;
    }
  }

  /**
   * @param {Job[]} jobs
   * @param {number} deadline
   */
  async #runInTime(jobs, deadline) {
    /** @type {Outcome[]} */
    const outcomes = [];
    for (let retried = -1; outcomes.length < jobs.length && performance.now() < deadline && !outcomes.at(-1)?.isLate; ) {
      const before = process.cpuUsage();
      try {
        const pending = inTime(() => this.#runSome(jobs, outcomes));
        if (pending) outcomes.push(await pending);
      } catch (error) {
        if (outcomes.length < jobs.length) outcomes.push(failed({ facts: new Map(), trace: this.#trace, isUsable: false }, error));
      }
      this.#expiry = Infinity;
      // A call that was late without having had the processor gets a second chance, so that a busy machine finds the same tests.
      if (outcomes.at(-1)?.isLate && retried < outcomes.length && process.cpuUsage(before).user < 100 * milliseconds) {
        retried = outcomes.length;
        outcomes.pop();
      }
    }
    return outcomes;
  }

  /** A loop that awaits only settled promises never lets a timer fire, so the sources call this in each round. */
  #stopIfLate() {
    if (this.#expiry < Infinity && performance.now() > this.#expiry) throw late;
  }

  /** @param {PromiseLike<any>} promise */
  #settled(promise) {
    this.#expiry = performance.now() + milliseconds;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(reject, milliseconds, late);
      // The code may have caught what stopped its loop.
      Promise.resolve(promise).finally(() => this.#stopIfLate()).then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  /**
   * Adds outcomes until its time is up, or until a call must be waited for. It then returns the promise of that one.
   * @param {Job[]} jobs
   * @param {Outcome[]} outcomes
   */
  #runSome(jobs, outcomes) {
    const end = performance.now() + batchTime;
    do {
      const { refusals } = effects;
      // The code may have caught the error of a refusal.
      const checked = (/** @type {Outcome} */ outcome) => (effects.refusals > refusals ? refuse(outcome) : outcome);
      const outcome = this.#start(jobs[outcomes.length]);
      if (outcome instanceof Promise) return outcome.then(checked);
      outcomes.push(checked(outcome));
    } while (outcomes.length < jobs.length && performance.now() < end);
    return undefined;
  }

  /** @param {Scenario} scenario */
  #compile(scenario) {
    const { lines, call, variables, needs } = programOf(scenario, this.style, () => true);
    const body = [...lines, `return [{ ${variables} }, () => ${call}]`].join(";\n");
    const make = new this.scope.Function(...needs, `return ${/\bawait /.test(body) ? "async " : ""}() => {${body}}`);
    const prepare = make(...needs.map((name) => this.imports[name]));
    this.#compiled.set(scenario, prepare);
    return prepare;
  }

  /**
   * @param {Job} job
   * @returns {Outcome | Promise<Outcome>}
   */
  #start(job) {
    [this.#active, this.#trace] = [job.mutant ?? "", new Trace()];
    this.#clock.restart(job.timing ?? "still");
    this.#caches.empty();
    /** @type {Outcome} */
    const outcome = { facts: new Map(), trace: this.#trace, isUsable: false };
    const fail = (/** @type {unknown} */ error) => failed(outcome, error);
    /** @type {(prepared: [object, () => any]) => Outcome | Promise<Outcome>} */
    const finish = ([variables, call]) => {
      outcome.isUsable = true;
      const result = call();
      if (!(outcome.isAsync = typeof result?.then === "function")) return this.#describe(job, outcome, result, variables);
      const describe = (/** @type {any} */ value) => this.#describe(job, outcome, value, variables);
      return this.#settled(result).then((value) => (isIterator(value) ? inTime(() => describe(value)) : describe(value))).catch(fail);
    };
    try {
      const prepared = (this.#compiled.get(job.scenario) ?? this.#compile(job.scenario))();
      return Array.isArray(prepared) ? finish(/** @type {any} */ (prepared)) : this.#settled(prepared).then((ready) => inTime(() => finish(ready))).catch(fail);
    } catch (error) {
      return fail(error);
    }
  }

  /**
   * @param {Job} job
   * @param {Outcome} outcome
   * @param {any} result
   * @param {object} variables
   */
  #describe(job, outcome, result, variables) {
    if ((outcome.isListed = isIterator(result))) {
      const items = [];
      for (let item; items.length < maxItems && !(item = result.next()).done; ) items.push(item.value);
      [result, outcome.isUsable] = [items, items.length < maxItems];
    }
    /** @type {[string, unknown][]} */
    const roots = [["result", result], ...Object.entries(variables)];
    outcome.className = classOf(result);
    if (job.timing) outcome.facts = observe(roots, this.style.quote);
    else outcome.digest = digestOf([...roots, ...roots.flatMap(([name, value]) => gettersOf(name, value))].map(([, value]) => value), maxDigested);
    return outcome;
  }
}

module.exports = { Trials };
