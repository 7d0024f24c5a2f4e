import { element } from "./dom.js";
import { highlight, tokenClasses } from "./highlight.js";
import { isUndetected, lineEnd, tally } from "./model.js";
import { unjudgedIn } from "./scope.js";
import { placeOf, state } from "./state.js";
import { virtualList } from "./virtual.js";
import { breadcrumbs, link, scoreLabel, statusBar, withTooltip } from "./widgets.js";

/**
 * @typedef {import("./model.js").Mutant} Mutant
 * @typedef {import("./model.js").SourceFile} SourceFile
 */

const maxLineLength = 1000;
const maxContextLength = 200;
const maxDots = 6;

/** @type {WeakMap<SourceFile, Uint8Array>} */
const highlighted = new WeakMap();

/**
 * Shows a file with its mutants marked. The selected mutant's new lines appear under its old ones.
 * @param {SourceFile} file
 * @returns {import("./widgets.js").View}
 */
export function sourceView(file) {
  const kinds = highlighted.get(file) ?? highlight(file.source, file.language);
  highlighted.set(file, kinds);
  const { selected } = state;
  const byLine = Map.groupBy(state.shown.filter((mutant) => mutant.file === file), (mutant) => mutant.line);
  const added = selected ? diffSide(selected, selected.replacement) : [];
  const firstAdded = selected ? selected.lastLine + 1 : 0;
  const endsInNewline = file.source.endsWith("\n") && !byLine.has(file.lineStarts.length - 1);
  const lineCount = Math.max(file.lineStarts.length - Number(endsInNewline), firstAdded);

  const leftOut = unjudgedIn(file.path);

  const rows = virtualList("code", lineCount + added.length, 22, (row) => {
    if (row >= firstAdded && row < firstAdded + added.length) {
      return element("div", "line added", gutter("+", []), diffLine(added[row - firstAdded]));
    }
    const line = row < firstAdded ? row : row - added.length;
    const here = byLine.get(line) ?? [];
    const removed = selected && line >= selected.line && line <= selected.lastLine;
    const drawn = element("div", removed ? "line removed" : "line", gutter(String(line + 1), here), codeLine(file, kinds, line, here));
    const part = leftOut.find(({ firstLine = 1, lastLine = Infinity }) => firstLine <= line + 1 && line + 1 <= lastLine);
    if (part) drawn.classList.add("unjudged");
    if (part && (part.firstLine ?? 1) === line + 1) drawn.append(element("span", "why", `not judged: ${part.reason}`));
    return drawn;
  });
  const counts = tally(state.matching.filter((mutant) => mutant.file === file));
  const head = element("div", "file-head", breadcrumbs(file.path), statusBar(counts), scoreLabel(counts, leftOut.length > 0));
  return { content: [head, rows], selectedRow: selected?.line, firstRow: [...byLine.values()].flat().find(isUndetected)?.line };
}

/**
 * Returns a mutant's lines with text in its place. Each is split into the parts before, in and after text.
 * @param {Mutant} mutant
 * @param {string | undefined} text
 */
export function diffSide({ file, line, lastLine, start, end }, text) {
  if (text === undefined) return [];
  const [from, to] = [file.lineStarts[line], lineEnd(file, lastLine)];
  const before = start - from > maxContextLength ? `…${file.source.slice(start - maxContextLength, start)}` : file.source.slice(from, start);
  const after = clipped(file.source.slice(end, to), maxContextLength);
  return text.split(/\r?\n/).map((part, index, parts) => [
    index === 0 ? before : "", clipped(part, maxLineLength), index === parts.length - 1 ? after : "",
  ]);
}

/** @param {string[]} parts */
export function diffLine([before, changed, after]) {
  return element("code", "", before, changed && element("mark", "", changed), after);
}

/**
 * @param {string} text
 * @param {number} limit
 */
function clipped(text, limit) {
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}

/**
 * @param {string} label
 * @param {Mutant[]} here
 */
function gutter(label, here) {
  const ranked = here.length > maxDots ? here.toSorted((a, b) => Number(isUndetected(b)) - Number(isUndetected(a))) : here;
  const dotted = ranked.slice(0, here.length > maxDots ? maxDots - 2 : maxDots);
  const dots = dotted.map((mutant) =>
    withTooltip(link(`dot ${mutant.status}${mutant === state.selected ? " selected" : ""}`, placeOf(mutant)), mutant));
  if (dotted.length < here.length) {
    const rest = ranked.slice(dotted.length);
    const following = rest[(rest.findIndex((mutant) => mutant === state.selected) + 1) % rest.length];
    dots.push(link("more", placeOf(following), rest.length > 99 ? "99+" : `+${rest.length}`));
  }
  return element("span", "gutter", element("span", "dots", ...dots), element("span", "line-number", label));
}

/**
 * @param {SourceFile} file
 * @param {Uint8Array} kinds
 * @param {number} line
 * @param {Mutant[]} here
 */
function codeLine(file, kinds, line, here) {
  const { selected } = state;
  const [start, end] = [file.lineStarts[line], lineEnd(file, line)];
  const from = selected?.line === line ? Math.max(start, selected.start - maxContextLength) : start;
  const to = Math.min(end, from + maxLineLength);

  // Where mutants overlap, the text goes to the selected one, then to an undetected one, then to the narrowest.
  const layers = here.filter((mutant) => mutant.start < to && mutant.end > from)
    .sort((a, b) => Number(isUndetected(a)) - Number(isUndetected(b)) || b.end - b.start - (a.end - a.start));
  if (selected && selected.end > from) layers.push(selected);
  /** @type {(Mutant | undefined)[]} */
  const owners = new Array(to - from);
  for (const mutant of layers) owners.fill(mutant, Math.max(mutant.start - from, 0), mutant.end - from);

  const code = element("code", "", from > start && "…");
  /** @type {HTMLElement} */
  let parent = code;
  for (let at = from, next = from; at < to; at = next) {
    const owner = owners[at - from];
    while (next < to && kinds[next] === kinds[at] && owners[next - from] === owner) next++;
    if (!owner) {
      parent = code;
    } else if (owner !== owners[at - from - 1]) {
      parent = withTooltip(link(`site ${owner.status}${owner === selected ? " selected" : ""}`, placeOf(owner)), owner);
      parent.tabIndex = -1;
      code.append(parent);
    }
    parent.append(element("span", tokenClasses[kinds[at]], file.source.slice(at, next)));
  }
  if (to < end) code.append("…");
  return code;
}
