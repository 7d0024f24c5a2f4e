// Logs the calls that one test file makes of the project's code. suggest/recording.go rewrites each call in that file
// from a.b(c) to gave(site, on(site, a).b(...given(site, {method: "b"}, c))).
// An assignment to a property, and the reading of one on which a call is made, are logged in the same way.
const { appendFileSync } = require("node:fs");
const { types } = require("node:util");
const { familyOf, identifier } = require("./scenario.cjs");
const { classOf, code, makerOf, standInFor, termOf } = require("./terms.cjs");

/** @import {Step, Term} from "./scenario.cjs" */
/** @typedef {Pick<Step, "method" | "access" | "isNew">} How */

const maxCallsAtSite = 150;
const maxSteps = 6;
const maxFunctionText = 120;
const { stringify } = JSON;

/** @type {(value: unknown) => value is object} */
const isObject = (value) => Object(value) === value;

/**
 * Reports whether a term gives a new object each time, as far as its form shows.
 * @type {(term: Term) => boolean}
 */
const isFresh = (term) => term.kind === "made" && (!term.step.access || isFresh(term.subject));

/**
 * Returns the source of a short function that names nothing but its parameters, and so means the same anywhere.
 * @param {Function} callback
 */
function portableSource(callback) {
  const text = Function.prototype.toString.call(callback).replace(/\s+/g, " ");
  const [, parameters, body] = /^(?:async )?(?:function ?[\w$]* ?)?(\([\w$, .]*\)|[\w$]+(?= ?=>))(.*)$/.exec(text) ?? [];
  if (!body || text.length > maxFunctionText || text.includes("//") || /^ ?(=>)? ?\{ ?\}$/.test(body)) return undefined;
  const own = ["return", "this", "true", "false", "null", "undefined", "typeof", "void", ...(parameters.match(/[\w$]+/g) ?? [])];
  const names = body.replace(/"[^"]*"|'[^']*'/g, "").match(/(?<![.\w$])[A-Za-z_$][\w$]*/g) ?? [];
  return names.every((name) => own.includes(name)) ? text : undefined;
}

class Recorder {
  /**
   * How a test can get each object and function, with the steps that were taken on it since it was made.
   * @type {WeakMap<object, {term: Term, steps: Step[]}>}
   */
  #origins = new WeakMap();
  /** @type {WeakMap<object, Term>} */
  #spies = new WeakMap();
  #spyCount = 0;
  /** @type {Map<number, {subject?: unknown, key?: string, made?: Term & {kind: "made"}, calls: number}>} */
  #sites = new Map();
  #log;
  #imports;
  #properties;

  /**
   * @param {string} log
   * @param {Record<string, () => unknown>} imports what the file has from the project, by the names that a new test uses
   * @param {string[]} properties those that the project's code names
   */
  constructor(log, imports, properties) {
    this.#properties = properties;
    this.#log = log;
    this.#imports = new Map(Object.entries(imports));
  }

  /**
   * @param {number} site
   * @param {unknown} subject
   */
  on(site, subject) {
    this.#sites.set(site, { subject, calls: (this.#sites.get(site)?.calls ?? 0) + 1 });
    return subject;
  }

