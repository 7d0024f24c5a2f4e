import { element, plural } from "./dom.js";
import { gaps, originalCode, run } from "./model.js";
import { overview } from "./overview.js";
import { placeOf, state } from "./state.js";
import { adviceOf, command, link, nothingMatches, snippet } from "./widgets.js";

const gapsAtOnce = 50;

/**
 * Shows the score, and under it the ranked gaps that have a mutant which the filters show.
 * @returns {import("./widgets.js").View}
 */
export function gapView() {
  const shown = new Set(state.shown);
  const matching = gaps.filter(({ mutants }) => mutants.some((mutant) => shown.has(mutant)));
  const limit = Number(state.place.limit) || gapsAtOnce;
  const rest = matching.length - limit;
  const list = element("div", "card table",
    element("h2", "gaps-head", "Which tests to write ", element("span", "muted", `${plural(matching.length, "gap")}, the likeliest to hide a harmful bug first`)),
    ...matching.slice(0, limit).map(gapRow),
    rest > 0 && link("gaps-more", { limit: String(limit + gapsAtOnce) }, `Show ${Math.min(rest, gapsAtOnce)} more`));
  return { content: [element("div", "sheet", ...overview(state.matching, ""), matching.length > 0 ? list : nothingMatches())] };
}

/** @param {import("./model.js").Gap} gap */
function gapRow(gap) {
  const [lead] = gap.mutants;
  const change = element("code", "", element("del", "", snippet(originalCode(lead, 200))), " → ", element("ins", "", snippet(lead.replacement)));
  return element("div", "gap",
    element("span", `rank ${lead.status}`, gap.rank),
    link("gap-text", placeOf(lead),
      element("span", "advice", ...adviceOf(gap)),
      element("span", "muted", `${lead.file.path}:${lead.line + 1} · ${plural(gap.mutants.length, "mutant")} · `, change),
      gap.example && element("span", "example", element("span", "muted", "for example"), element("code", "", gap.example))),
    run.version && command(lead));
}
