import { detailPane } from "./detail.js";
import { byId, element } from "./dom.js";
import { mountFilters } from "./filters.js";
import { gapView } from "./gaps.js";
import { listView } from "./list.js";
import { files, gaps, isUndetected, mutants, run } from "./model.js";
import { folderView, operatorView } from "./overview.js";
import { runView } from "./run.js";
import { outdatedLine, scopeLine } from "./scope.js";
import { sourceView } from "./source.js";
import { address, followAddress, go, placeOf, state } from "./state.js";
import { drawRows, phone, revealRow } from "./virtual.js";

const otherViews = new Map([["operators", operatorView], ["mutants", listView], ["run", runView]]);
const updateFilters = mountFilters();
byId("scope").append(...scopeLine());
byId("outdated").append(...outdatedLine());
if (run.project) {
  byId("project").append(element("span", "", run.project));
  document.title = `${byId("project").textContent} · ${document.title}`;
}
/** @type {string | undefined} */
let lastScene;

/** The tab that a place belongs to. The page opens on the gaps, if there are any. */
function currentTab() {
  const { view, path } = state.place;
  if (otherViews.has(view)) return view;
  return view === "files" || path || gaps.length === 0 ? "files" : "gaps";
}

function render() {
  const { place, selected } = state;
  const file = files.get(place.path);
  const tab = currentTab();
  const other = tab === "gaps" ? gapView : otherViews.get(tab);
  const { content, selectedRow, firstRow } = other?.() ?? (file ? sourceView(file) : folderView());
  for (const anchor of byId("tabs").querySelectorAll("a")) {
    const name = anchor.dataset.view;
    anchor.ariaCurrent = name === tab ? "page" : null;
    anchor.hidden = name === "gaps" && gaps.length === 0;
    anchor.href = address({ view: name === "gaps" ? "" : name, path: "", mutant: "", limit: "" });
  }
  updateFilters();

  const detail = byId("detail");
  detail.hidden = !place.mutant;
  detail.replaceChildren(selected ? detailPane(selected) : element("p", "empty", `This report has no single mutant with the id ${place.mutant}.`));
  detail.scrollTop = 0;

  const view = byId("view");
  const scene = other ? [tab, place.search, place.status, place.operator].join() : place.path;
  const isNewScene = scene !== lastScene;
  const scrollTop = isNewScene ? 0 : view.scrollTop;
  lastScene = scene;
  view.className = !other && file ? "source" : "";
  view.replaceChildren(...content);
  view.scrollTo(0, scrollTop);
  const row = selectedRow ?? (isNewScene ? firstRow : undefined);
  if (row !== undefined) revealRow(row);
  drawRows();
  view.querySelector(".site.selected")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  // The arrow keys scroll what has the focus.
  if (!byId("filters").contains(document.activeElement) && document.activeElement !== byId("search")) {
    (detail.scrollHeight > detail.clientHeight ? detail : view).focus({ preventScroll: true });
  }
}

/**
 * Selects the next or previous of the candidates, going round at the ends. With none selected it starts at the open path.
 * @param {import("./model.js").Mutant[]} candidates
 * @param {1 | -1} direction
 */
function step(candidates, direction) {
  const { path } = state.place;
  const here = state.selected?.order ?? mutants.findIndex(({ file }) => `${file.path}/`.startsWith(`${path}/`)) - 0.5;
  const target = direction > 0
    ? candidates.find(({ order }) => order > here) ?? candidates.at(0)
    : candidates.findLast(({ order }) => order < here) ?? candidates.at(-1);
  if (target) go(placeOf(target));
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}

const nextSurvivor = () => step(state.shown.filter(isUndetected), 1);
const previousSurvivor = () => step(state.shown.filter(isUndetected), -1);

/** @type {Record<string, () => unknown>} */
const keyActions = {
  n: nextSurvivor,
  p: previousSurvivor,
  j: () => step(state.shown, 1),
  k: () => step(state.shown, -1),
  t: switchTheme,
  "/": () => byId("search").focus(),
  "?": () => byId("keys").togglePopover(),
  Escape: () => (byId("keys").matches(":popover-open") ? byId("keys").hidePopover() : go({ mutant: "" })),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLInputElement) {
    if (event.key === "Escape" || event.key === "Enter") byId("view").focus();
    return;
  }
  const action = keyActions[event.key] ?? keyActions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  if (event.target instanceof HTMLElement && byId("filters").contains(event.target)) event.target.blur();
  action();
});
byId("next").onclick = nextSurvivor;
byId("previous").onclick = previousSurvivor;
byId("theme").onclick = switchTheme;
byId("view").addEventListener("scroll", drawRows, { passive: true });
addEventListener("resize", drawRows);
phone.onchange = render;
addEventListener("arrive", render);
addEventListener("hashchange", followAddress);
followAddress();
