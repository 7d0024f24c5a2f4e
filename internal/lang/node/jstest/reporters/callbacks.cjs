// Notes the calls that a watched function makes to the functions and objects that it was given.
// Such a call counts only if a test could listen to it. Any other may well be a step toward the same result.
const { EventEmitter } = require("node:events");
const { types } = require("node:util");
const { brief, factsOf, maxFacts } = require("./facts.cjs");
const { fileOf } = require("./inspection.cjs");

const testFile = /(^|\/)(tests?|specs?|__tests__|__mocks__)\/|(^|[/._-])(tests?|spec)([._-][^/]*)?\.[cm]?[jt]sx?(\?|$)/;
// These methods of a stream or an emitter send data to a place that no fact shows.
const sending = ["write", "end", "send", "emit"];

/** Takes the calls that one call of the function makes. */
class Recorder {
  /** @type {Map<string, string>} */
  passed = new Map();
  /** @type {Map<string, number>} */
  #counts = new Map();

  /**
   * @param {unknown[]} given the function's arguments
   * @param {string[]} effects
   */
  constructor(given, effects) {
    this.given = given;
    this.effects = effects;
  }

  /**
   * @param {any} callee
   * @param {unknown} receiver
   * @param {string} method
   */
  #listensTo(callee, receiver, method) {
    if (typeof callee !== "function") return false;
    if (this.given.includes(callee)) return true;
    if (this.given.includes(receiver) && sending.includes(method) && receiver instanceof EventEmitter) return true;
    if (types.isProxy(callee)) return false;
    return Boolean(callee._isMockFunction || callee.isSinonProxy) || (testFile.test(fileOf(callee)) && !fileOf(callee).includes("node_modules/"));
  }

  /**
   * @param {any} callee
   * @param {any} receiver the object whose method it is
   * @param {string} method
   * @param {any[]} values its arguments
   */
  note(callee, receiver, method, values) {
    const isIndirect = typeof receiver === "function" && (method === "call" || method === "apply");
    const called = isIndirect ? receiver : callee;
    if (!this.#listensTo(called, receiver, method)) return;
    const rest = method === "apply" ? Array.from(values[1] ?? []) : values.slice(1);
    const passed = isIndirect ? rest : values;
    const name = /^[\w$]+$/.test(called.name) ? called.name : "callback";
    const count = (this.#counts.get(name) ?? 0) + 1;
    const call = count === 1 ? name : `${name}#${count}`;
    this.#counts.set(name, count);
    this.effects.push(`${name}(${passed.map((value) => brief(value, 200)).join(", ")})`);
    if (this.passed.size >= maxFacts) return;
    if (isIndirect) this.passed.set(`${call}.this`, brief(values[0]));
    for (const [path, text] of factsOf(passed.map((value, index) => [`${call}.args[${index}]`, value]))) this.passed.set(path, text);
  }
}

/**
 * Returns what the watched function passes its calls through.
 * @param {Recorder} [recorder] there is none for a call that is past the limit
 */
function hooksFor(recorder) {
  return {
    /**
     * Takes the arguments of a call whose callee can be read a second time, and gives them back.
     * @param {() => [unknown, unknown?]} read gives the callee and its receiver
     * @param {string} method
     * @param {unknown[]} values
     */
    pass(read, method, ...values) {
      try {
        const [callee, receiver] = recorder ? read() : [];
        recorder?.note(callee, receiver, method, values);
      } catch {
        // The call itself is about to fail in the same way.
      }
      return values;
    },
    /**
     * Takes any other callee that is no method, and gives one that does the same.
     * @param {any} callee
     */
    through(callee) {
      if (typeof callee !== "function") return callee;
      return (/** @type {unknown[]} */ ...values) => callee(...this.pass(() => [callee], "", ...values));
    },
  };
}

module.exports = { Recorder, hooksFor };
