import { duration, element, plural } from "./dom.js";
import { mutants, run, tally, unjudged, words } from "./model.js";
import { unjudgedCard } from "./scope.js";
import { bullets, facts, maxBullets, section } from "./widgets.js";

/** @returns {import("./widgets.js").View} */
export function runView() {
  const flaky = (run.flakyTests ?? []).map(({ name, failures, runs, reason }) => {
    const record = failures === runs ? `always fails (${plural(runs, "run")})` : `failed ${failures} of ${plural(runs, "run")}`;
    return `${name} ${record}${reason ? `: ${reason}` : ""}`;
  });
  const counts = tally(mutants);
  const open = counts.Pending + counts.RuntimeError;
  const gaps = [
    open && `no verdict for ${plural(open, "mutant")}`,
    counts.outdated && plural(counts.outdated, "outdated verdict"),
    unjudged.length && "some code was not judged",
  ].filter(Boolean);
  const byPath = [...Map.groupBy(mutants, (mutant) => mutant.mutbox?.path)].filter(([path]) => path);
  const phases = Object.entries(run.phases ?? {}).sort((a, b) => b[1] - a[1]);
  const about = facts([
    ["Result", gaps.length > 0 ? `incomplete: ${gaps.join(" · ")}` : "complete"],
    ["Set-up", run.setup],
    ["Command", run.command?.join(" ")],
    ["Scope", words.scope.join("\n") || (run.version && "the whole project")],
    ["Verdicts", byPath.map(([path, group]) => `${group.length} ${path}`).join(" · ")],
    ["Verified", run.verified ? `${run.verified}, of which ${run.changed} changed` : ""],
    ["Time", run.seconds ? duration(run.seconds) : ""],
    ["Phases", phases.map(([name, seconds]) => `${name} ${duration(seconds)}`).join(" · ")],
    ["Version", run.version],
  ]);
  /** @param {string[]} items */
  const listed = (items) => (items.length ? bullets("notices", items) : element("p", "muted", "None."));
  /** @type {(title: string, body: Node) => HTMLElement} */
  const card = (title, body) => element("div", "card padded", section(title, body));
  const sheet = element("div", "sheet",
    card("This run", about),
    unjudgedCard(unjudged, maxBullets, "the JSON report"),
    card("Notices", listed(run.notices ?? [])),
    card("Flaky or failing tests, which kill nothing", listed(flaky)));
  return { content: [sheet] };
}
