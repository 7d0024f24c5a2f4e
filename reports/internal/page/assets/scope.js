import { element, plural } from "./dom.js";
import { files, mutants, run, tally, unjudged, words } from "./model.js";
import { link, section } from "./widgets.js";

/** @typedef {import("./model.js").Unjudged} Unjudged */

/** Builds the line about the scope, above every view. A run of the whole project has none. */
export function scopeLine() {
  return words.scope.length > 0 ? [element("b", "", "Scope: "), element("span", "", words.scope.join(" · "))] : [];
}

/** Builds the warning that some verdicts are from before the code was last edited. */
export function outdatedLine() {
  const count = tally(mutants).outdated;
  if (count === 0) return [];
  const text = `${plural(count, "verdict")} from before ${run.outdated || "the sources"} changed. A full run brings all up to date.`;
  return [element("b", "", "Outdated: "), element("span", "", text)];
}

/**
 * Returns the code in a folder or file that could not be judged. An empty path is the whole project.
 * @param {string} path
 */
export function unjudgedIn(path) {
  return unjudged.filter(({ file }) => !path || `${file}/`.startsWith(`${path}/`));
}

/**
 * A card that lists such code. Its links lead to the files that the report holds.
 * @param {Unjudged[]} parts
 * @param {number} limit
 * @param {Node | string} whereIsTheRest
 */
export function unjudgedCard(parts, limit, whereIsTheRest) {
  if (parts.length === 0) return null;
  const items = parts.slice(0, limit).map(({ file, firstLine, lastLine, reason }) => {
    const lines = firstLine && lastLine && lastLine > firstLine ? `${firstLine}-${lastLine}` : firstLine;
    const place = element("code", "", lines ? `${file}:${lines}` : file);
    return element("li", "", files.has(file) ? link("", { view: "", path: file, mutant: "" }, place) : place, `: ${reason}`);
  });
  if (parts.length > limit) items.push(element("li", "muted", "and ", parts.length - limit, " more in ", whereIsTheRest));
  return element("div", "card padded unjudged", section("Not judged, so the score leaves it out", element("ul", "notices", ...items)));
}
