// Breaks a value down into small facts, such as `result.total` being `4`, without running any of the project's code.
const { createHash } = require("node:crypto");
const { types } = require("node:util");

const maxFacts = 400;
const maxText = 200;
const ofCall = { facts: maxFacts, depth: 6 };
// A file is loaded once, so there is time for a long table.
const ofLoad = { facts: 20_000, depth: 12 };

/** @param {unknown} value */
const isPrimitive = (value) => value === null || (typeof value !== "object" && typeof value !== "function");

/** @param {unknown} value */
function spell(value) {
  const text = typeof value === "string" ? JSON.stringify(value) : `${String(value)}${typeof value === "bigint" ? "n" : ""}`;
  return text.length <= maxText ? text : `<${text.slice(0, 60)}… ${createHash("sha256").update(text).digest("hex").slice(0, 8)}>`;
}

/** @param {object} value */
function kindOf(value) {
  const maker = types.isProxy(value) ? undefined : Object.getOwnPropertyDescriptor(Object.getPrototypeOf(value) ?? {}, "constructor")?.value;
  return String(maker?.name || "Object");
}

/**
 * Yields what a value holds. A getter is not called.
 * @param {string} path
 * @param {any} value
 * @param {number} most
 * @returns {Generator<[string, unknown]>}
 */
function* partsOf(path, value, most) {
  if (typeof value === "function") {
    // The mocks of jest and vitest keep their calls here.
    if (value._isMockFunction) yield [`${path}.mock.calls`, value.mock.calls];
    return;
  }
  if (types.isDate(value)) yield [`${path}.getTime()`, Date.prototype.getTime.call(value)];
  if (types.isRegExp(value)) yield [`String(${path})`, String(value)];
  if (types.isNativeError(value)) yield [`${path}.message`, value.message];
  if (types.isMap(value) || types.isSet(value)) yield [`[...${path}]`, [...value]];
  if (Array.isArray(value)) yield [`${path}.length`, value.length];
  // eslint-disable-next-line no-restricted-properties -- it only reads a DOM node, whose state is all behind getters
  if ("outerHTML" in value) yield [`${path}.outerHTML`, value.outerHTML];
  for (const key of Object.keys(value).slice(0, most)) {
    const held = Object.getOwnPropertyDescriptor(value, key) ?? {};
    // React links each element to its whole tree.
    if (!("value" in held) || key === "_owner" || key.startsWith("_debug")) continue;
    yield [/^[a-z_$][\w$]*$/i.test(key) ? `${path}.${key}` : `${path}[${/^\d+$/.test(key) ? key : JSON.stringify(key)}]`, held.value];
  }
}

/**
 * Goes breadth first, so that the limit costs only the deepest facts.
 * @param {[string, unknown][]} roots
 * @param {typeof ofCall} limits
 * @param {[string, any][]} [met] gets each object and function that it meets
 * @returns {Map<string, string>}
 */
function factsOf(roots, limits = ofCall, met = undefined) {
  const facts = new Map();
  const seen = new Set();
  const waiting = roots.map(([path, value]) => ({ path, value, depth: 0 }));
  for (const { path, value, depth } of waiting) {
    if (facts.size >= limits.facts) return facts.set("…", "<opaque>");
    if (isPrimitive(value)) {
      facts.set(path, spell(value));
    } else if (types.isProxy(value) || types.isPromise(value) || types.isGeneratorObject(value)) {
      facts.set(path, "<opaque>");
    } else if (!seen.has(value)) {
      seen.add(value);
      met?.push([path, value]);
      facts.set(path, typeof value === "function" ? "<opaque>" : `<${kindOf(/** @type {object} */ (value))}>`);
      if (depth < limits.depth) for (const [name, part] of partsOf(path, value, limits.facts)) waiting.push({ path: name, value: part, depth: depth + 1 });
    }
  }
  return facts;
}

/**
 * Spells a value in a few letters, or else names its kind.
 * @param {any} value
 * @param {number} room
 * @returns {string}
 */
function brief(value, room = 40) {
  if (isPrimitive(value)) return spell(value).length <= room ? spell(value) : `<${typeof value}>`;
  const kind = kindOf(value);
  const keys = room > 2 && (kind === "Array" || kind === "Object") && !types.isProxy(value) ? Object.keys(value) : undefined;
  if (!keys || keys.length > room / 3) return `<${kind}>`;
  const parts = keys.map((key) => (kind === "Array" ? "" : `${key}: `) + brief(Object.getOwnPropertyDescriptor(value, key)?.value, room / 2));
  const text = kind === "Array" ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
  return text.length <= room ? text : `<${kind}>`;
}

/**
 * @param {Map<string, string>} before
 * @param {Map<string, string>} after
 * @returns {[string, string][]}
 */
function changes(before, after) {
  const gone = after.size < maxFacts ? [...before.keys()].filter((path) => !after.has(path)) : [];
  return [...[...after].filter(([path, text]) => before.get(path) !== text), ...gone.map((path) => /** @type {[string, string]} */ ([path, "<gone>"]))];
}

module.exports = { brief, changes, factsOf, maxFacts, ofCall, ofLoad };
