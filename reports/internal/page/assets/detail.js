import { duration, element, plural } from "./dom.js";
import { isUndetected, run, testNames, words } from "./model.js";
import { diffLine, diffSide } from "./source.js";
import { placeOf, state } from "./state.js";
import { adviceOf, badge, bullets, command, facts, link, section } from "./widgets.js";

/** @typedef {import("./model.js").Mutant} Mutant */

const maxDiffLines = 200;

/** @type {Record<string, string>} */
const meanings = {
  Killed: "The tests fail with this change.",
  Timeout: "With this change the tests ran past their time budget.",
  Survived: "All tests pass with this change.",
  NoCoverage: "No trusted test reaches this code.",
  CompileError: "The compiler or the type checker rejects this change.",
  Ignored: "This mutant was skipped, and does not count.",
  RuntimeError: "The run failed to get a verdict.",
  Pending: "This mutant has not run yet.",
};

/**
 * Builds the panel that shows everything the report knows about one mutant.
 * @param {Mutant} mutant
 */
export function detailPane(mutant) {
  const details = mutant.mutbox ?? {};
  const close = link("close", { mutant: "" }, "×");
  close.ariaLabel = "Close";
  const permalink = element("a", "permalink", mutant.id);
  permalink.href = `#${new URLSearchParams({ path: mutant.file.path, mutant: mutant.id })}`;
  permalink.title = "Link to this mutant";
  const undetected = state.shown.filter(isUndetected);
  const rank = undetected.indexOf(mutant) + 1;
  const effort = [mutant.testsCompleted && plural(mutant.testsCompleted, "test"), mutant.duration && duration(mutant.duration / 1000)];
  const story = storyOf(mutant);
  const covering = Math.max(details.coveringTests ?? 0, mutant.coveredBy?.length ?? 0);
  const killers = mutant.killedBy ?? [];

  return element("div", "",
    element("div", "detail-head", badge(mutant), details.outdated && element("span", "alert", "outdated"), permalink, close),
    element("h2", "", mutant.mutatorName),
    element("p", "place", link("", { ...placeOf(mutant), view: "" }, `${mutant.file.path}:${mutant.line + 1}`),
      rank > 0 && element("span", "muted", rank, " of ", undetected.length, " undetected")),
    diffBlock(mutant),
    mutant.gap && section(`Which test to write: gap ${mutant.gap.rank}`, element("p", "advice", ...adviceOf(mutant.gap))),
    section("Verdict", element("p", "", meanings[mutant.status]), facts([
      ["Reason", mutant.statusReason],
      ["Note", mutant.description],
      ["Function", details.function && element("code", "", details.function)],
      ["Pattern", details.pattern && element("code", "", `${details.pattern} → ${details.mutatedPattern ?? ""}`)],
      ["Ran", effort.filter(Boolean).join(" · ")],
    ])),
    story.length > 0 && section("How it was reached", bullets("story", story)),
    killers.length > 0 && section("Killed by", testList(killers, killers.length)),
    details.failure && section("Failure", element("pre", "", details.failure)),
    covering > 0 && section(`Run by ${plural(covering, "test")}`, testList(mutant.coveredBy ?? [], covering)),
    run.version && section("In a terminal", command(mutant)));
}

/** @param {Mutant} mutant */
function storyOf({ mutbox = {}, static: atLoad, status }) {
  const { check, verified, cached, outdated } = mutbox;
  const withoutTests = new Map([["NoCoverage", "unreached"], ["CompileError", "rejected"]]);
  const path = (mutbox.path === "switched" && withoutTests.get(status)) || mutbox.path;
  const told = new Map(Object.entries(words.stories));
  const holding = [atLoad && "static", path, check, verified && !check && "verified", cached && "cached", outdated && "outdated"];
  return holding.flatMap((fact) => told.get(fact || "") ?? []);
}

/** @param {Mutant} mutant */
function diffBlock(mutant) {
  const sides = {
    removed: diffSide(mutant, mutant.file.source.slice(mutant.start, mutant.end)),
    added: diffSide(mutant, mutant.replacement),
  };
  const block = element("div", "diff");
  const indent = sides.removed.length === 1 && sides.added.length <= 1 ? sides.removed[0][0].search(/\S|$/) : 0;
  for (const [name, lines] of Object.entries(sides)) {
    for (const [before, ...rest] of lines.slice(0, maxDiffLines)) block.append(element("div", name, diffLine([before.slice(indent), ...rest])));
    if (lines.length > maxDiffLines) block.append(element("div", "muted", `… ${plural(lines.length - maxDiffLines, "more line")}`));
  }
  if (mutant.replacement === undefined) block.append(element("div", "muted", "the report does not give the replacement"));
  return block;
}

/**
 * @param {string[]} ids
 * @param {number} count
 */
function testList(ids, count) {
  const list = bullets("tests", ids.map((id) => testNames.get(id) ?? id));
  if (ids.length > 0 && count > ids.length) list.append(element("li", "muted", `and ${count - ids.length} more`));
  return list;
}
