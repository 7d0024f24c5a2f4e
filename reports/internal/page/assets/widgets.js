import { element, printable } from "./dom.js";
import { run, sample, scoreOf, statuses, thresholds, words } from "./model.js";
import { address } from "./state.js";

/**
 * @typedef {import("./model.js").Counts} Counts
 * @typedef {import("./model.js").Mutant} Mutant
 * @typedef {{content: HTMLElement[], selectedRow?: number, firstRow?: number}} View
 */

export const maxBullets = 1000;

/**
 * @param {string} className
 * @param {Partial<import("./state.js").Place>} change
 * @param {...import("./dom.js").Child} children
 */
export function link(className, change, ...children) {
  const anchor = element("a", className, ...children);
  anchor.href = address(change);
  return anchor;
}

/** @param {Mutant} mutant */
export function badge({ status, mutbox }) {
  const made = element("span", `badge ${status}`, words.statuses[status]);
  if (mutbox?.outdated) {
    made.classList.add("outdated");
    made.title = words.stories.outdated;
  }
  return made;
}

/**
 * A high score is not shown as good if it covers only some of the code, or code that has since changed.
 * @param {Counts} counts
 * @param {boolean} hasUnjudged
 */
export function gradeOf(counts, hasUnjudged) {
  const score = scoreOf(counts);
  if (score === null) return "unscored";
  const hasGaps = sample || run.scope?.mixed || hasUnjudged || counts.Pending + counts.RuntimeError + counts.outdated > 0;
  if (score >= thresholds.high) return hasGaps ? "unproven" : "good";
  return score >= thresholds.low ? "fair" : "poor";
}

/**
 * @param {Counts} counts
 * @param {boolean} hasUnjudged
 */
export function scoreLabel(counts, hasUnjudged) {
  const score = scoreOf(counts);
  return element("span", `score ${gradeOf(counts, hasUnjudged)}`, score === null ? "–" : `${score.toFixed(1)}%`);
}

/** @param {Counts} counts */
export function statusBar(counts) {
  const parts = statuses.filter((status) => counts[status] > 0).map((status) => {
    const part = element("i", status);
    part.style.flexGrow = String(counts[status]);
    part.title = `${counts[status]} ${words.statuses[status]}`;
    return part;
  });
  return element("span", "bar", ...parts);
}

/** @param {string} path */
export function breadcrumbs(path) {
  const trail = element("div", "crumbs", link("", { view: "files", path: "", mutant: "" }, "All files"));
  let end = -1;
  for (const name of path.split("/")) {
    end += name.length + 1;
    if (name) trail.append(element("span", "", "/"), link("", { path: path.slice(0, end), mutant: "" }, name));
  }
  return trail;
}

/**
 * @param {HTMLElement} target
 * @param {Mutant} mutant
 */
export function withTooltip(target, mutant) {
  target.title = printable(`${words.statuses[mutant.status]}: ${mutant.mutatorName} → ${snippet(mutant.replacement)}`);
  return target;
}

/** @param {string | undefined} code */
export function snippet(code) {
  if (code === undefined) return "(not given)";
  const squeezed = code.slice(0, 200).replace(/\s+/g, " ").trim() || "(nothing)";
  return squeezed.length > 40 ? `${squeezed.slice(0, 39)}…` : squeezed;
}

/**
 * A list of terms and values that leaves out the empty ones.
 * @param {[string, import("./dom.js").Child][]} entries
 */
export function facts(entries) {
  const list = element("dl", "facts");
  for (const [term, value] of entries) if (value) list.append(element("dt", "", term), element("dd", "", value));
  return list;
}

/**
 * @param {string} className
 * @param {string[]} items
 */
export function bullets(className, items) {
  const list = element("ul", className, ...items.slice(0, maxBullets).map((item) => element("li", "", item)));
  if (items.length > maxBullets) list.append(element("li", "muted", `and ${items.length - maxBullets} more in the JSON report`));
  return list;
}

/**
 * @param {string} title
 * @param {...import("./dom.js").Child} children
 */
export function section(title, ...children) {
  return element("section", "", element("h3", "", title), ...children);
}

/**
 * The parts of a gap's advice, in which backticks stand around code.
 * @param {import("./model.js").Gap} gap
 */
export function adviceOf({ advice }) {
  return advice.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/**
 * A button that copies the command which shows a mutant.
 * @param {Mutant} mutant
 */
export function command({ id }) {
  // A report can come from a stranger, and this text is made to be pasted.
  const text = `mutbox show ${/^\w+$/.test(id) ? id : "ID"}`;
  const button = element("button", "command", text);
  button.title = "Copy this command";
  button.onclick = async () => {
    getSelection()?.selectAllChildren(button);
    // Where the browser refuses, the selection is left to copy by hand.
    await navigator.clipboard?.writeText(text).then(() => button.classList.add("copied"), () => {});
  };
  button.onblur = () => button.classList.remove("copied");
  return button;
}

export function nothingMatches() {
  const reset = link("", { path: "", mutant: "", status: "", operator: "", search: "" }, "Show everything");
  return element("p", "empty", "No mutants here. ", reset);
}
