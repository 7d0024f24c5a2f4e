// Turns a value into a term that makes an equal one.
const { types } = require("node:util");

/** @typedef {import("./scenario.cjs").Term} Term */

const maxParts = 60;
const maxText = 300;
const nearItems = 8;
const maxStandInFields = 12;

/** @type {(text: string) => Term} */
const code = (text) => ({ kind: "code", text });
/** @type {(value: string | number | boolean | null) => Term} */
const literal = (value) => ({ kind: "value", value });

/** @param {Term} term */
function typeOf(term) {
  if (term.kind === "spy" || term.kind === "stub" || (term.kind === "code" && /=>|^(async )?function/.test(term.text))) return "function";
  return term.kind === "value" ? (term.value === null ? "null" : typeof term.value) : term.kind;
}

/**
 * Goes by the name, since a framework may give the tests an Object of their own.
 * @param {object} value
 */
const makerOf = (value) => Object.getOwnPropertyDescriptor(Object.getPrototypeOf(value) ?? {}, "constructor")?.value?.name;

/**
 * Returns undefined for a value that is too large, or that no literal makes. It calls no getter.
 * @param {unknown} root
 * @param {(value: any) => Term | undefined} known gives the term for an object or a function that is no plain data
 * @param {boolean} isNear lets the start of a long text or list stand for it, and a plain object for any other
 */
function termOf(root, known = () => undefined, isNear = false) {
  let parts = 0;
  /** @type {(values: unknown[]) => Term[] | undefined} */
  const all = (values) => {
    const terms = values.length <= maxParts ? Array.from(values, convert) : [undefined];
    return terms.every((term) => term !== undefined) ? terms : undefined;
  };
  /** @type {(value: any) => Term | undefined} */
  const convert = (value) => {
    if (++parts > maxParts || typeof value === "symbol") return undefined;
    if (typeof value === "string") return isNear || value.length <= maxText ? { kind: "value", value: value.slice(0, maxText) } : undefined;
    if (Object.is(value, -0)) return code("-0");
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return { kind: "value", value };
    if (Object(value) !== value) return code(`${value}${typeof value === "bigint" ? "n" : ""}`);
    return known(value) ?? (types.isProxy(value) ? undefined : convertObject(value));
  };
  /** @type {(value: any) => Term | undefined} */
  const convertObject = (value) => {
    const maker = makerOf(value);
    if (maker === "RegExp") return code(String(value));
    if (maker === "Date") return code(`new Date(${JSON.stringify(value.toJSON() ?? "")})`);
    if (maker === "URL") return code(`new URL(${JSON.stringify(String(value))})`);
    if (maker === "Buffer" && value.length <= maxText && /^[ -~]*$/.test(String(value))) return code(`Buffer.from(${JSON.stringify(String(value))})`);
    if (/^(Error|TypeError|RangeError)$/.test(maker)) return code(`new ${maker}(${JSON.stringify(String(value.message))})`);
    if (/^(Array|Set|Map|Uint8Array)$/.test(maker)) {
      const items = isNear || (value.length ?? value.size) <= maxParts ? all([...value].slice(0, isNear ? nearItems : maxParts)) : undefined;
      return items && { kind: "list", items, maker: maker === "Array" ? undefined : maker };
    }
    const isPlain = (/** @type {[string, PropertyDescriptor]} */ [, each]) => "value" in each && each.enumerable;
    const own = maker === "Object" || isNear ? Object.entries(Object.getOwnPropertyDescriptors(value)) : undefined;
    const held = isNear ? own?.filter(isPlain) : own;
    const values = held?.every(isPlain) ? all(held.map(([, each]) => each.value)) : undefined;
    return held && values && { kind: "object", fields: held.map(([key], index) => [key, values[index]]) };
  };
  return convert(root);
}

/**
 * Returns the name of the class that has made a value, unless that is plain data.
 * @param {unknown} value
 */
function classOf(value) {
  const maker = typeof value === "object" && value !== null && !types.isProxy(value) ? makerOf(value) : undefined;
  return typeof maker === "string" && !/^(Object|Array|Map|Set|Promise|)$/.test(maker) ? maker : undefined;
}

/**
 * Returns a plain object that stands in for one which no literal makes, such as an HTTP request. It has those of its
 * properties that the project's code names, with a spy for each method.
 * @param {any} value
 * @param {string[]} names
 * @param {(value: any) => Term | undefined} known
 * @param {boolean} isInner an inner object gets only its data
 * @returns {Term & {kind: "object"}}
 */
function standInFor(value, names, known, isInner = false) {
  /** @type {[string, Term][]} */
  const fields = [];
  for (const name of names.filter((each) => each in value && !(each in Object.prototype))) {
    const part = value[name];
    if (part === undefined || part === null || fields.length === maxStandInFields || (isInner && Object(part) === part)) continue;
    fields.push([name, termOf(part, known) ?? (typeof part === "object" ? standInFor(part, names, known, true) : code("undefined"))]);
  }
  return { kind: "object", fields };
}

module.exports = { classOf, code, literal, makerOf, standInFor, termOf, typeOf };
