// Asks the inspector what the language does not tell about a function: where it is written, and what it holds.
const { Session } = require("node:inspector");

const project = `${process.cwd()}/`;
const objectGroup = "mutbox";

/** @type {Session | undefined} */
let session;
/** @type {Map<string, string>} */
const scripts = new Map();
/** @type {WeakMap<Function, string>} */
const files = new WeakMap();

/**
 * The inspector answers at once when it is asked from its own thread.
 * @param {string} method
 * @param {object} [parameters]
 * @returns {any}
 */
function ask(method, parameters) {
  if (!session) {
    session = new Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => scripts.set(params.scriptId, params.url));
  }
  let answer;
  session.post(method, parameters, (_error, result) => (answer = result));
  return answer;
}

/**
 * @param {string | undefined} objectId the inspector's handle of a function
 * @returns {string}
 */
function locate(objectId) {
  /** @type {{name: string, value: any}[]} */
  const inner = ask("Runtime.getProperties", { objectId, ownProperties: true })?.internalProperties ?? [];
  const [target, location] = ["[[TargetFunction]]", "[[FunctionLocation]]"].map((name) => inner.find((each) => each.name === name)?.value);
  if (!location) return target ? locate(target.objectId) : "";
  if (!scripts.has(location.value.scriptId)) {
    ask("Debugger.enable"); // it announces every script that is loaded
    ask("Debugger.disable");
  }
  return scripts.get(location.value.scriptId) ?? "";
}

/**
 * Returns the file that defines a function, or "" if that is not known.
 * @param {Function} callee
 */
function fileOf(callee) {
  if (!files.has(callee)) {
    Reflect.set(globalThis, "mutboxCallee", callee);
    files.set(callee, locate(ask("Runtime.evaluate", { expression: "mutboxCallee" })?.result.objectId).split(project).at(-1) ?? "");
    Reflect.deleteProperty(globalThis, "mutboxCallee");
  }
  return files.get(callee) ?? "";
}

/**
 * @param {string | undefined} objectId
 * @returns {{result: {name: string, value: any}[], internalProperties?: {name: string, value: any}[]}}
 */
const propertiesOf = (objectId) => ask("Runtime.getProperties", { objectId, ownProperties: true }) ?? { result: [] };

/**
 * Returns the inspector's handles of the variables in the functions and blocks around a function.
 * @param {string} objectId that of its list of scopes
 * @param {boolean} withFile adds those of its file
 */
function variablesIn(objectId, withFile) {
  const scopes = propertiesOf(objectId).result.map(({ value }) => value).filter((scope) => /^(Closure|Block|Catch|Module)/.test(scope?.description));
  // The last one may be that of the file, which is an ES module, or a function with no name or with one of jest's.
  if (!withFile && ["Module", "Closure", "Closure (Object.<anonymous>)"].includes(scopes.at(-1)?.description)) scopes.pop();
  // vitest puts a block around the file as well.
  if (!withFile && "__vitest_worker__" in globalThis && scopes.at(-1)?.description === "Block") scopes.pop();
  return scopes.flatMap((scope) => propertiesOf(scope.objectId).result);
}

/**
 * Returns what a function is bound to, or the variables around it that it names.
 * @param {Function} closure
 * @param {boolean} withFile adds the variables of its file
 * @returns {[string, unknown][]}
 */
function holdingsOf(closure, withFile = false) {
  const words = new Set(Function.prototype.toString.call(closure).match(/[\p{ID_Continue}$]+/gu));
  const carrier = { closure, values: [] };
  Reflect.set(globalThis, "mutboxCarrier", carrier);
  const handleOf = (/** @type {string} */ expression) => ask("Runtime.evaluate", { expression, objectGroup })?.result.objectId;
  const parts = (propertiesOf(handleOf("mutboxCarrier.closure")).internalProperties ?? []).flatMap(({ name, value }) => {
    if (name !== "[[Scopes]]") return /Bound|Target/.test(name) ? [{ name, value }] : [];
    // An inner variable hides an outer one, so each word is taken once.
    return variablesIn(value.objectId, withFile).filter((each) => each.value && !each.name.startsWith("mutbox") && words.delete(each.name));
  });
  ask("Runtime.callFunctionOn", {
    objectId: handleOf("mutboxCarrier"),
    functionDeclaration: "function (...values) { this.values = values; }",
    arguments: parts.map(({ value: { objectId, value, unserializableValue } }) => ({ objectId, value, unserializableValue })),
  });
  ask("Runtime.releaseObjectGroup", { objectGroup });
  Reflect.deleteProperty(globalThis, "mutboxCarrier");
  return parts.map(({ name }, index) => [name, carrier.values[index]]);
}

module.exports = { fileOf, holdingsOf };