  /**
   * Takes the name of the method in a call such as a[name]().
   * @param {number} site
   * @param {unknown} key
   */
  named(site, key) {
    Object.assign(this.#sites.get(site) ?? {}, { key: typeof key === "string" ? key : undefined });
    return key;
  }

  /**
   * @param {number} site
   * @param {string} method
   * @param {unknown} value
   */
  read(site, method, value) {
    if (isObject(value) && !this.#origins.has(value)) this.given(site, { method, access: "read" });
    this.#remember(value, this.#sites.get(site)?.made);
    return value;
  }

  /**
   * @param {number} site
   * @param {How} how
   * @param {unknown[]} values
   */
  given(site, how, ...values) {
    const state = this.#sites.get(site);
    if (state && "key" in state) how = { method: state.key };
    // A symbol cannot be written out as the name of a method.
    if (!state || state.calls > maxCallsAtSite || ("key" in state && !state.key)) return values;
    try {
      if (isObject(state.subject)) state.made = this.#record(state.subject, how, values);
    } catch {
      // A value that cannot be looked at must not fail the test.
    }
    return values;
  }

  /**
   * @param {number} site
   * @param {unknown} result
   */
  gave(site, result) {
    const made = this.#sites.get(site)?.made;
    if (made && types.isPromise(result)) {
      made.step.isAwaited = true;
      result.then((value) => this.#remember(value, made), () => {});
    } else if (made) {
      this.#remember(result, made);
    }
    return result;
  }

  /**
   * @param {object} subject
   * @param {How} how
   * @param {unknown[]} values
   * @returns {(Term & {kind: "made"}) | undefined}
   */
  #record(subject, how, values) {
    this.#readImports();
    const origin = this.#origins.get(subject);
    // A method of an array that the project has returned is none of the project's code.
    if (!origin || /^(Array|Map|Set|Promise)$/.test(makerOf(subject))) return undefined;
    const args = values.map((value) => this.#termOfArgument(value));
    if (!args.every((arg) => arg !== undefined)) return undefined;
    // To set a property of an import would last beyond the test.
    if (how.access === "set" && !isFresh(origin.term)) return undefined;
    const scenario = { subject: origin.term, className: classOf(subject) };
    const step = { ...how, args, callee: `${familyOf(scenario)}.${how.method ?? ""}` };
    if (how.access !== "read") {
      appendFileSync(this.#log, `${stringify({ ...scenario, steps: [...origin.steps, step] })}\n`);
      if (origin.term.kind === "made" && origin.steps.length < maxSteps) origin.steps.push(step);
    }
    return { kind: "made", subject: origin.term, step };
  }

  /**
   * A near value will do, since a new test pins what the code does with the value that is written.
   * @param {unknown} value
   */
  #termOfArgument(value) {
    const known = (/** @type {object} */ part) => this.#termOfObject(part);
    const exact = termOf(value, known);
    const near = exact ?? termOf(value, known, true);
    if (exact || !isObject(value) || types.isProxy(value) || Array.isArray(value) || (near && !(classOf(value) && near.kind === "object"))) return near;
    const standIn = standInFor(value, this.#properties, known);
    return near?.kind === "object" ? { ...near, fields: [...new Map([...near.fields, ...standIn.fields])] } : standIn;
  }

  /** @param {object} value */
  #termOfObject(value) {
    const origin = this.#origins.get(value)?.term;
    if (typeof value !== "function") return origin?.kind === "code" || !termOf(value) ? origin : undefined;
    const source = portableSource(value);
    if (origin || source) return origin ?? code(source ?? "");
    if (!this.#spies.has(value)) this.#spies.set(value, { kind: "spy", id: this.#spyCount++ });
    return this.#spies.get(value);
  }

  /**
   * @param {unknown} value
   * @param {Term | undefined} term
   */
  #remember(value, term) {
    if (term && isObject(value) && !this.#origins.has(value)) this.#origins.set(value, { term, steps: [] });
  }

  /** Reads each import once it is set. A member has a term too, for a test that takes it out before it calls it. */
  #readImports() {
    for (const [name, read] of this.#imports) {
      try {
        const value = /** @type {any} */ (read());
        if (value === undefined) continue;
        this.#imports.delete(name);
        if (isObject(value)) this.#origins.set(value, { term: { kind: "code", text: name, needs: name }, steps: [] });
        for (const key of isObject(value) ? Object.keys(value).filter((each) => identifier.test(each)) : []) {
          this.#remember(Reflect.get(value, key), { kind: "code", text: `${name}.${key}`, needs: name });
        }
      } catch {
        // It is required further down.
      }
    }
  }
}

module.exports = { Recorder };
