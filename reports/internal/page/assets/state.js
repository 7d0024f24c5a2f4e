import { files, findMutant, mutants, originalCode, testNames } from "./model.js";

/**
 * @typedef {import("./model.js").Mutant} Mutant
 * @typedef {{view: string, path: string, mutant: string, status: string, operator: string, search: string, sort: string,
 *   flat: string, limit: string}} Place
 */

/** @type {Place} */
const home = { view: "", path: "", mutant: "", status: "", operator: "", search: "", sort: "", flat: "", limit: "" };

/** The state of the page. place is kept in the URL, and the other fields are computed from it. */
export const state = {
  place: home,
  /** @type {Mutant | undefined} */
  selected: undefined,
  /** The mutants that match the chosen operator and the search. Scores count these, whatever statuses are picked. */
  matching: mutants,
  /** Those of them that have a picked status. */
  shown: mutants,
};

/** @param {Partial<Place>} change */
export function address(change) {
  const place = { ...state.place, ...change };
  const query = new URLSearchParams(Object.entries(place).filter(([, value]) => value));
  return `#${String(query).replaceAll("%2F", "/").replaceAll("%2C", ",")}`;
}

/**
 * @param {Mutant} mutant
 * @returns {Partial<Place>}
 */
export function placeOf(mutant) {
  return { path: mutant.file.path, mutant: mutant.id, view: state.place.view === "mutants" ? "mutants" : "" };
}

/**
 * Adds to the history only a move to another view or file, so that Back does not step through every key press.
 * @param {Partial<Place>} change
 */
export function go(change) {
  const place = { ...state.place, ...change };
  const leaves = place.view !== state.place.view || (place.path !== state.place.path && !state.place.mutant);
  history[leaves ? "pushState" : "replaceState"](null, "", address(change));
  arrive(place);
}

export function followAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  arrive(/** @type {Place} */ (Object.fromEntries(Object.keys(home).map((key) => [key, query.get(key) ?? ""]))));
}

/** @param {Place} place */
function arrive(place) {
  const previous = state.place;
  state.selected = place.mutant ? findMutant(place.mutant, place.path) : undefined;
  state.place = state.selected ? { ...place, path: state.selected.file.path } : place;
  if (place.search !== previous.search || place.operator !== previous.operator) {
    const found = searchFor(place.search);
    state.matching = mutants.filter((mutant) => (!place.operator || mutant.mutatorName === place.operator) && found(mutant));
  }
  const picked = place.status.split(",");
  state.shown = place.status ? state.matching.filter(({ status }) => picked.includes(status)) : state.matching;
  dispatchEvent(new Event("arrive"));
}

/**
 * Each word must occur in the mutant's id, operator, function, code, file or tests. A word such as price.py:41 or
 * price.py:40-60 asks for those lines.
 * @param {string} search
 * @returns {(mutant: Mutant) => boolean}
 */
function searchFor(search) {
  const checks = search.toLowerCase().split(/\s+/).filter(Boolean).map((word) => {
    const [, place, first, last = first] = /^(.*\.\w+):(\d+)(?:-(\d+)|:\d+)?$/.exec(word) ?? [];
    if (place) {
      return (/** @type {Mutant} */ { file, line }) =>
        file.path.toLowerCase().includes(place) && Number(first) <= line + 1 && line + 1 <= Number(last);
    }
    /** @param {string | undefined} text */
    const has = (text) => text !== undefined && text.toLowerCase().includes(word);
    const paths = new Set([...files.keys()].filter(has));
    const tests = new Set([...testNames].filter(([, name]) => has(name)).map(([id]) => id));
    /** @param {string[] | undefined} ids */
    const hasTest = (ids) => tests.size > 0 && ids !== undefined && ids.some((id) => tests.has(id));
    return (/** @type {Mutant} */ mutant) =>
      paths.has(mutant.file.path) || mutant.id.toLowerCase().startsWith(word) || has(mutant.mutatorName) ||
      has(mutant.mutbox?.function) || has(mutant.replacement) || has(originalCode(mutant, 500)) ||
      hasTest(mutant.killedBy) || hasTest(mutant.coveredBy);
  });
  return (mutant) => checks.every((check) => check(mutant));
}
