// Finds what closures hold, which a caller cannot see until it calls them.
const { factsOf, ofCall } = require("./facts.cjs");
const { holdingsOf } = require("./inspection.cjs");

const maxLayers = 4;
// The inspector is slow, so a process asks it about so many functions at most.
let inspectionsLeft = 1000;
const holdsNothing = new WeakSet();

/**
 * Reports whether a function is written within the watched one, by what watch.go has put into it.
 * @param {Function} closure
 */
const isOwn = (closure) => /mutboxMaker(\.enterClosure| =)/.exec(Function.prototype.toString.call(closure))?.[1] === ".enterClosure";

/**
 * A closure may hold closures.
 * @param {[string, any][]} met gets the objects in the closures too
 * @param {typeof ofCall} limits
 * @param {[string, any][]} [own] gets the closures of the watched function, which are then left out
 */
function layersOf(met, limits, own) {
  /** @type {[string, string][]} */
  const facts = [];
  const seen = new Set();
  for (let layer = 0, done = 0; layer < maxLayers && done < met.length && facts.length < limits.facts; layer++) {
    /** @type {[string, unknown][]} */
    const roots = [];
    for (const [path, value] of met.slice(done)) {
      if (typeof value !== "function" || value._isMockFunction || value.isSinonProxy || seen.has(value)) continue;
      seen.add(value);
      if (own && isOwn(value)) {
        own.push([path, value]);
        continue;
      }
      roots.push([`${path}.name`, Object.getOwnPropertyDescriptor(value, "name")?.value]);
      if (holdsNothing.has(value) || inspectionsLeft-- <= 0) continue;
      const holdings = holdingsOf(value);
      if (holdings.length === 0) holdsNothing.add(value);
      for (const [name, part] of holdings) roots.push([`${path}.<closure>.${name}`, part]);
    }
    done = met.length;
    facts.push(...factsOf(roots, limits, met));
  }
  return facts;
}

/**
 * Returns the facts about what the closures among some objects hold, or none if it cannot look at them all.
 * @param {[string, any][]} met
 * @param {typeof ofCall} limits
 * @returns {{held?: [string, string][], heldByOwn?: [string, string][]}}
 */
function heldBy(met, limits = ofCall) {
  if (inspectionsLeft < 0) return {};
  /** @type {[string, any][]} */
  const own = [];
  const found = { held: layersOf(met, limits, own), heldByOwn: layersOf(own, limits) };
  return inspectionsLeft < 0 ? {} : found;
}

module.exports = { heldBy };
