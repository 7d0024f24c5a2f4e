// Logs each use of the patterns in one value. Of a match, it logs only the parts that are read.
const { types } = require("node:util");
const { heldBy } = require("./closures.cjs");
const { brief, factsOf, ofLoad } = require("./facts.cjs");
const { append, startRecord } = require("./log.cjs");

const ownMethods = ["exec", "test"];
// A text's method of each of these names calls the pattern's.
const textMethods = /** @type {const} */ (["match", "matchAll", "replace", "search", "split"]);

/**
 * The patterns that are at work or being looked at. What they do then is no further use.
 * @type {Set<RegExp>}
 */
const busy = new Set();
/** @type {RegExp[]} */
const watched = [];

/**
 * Runs something that looks at the patterns without using them.
 * @template T
 * @param {() => T} look
 * @param {RegExp[]} patterns
 */
function quietly(look, patterns = watched) {
  for (const pattern of patterns) busy.add(pattern);
  try {
    return look();
  } finally {
    for (const pattern of patterns) busy.delete(pattern);
  }
}

/** Logs the uses of one pattern, through properties that hide those of its prototype. */
class Uses {
  // Whatever takes a pattern first reads its Symbol.match. If no use follows, that was to copy it.
  #unexplainedReads = 0;
  #isCopied = false;

  /**
   * @param {string} log
   * @param {any} scope
   * @param {string} subject
   */
  constructor(log, scope, subject) {
    this.log = log;
    this.scope = scope;
    this.subject = subject;
  }

  /**
   * @param {string} path
   * @param {any} pattern
   */
  watch(path, pattern) {
    const { source } = pattern;
    append(this.log, { subject: this.subject, pattern: String(pattern) });
    /** @type {(key: PropertyKey, get: () => unknown) => boolean} */
    const hide = (key, get) => Reflect.defineProperty(pattern, key, { get, configurable: true }) || this.#copied();
    hide("source", () => (busy.has(pattern) || this.#copied(), source));
    for (const name of ownMethods) {
      const method = this.#logging(pattern, name, ([text]) => `${path}.${name}(${text})`);
      hide(name, () => method);
    }
    for (const name of textMethods) {
      const method = this.#logging(pattern, Symbol[name], ([text, ...rest]) => `${text}.${name}(${[path, ...rest].join(", ")})`);
      hide(Symbol[name], () => {
        if (name === "match" && !busy.has(pattern) && this.#unexplainedReads++ === 0) {
          void Promise.resolve().then(() => this.#unexplainedReads > 0 && this.#copied());
        }
        return method;
      });
    }
  }

  #copied() {
    if (!this.#isCopied) append(this.log, { subject: this.subject, copied: true });
    return (this.#isCopied = true);
  }

  /**
   * @param {any} pattern
   * @param {PropertyKey} key
   * @param {(shown: string[]) => string} spell
   */
  #logging(pattern, key, spell) {
    const method = pattern[key];
    return (/** @type {unknown[]} */ ...values) => {
      if (busy.has(pattern)) return method.apply(pattern, values);
      if (typeof key === "symbol" && this.#unexplainedReads > 0) this.#unexplainedReads--;
      const call = spell(values.filter((value) => value !== undefined).map((value) => brief(value)));
      const result = quietly(() => method.apply(pattern, values), [pattern]);
      if (key === Symbol.matchAll) return this.#each(call, result);
      const given = key === "exec" || key === Symbol.match ? this.#noteMatch(call, result) : this.#note(call, result);
      // A scanner goes on from there.
      if (pattern.sticky) this.#note(`${call}, lastIndex`, pattern.lastIndex);
      return given;
    };
  }

  /**
   * @param {string} call
   * @param {Iterable<object>} matches
   */
  *#each(call, matches) {
    for (const match of matches) yield this.#noteMatch(`${call}.next().value`, match);
    this.#noteMatch(`${call}.next().value`, undefined);
  }

  /**
   * @param {string} call
   * @param {any} match
   */
  #noteMatch(call, match) {
    this.#note(call, match, match ? "<match>" : undefined);
    return match && new Proxy(match, {
      get: (_, key) => {
        if (typeof key === "symbol" || typeof match[key] === "function") return match[key];
        if (key === "groups" && Array.isArray(match)) return this.#noteMatch(`${call}.groups`, Reflect.get(match, key));
        return this.#note(/^\d/.test(key) ? `${call}[${key}]` : `${call}.${key}`, match[key]);
      },
    });
  }

  /**
   * @param {string} call
   * @param {unknown} result
   * @param {string} [summary] stands for the result
   */
  #note(call, result, summary) {
    const record = startRecord(this.log, this.subject, this.scope);
    if (record) append(this.log, { ...record, call, gave: summary ?? brief(result), facts: summary ? [] : [...factsOf([["result", result]])] });
    return result;
  }
}

/**
 * Takes the value that a statement is about to assign, and gives it back.
 * @param {string} log
 * @param {any} scope
 * @param {string} name
 * @param {unknown} value
 */
function watchPatterns(log, scope, name, value) {
  /** @type {[string, any][]} */
  const met = [];
  quietly(() => {
    factsOf([[name, value]], ofLoad, met);
    heldBy(met, ofLoad);
  });
  for (const [index, [path, pattern]] of met.filter(([, each]) => types.isRegExp(each)).entries()) {
    if (watched.includes(pattern)) continue;
    new Uses(log, scope, String(index + 1)).watch(path, pattern);
    watched.push(pattern);
  }
  return value;
}

module.exports = { quietly, watchPatterns };
