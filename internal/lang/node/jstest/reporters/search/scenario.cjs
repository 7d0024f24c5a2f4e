// Calls of the project's code, in a form that can be logged, varied, run again and written into a test.

/**
 * A term is an expression. One of the kind "code" is never varied, and may need an import. A spy is a function that
 * notes its calls, a stub one that returns a value, and a term of the kind "made" is the result of a call.
 * An object's wants are the keys that the code has looked for in it in vain. One with a watch number reports those.
 * @typedef {{kind: "code", text: string, needs?: string}
 *   | {kind: "value", value: string | number | boolean | null}
 *   | {kind: "list", items: Term[], maker?: string}
 *   | {kind: "object", fields: [string, Term][], isInherited?: boolean, wants?: string[], watch?: number}
 *   | {kind: "spy", id: number}
 *   | {kind: "stub", result: Term}
 *   | {kind: "made", subject: Term, step: Step}} Term
 */
/**
 * With no method, a step calls the subject itself. With an access, it reads or sets the property that method names, and calls nothing.
 * callee is the same for all calls of one function. callsBack says that the result goes to a callback, which follows the arguments.
 * @typedef {{method?: string, callee?: string, access?: "read" | "set", isNew?: boolean, isAwaited?: boolean, callsBack?: boolean, args: Term[]}} Step
 */
/** @typedef {{subject: Term, steps: Step[], className?: string}} Scenario What its last step gives is the result. className is that of the subject. */
/**
 * How the project writes its tests. suggest/style.go finds that out.
 * @typedef {{test: string, assertions: string, quote: string, semicolon: string, indent: string, typed: boolean}} Style
 */

const identifier = /^[A-Za-z_$][\w$]*$/;
const keywords = /^(case|class|default|enum|export|function|import|interface|new|package|switch|try|var|with)$/;

/**
 * Spells a string with no character that an editor would hide.
 * @param {string} text
 * @param {string} quote
 */
function quoted(text, quote) {
  const escape = (/** @type {string} */ character) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  const json = JSON.stringify(text).replace(/(?! )[\p{C}\p{Z}]/gu, escape);
  if (quote === '"' ? !text.includes('"') || text.includes("'") : text.includes("'")) return json;
  return `'${json.slice(1, -1).replace(/\\./g, (pair) => (pair === '\\"' ? '"' : pair))}'`;
}

/**
 * @param {string} name
 * @param {number} index
 */
const numbered = (name, index) => (index === 0 ? name : `${name}${index + 1}`);

/** A Writer turns terms into source, and notes which imports and spies that needs. */
class Writer {
  /** @type {Set<string>} */
  needs = new Set();
  /** @type {number[]} */
  spies = [];

  /** @param {string} quote */
  constructor(quote = '"') {
    this.quote = quote;
  }

  /**
   * @param {Term} term
   * @returns {string}
   */
  term(term) {
    switch (term.kind) {
      case "code":
        if (term.needs) this.needs.add(term.needs);
        return term.text;
      case "value":
        return typeof term.value === "string" ? quoted(term.value, this.quote) : String(term.value);
      case "list": {
        const list = `[${term.items.map((item) => this.term(item)).join(", ")}]`;
        return term.maker ? `new ${term.maker}(${term.items.length > 0 ? list : ""})` : list;
      }
      case "object": {
        const object = term.fields.length > 0 ? `{ ${term.fields.map(([key, value]) => `${this.#key(key)}: ${this.term(value)}`).join(", ")} }` : "{}";
        if (term.watch !== undefined) this.needs.add("mutboxWatch");
        if (term.watch !== undefined) return `mutboxWatch(${term.watch}, ${object})`;
        return term.isInherited ? `Object.create(${object})` : object;
      }
      case "spy":
        if (!this.spies.includes(term.id)) this.spies.push(term.id);
        return numbered("callback", this.spies.indexOf(term.id));
      case "stub":
        return term.result.kind === "object" ? `() => (${this.term(term.result)})` : `() => ${this.term(term.result)}`;
      case "made":
        return (term.step.isAwaited ? "await " : "") + this.call(this.operand(term.subject, term.step), term.step);
    }
  }

  /**
   * Writes a term so that a step can follow it.
   * @param {Term} term
   * @param {Step} step
   */
  operand(term, step) {
    return term.kind === "made" && (term.step.isAwaited || step.isNew) ? `(${this.term(term)})` : this.term(term);
  }

  /**
   * @param {string} subject
   * @param {Step} step
   * @param {string[]} args
   */
  call(subject, step, args = step.args.map((arg) => this.term(arg))) {
    const callee = subject + (step.method === undefined ? "" : identifier.test(step.method) ? `.${step.method}` : `[${quoted(step.method, this.quote)}]`);
    if (step.access) return step.access === "read" ? callee : `${callee} = ${args[0]}`;
    if (step.callsBack) return `new Promise((resolve) => ${callee}(${[...args, "(...args) => resolve(args)"].join(", ")}))`;
    return `${step.isNew ? "new " : ""}${callee}(${args.join(", ")})`;
  }

  /** @param {string} key */
  #key(key) {
    // Any other spelling of this key would set the prototype.
    if (key === "__proto__") return `[${quoted(key, this.quote)}]`;
    return identifier.test(key) ? key : quoted(key, this.quote);
  }
}

