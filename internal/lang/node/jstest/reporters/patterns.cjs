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

/** @typedef {{add: (path: string, part: unknown) => void}} Use It takes the parts of a match that are read. */

/**
 * Returns a match that reports each part that is read.
 * @param {any} match
 * @param {string} path
 * @param {Use} use
 * @returns {any}
 */
function reporting(match, path, use) {
  return match && new Proxy(match, {
    get(_, key) {
      if (typeof key === "symbol" || typeof match[key] === "function") return match[key];
      if (key === "groups" && Array.isArray(match)) return reporting(Reflect.get(match, key), `${path}.groups`, use);
      use.add(/^\d/.test(key) ? `${path}[${key}]` : `${path}.${key}`, match[key]);
      return match[key];
    },
  });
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
      const isMatch = key === "exec" || key === Symbol.match;
      const use = this.#note(call, result, isMatch);
      // A scanner goes on from there.
      if (pattern.sticky) use.add("lastIndex", pattern.lastIndex);
      return isMatch ? reporting(result, "result", use) : result;
    };
  }

  /**
   * @param {string} call
   * @param {Iterable<object>} matches
   */
  *#each(call, matches) {
    for (const match of matches) yield reporting(match, "result", this.#note(`${call}.next().value`, match, true));
    this.#note(`${call}.next().value`, undefined, true);
  }

  /**
   * Starts the record of one use. It is logged once the running code has had its turn to read the parts of a match.
   * @param {string} call
   * @param {unknown} result
   * @param {boolean} isMatch
   * @returns {Use}
   */
  #note(call, result, isMatch) {
    const record = startRecord(this.log, this.subject, this.scope);
    const facts = isMatch && result ? new Map() : factsOf([["result", result]]);
    const gave = isMatch && result ? "<match>" : brief(result);
    let isLogged = false;
    void Promise.resolve().then(() => {
      isLogged = true;
      if (record) append(this.log, { ...record, call, gave, facts: [...facts] });
    });
    return {
      add: (path, part) => {
        if (isLogged) this.#note(call + path.replace(/^result/, ""), part, false);
        else for (const [name, text] of factsOf([[path, part]])) facts.set(name, text);
      },
    };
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
