import { duration, element, plural } from "./dom.js";
import { mutants, run, sample, scoreOf, tally, words } from "./model.js";
import { unjudgedCard, unjudgedIn } from "./scope.js";
import { state } from "./state.js";
import { rowHeight, virtualList } from "./virtual.js";
import { breadcrumbs, gradeOf, link, nothingMatches, scoreLabel, statusBar } from "./widgets.js";

/**
 * @typedef {import("./model.js").Mutant} Mutant
 * @typedef {import("./widgets.js").View} View
 * @typedef {{name: string, kind: string, target: Partial<import("./state.js").Place>, counts: import("./model.js").Counts,
 *   children: Map<string, Group>, depth: number}} Group
 */

const countedColumns = ["Killed", "Timeout", "Survived", "NoCoverage"];
const maxFolderDepth = 40;
const maxUnjudgedShown = 5;

/** @returns {View} */
export function folderView() {
  const { path, flat } = state.place;
  const prefix = path && `${path}/`;
  const inside = state.matching.filter((mutant) => mutant.file.path.startsWith(prefix));
  const root = newGroup("", "folder", {});
  for (const [file, group] of Map.groupBy(inside, (mutant) => mutant.file.path)) {
    const counts = tally(group);
    const names = file.slice(prefix.length).split("/");
    names.push(names.splice(flat ? 0 : Math.min(names.length - 1, maxFolderDepth)).join("/"));
    let parent = root;
    names.forEach((name, depth) => {
      const kind = depth === names.length - 1 ? "file" : "folder";
      const target = { path: prefix + names.slice(0, depth + 1).join("/") };
      const child = parent.children.get(name) ?? newGroup(name, kind, target);
      parent.children.set(name, child);
      for (const status in counts) child.counts[status] += counts[status];
      parent = child;
    });
  }
  const layout = element("p", "layout", flat ? link("", { flat: "" }, "Show as folders") : link("", { flat: "1", sort: "score" }, "List all files by score"));
  return { content: [element("div", "sheet", path && breadcrumbs(path), ...overview(inside, path), layout, scoreTable("File", flatten(root, 0)))] };
}

/** @returns {View} */
export function operatorView() {
  const root = newGroup("", "", {});
  const byOperator = Map.groupBy(state.matching, (mutant) => mutant.mutatorName);
  for (const name of [...byOperator.keys()].sort()) {
    const counts = tally(byOperator.get(name) ?? []);
    root.children.set(name, { ...newGroup(name, "operator", { view: "mutants", operator: name }), counts });
  }
  return { content: [element("div", "sheet", ...overview(state.matching, ""), scoreTable("Operator", flatten(root, 0)))] };
}

/**
 * @param {string} name
 * @param {string} kind
 * @param {Group["target"]} target
 * @returns {Group}
 */
function newGroup(name, kind, target) {
  return { name, kind, target, counts: tally([]), children: new Map(), depth: 0 };
}

/**
 * Lists a tree's rows in the chosen order. A folder that holds only a folder shares its row.
 * @param {Group} parent
 * @param {number} depth
 * @returns {Group[]}
 */
function flatten(parent, depth) {
  const { sort, status } = state.place;
  /** @param {Group} group */
  const rank = ({ counts }) => {
    if (sort === "score") return scoreOf(counts) ?? Number.MAX_VALUE;
    return countedColumns.includes(sort) ? -counts[sort] : 0;
  };
  return [...parent.children.values()]
    .filter(({ counts }) => !status || status.split(",").some((picked) => counts[picked] > 0))
    .sort((a, b) => rank(a) - rank(b))
    .flatMap((group) => {
      while (group.children.size === 1) {
        const [only] = group.children.values();
        if (only.kind !== "folder") break;
        group = { ...only, name: `${group.name}/${only.name}` };
      }
      return [{ ...group, depth }, ...flatten(group, depth + 1)];
    });
}

/**
 * @param {string} title
 * @param {Group[]} groups
 */
function scoreTable(title, groups) {
  if (groups.length === 0) return nothingMatches();
  /** @type {(sort: string, label: string) => HTMLElement} */
  const column = (sort, label) => link(state.place.sort === sort ? "sorted" : "", { sort }, label);
  const head = element("div", "score-row head", column("", title), column("score", "Score"), element("span", ""),
    ...countedColumns.map((status) => column(status, words.statuses[status])));
  const rows = virtualList("", groups.length, rowHeight(), (index) => {
    const { name, kind, target, counts, depth } = groups[index];
    const label = element("span", `name ${kind}`, name);
    label.style.setProperty("--depth", String(depth));
    return link("score-row", target, label, scoreLabel(counts, unjudgedIn(target.path ?? "").length > 0), statusBar(counts),
      ...countedColumns.map((status) => element("span", counts[status] ? `count ${status}` : "count zero", counts[status])));
  });
  return element("div", "card table", head, rows);
}

/**
 * The cards above a table: the score of the mutants in a folder, and the code there that it leaves out.
 * @param {Mutant[]} group
 * @param {string} path
 */
export function overview(group, path) {
  const leftOut = unjudgedIn(path);
  return [hero(group, leftOut.length > 0), unjudgedCard(leftOut, maxUnjudgedShown, link("", { view: "run" }, "the Run view"))];
}

/** @param {import("./model.js").Counts} counts */
function headline({ Killed, Timeout, Survived, NoCoverage }) {
  const missed = Survived + NoCoverage;
  const counted = missed + Killed + Timeout;
  if (counted === 0) return "No score: there is nothing to count";
  let where = words.scope.length > 0 ? " in scope" : "";
  if (sample) where = ` in a sample drawn from ${sample.population.toLocaleString("en")}`;
  if (missed > 0) return `The tests miss ${missed.toLocaleString("en")} of ${plural(counted, "mutant")}${where}`;
  return `The tests detect ${counted === 1 ? "the one mutant" : `all ${plural(counted, "mutant")}`}${where}`;
}

/**
 * @param {Mutant[]} group
 * @param {boolean} hasUnjudged
 */
function hero(group, hasUnjudged) {
  const counts = tally(group);
  const ring = element("div", `ring ${gradeOf(counts, hasUnjudged)}`, scoreLabel(counts, hasUnjudged));
  ring.style.setProperty("--filled", `${scoreOf(counts) ?? 0}%`);

  const fileCount = new Set(group.map((mutant) => mutant.file)).size;
  const date = run.date && Date.parse(run.date) > 0 && new Date(run.date).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  const filtered = state.matching.length < mutants.length && "filtered";
  const subline = [filtered, plural(fileCount, "file"), date, run.seconds && duration(run.seconds), run.setup].filter(Boolean).join(" · ");

  /** @type {[number, string][]} */
  const warnings = [
    [counts.Pending + counts.RuntimeError, `incomplete: no verdict for ${plural(counts.Pending + counts.RuntimeError, "mutant")}`],
    [run.notices?.length ?? 0, plural(run.notices?.length ?? 0, "notice")],
    [run.flakyTests?.length ?? 0, plural(run.flakyTests?.length ?? 0, "flaky or failing test")],
  ];
  const alerts = warnings.filter(([count]) => count > 0).map(([, text]) => link("alert", { view: "run" }, text));
  return element("div", "card hero", ring, element("div", "summary",
    element("h1", "", headline(counts)), element("p", "muted", subline), statusBar(counts), alerts.length > 0 && element("div", "alerts", ...alerts)));
}