/**
 * Returns a name such as "cart" for what new Cart() or createCart() gives.
 * @param {Term & {kind: "made"}} made
 */
function nameOf({ subject, step }) {
  const callee = new Writer().term(subject);
  const maker = step.method ?? callee.slice(callee.lastIndexOf(".") + 1);
  const name = maker.replace(/^(create|make|build|new)(?=[A-Z])|^\$/, "").replace(/^[A-Z]+(?![a-z])|^[A-Z]/, (start) => start.toLowerCase());
  if (name !== maker && name !== callee && identifier.test(name) && !keywords.test(name)) return name;
  // Many tests import what they test under that name.
  return /^subject\b/.test(callee) ? "instance" : "subject";
}

/**
 * Writes a scenario as statements that prepare its last step, and an expression for that step.
 * @param {Scenario} scenario
 * @param {Style} style
 * @param {(name: string) => boolean} isWanted says which of the things that the step could change get a variable
 */
function programOf({ subject, steps }, style, isWanted) {
  const writer = new Writer(style.quote);
  const last = steps[steps.length - 1];
  /** @type {string[]} */
  const lines = [];
  /** @type {string[]} */
  const variables = [];
  /** @type {(name: string, term: Term) => string} */
  const declare = (name, term) => {
    lines.push(`const ${name} = ${writer.term(term)}`);
    variables.push(name);
    return name;
  };
  const isKept = subject.kind === "made" && (steps.length > 1 || last.isNew || subject.step.isAwaited || isWanted(nameOf(subject)));
  const target = isKept ? declare(nameOf(subject), subject) : writer.term(subject);
  for (const step of steps.slice(0, -1)) lines.push((step.isAwaited ? "await " : "") + writer.call(target, step));
  let inputs = 0;
  const args = last.args.map((arg) => {
    const name = ["list", "object", "made"].includes(arg.kind) ? numbered("input", inputs++) : "";
    return name && isWanted(name) ? declare(name, arg) : writer.term(arg);
  });
  const spies = writer.spies.flatMap((_, index) => {
    const [calls, type] = [numbered("calls", index), style.typed ? ": unknown[]" : ""];
    variables.push(calls);
    return [`const ${calls}${type} = []`, `const ${numbered("callback", index)} = (...args${type}) => void ${calls}.push(args)`];
  });
  return { lines: [...spies, ...lines], call: writer.call(target, last, args), variables, needs: [...writer.needs] };
}

/**
 * Returns every term of a scenario, with a function that puts another in its place, or removes it if given none.
 * The key of a term is that of the nearest field around it.
 * @param {Scenario} scenario
 */
function placesIn({ subject, steps }) {
  /** @type {{term: Term, key?: string, isField?: boolean, put: (other?: Term) => void}[]} */
  const places = [];
  /** @type {(terms: Term[], key?: string) => void} */
  const among = (terms, key) => terms.forEach((term, index) => {
    places.push({ term, key, put: (other) => void terms.splice(index, 1, ...(other ? [other] : [])) });
    inside(term, key);
  });
  /** @type {(term: Term, key?: string) => void} */
  const inside = (term, key) => {
    if (term.kind === "list") {
      among(term.items, key);
    } else if (term.kind === "made") {
      inside(term.subject);
      among(term.step.args);
    } else if (term.kind === "stub") {
      places.push({ term: term.result, key, put: (other) => void (term.result = other ?? { kind: "code", text: "{}" }) });
      inside(term.result, key);
    } else if (term.kind === "object") {
      term.fields.forEach((field, index) => {
        places.push({ term: field[1], key: field[0], isField: true, put: (other) => void (other ? (field[1] = other) : term.fields.splice(index, 1)) });
        inside(field[1], field[0]);
      });
    }
  };
  inside(subject);
  for (const step of steps) among(step.args);
  return places;
}

/**
 * Returns the calls that make the subject of a scenario, and then its steps.
 * @param {Scenario} scenario
 * @returns {Step[]}
 */
const callsIn = ({ subject, steps }) => (subject.kind === "made" ? callsIn({ subject: subject.subject, steps: [subject.step, ...steps] }) : steps);

/**
 * It is the same for subjects that one function has made.
 * @param {Term} subject
 * @returns {string}
 */
const makingOf = (subject) => (subject.kind === "made" ? `${makingOf(subject.subject)}.${subject.step.method ?? ""}()` : new Writer().term(subject));

/**
 * Subjects of one family have the same methods.
 * @param {Pick<Scenario, "subject" | "className">} scenario
 */
const familyOf = ({ subject, className }) => className ?? makingOf(subject);

/**
 * Copies it so that no two places share a term.
 * @template T
 * @param {T} value
 * @returns {T}
 */
function copyOf(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return /** @type {T} */ (value.map(copyOf));
  const copy = { ...value };
  for (const key in copy) copy[key] = copyOf(copy[key]);
  return copy;
}

module.exports = { Writer, callsIn, copyOf, familyOf, identifier, placesIn, programOf, quoted };
