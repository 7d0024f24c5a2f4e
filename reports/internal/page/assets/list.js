import { element } from "./dom.js";
import { originalCode } from "./model.js";
import { placeOf, state } from "./state.js";
import { rowHeight, virtualList } from "./virtual.js";
import { badge, link, nothingMatches, snippet } from "./widgets.js";

/** @returns {import("./widgets.js").View} */
export function listView() {
  const { shown, selected } = state;
  if (shown.length === 0) return { content: [nothingMatches()] };
  const rows = virtualList("", shown.length, rowHeight(), (index) => {
    const mutant = shown[index];
    return link(mutant === selected ? "mutant-row selected" : "mutant-row", placeOf(mutant),
      element("span", "", badge(mutant)),
      element("span", "where", element("bdi", "", `${mutant.file.path}:${mutant.line + 1}`)),
      element("span", "muted", mutant.mutbox?.outdated && "outdated · ", mutant.mutatorName),
      element("code", "", element("del", "", snippet(originalCode(mutant, 200))), " → ", element("ins", "", snippet(mutant.replacement))));
  });
  const selectedRow = selected && shown.includes(selected) ? shown.indexOf(selected) : undefined;
  return { content: [element("div", "sheet wide", element("div", "card table", rows))], selectedRow };
}
