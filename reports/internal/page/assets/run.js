import { duration, element, plural } from "./dom.js";
import { mutants, run, tally } from "./model.js";
import { bullets, facts, section } from "./widgets.js";

/** @returns {import("./widgets.js").View} */
export function runView() {
  const flaky = (run.flakyTests ?? []).map(({ name, failures, runs, reason }) => {
    const record = failures === runs ? `always fails (${plural(runs, "run")})` : `failed ${failures} of ${plural(runs, "run")}`;
    return `${name} ${record}${reason ? `: ${reason}` : ""}`;
  });
  const counts = tally(mutants);
  const open = counts.Pending + counts.RuntimeError;
  const byPath = [...Map.groupBy(mutants, (mutant) => mutant.mutbox?.path)].filter(([path]) => path);
  const phases = Object.entries(run.phases ?? {}).sort((a, b) => b[1] - a[1]);
  const about = facts([
    ["Result", open ? `incomplete: no verdict for ${plural(open, "mutant")}` : "complete"],
    ["Set-up", run.setup],
    ["Command", run.command?.join(" ")],
    ["Scope", Object.entries(run.scope ?? {}).map(([kind, names]) => `${kind}: ${names.join(", ")}`).join(" · ")],
    ["Verdicts", byPath.map(([path, group]) => `${group.length} ${path}`).join(" · ")],
    ["Verified", run.verified ? `${run.verified}, of which ${run.changed} changed` : ""],
    ["Time", run.seconds ? duration(run.seconds) : ""],
    ["Phases", phases.map(([name, seconds]) => `${name} ${duration(seconds)}`).join(" · ")],
    ["Version", run.version],
  ]);
  /** @param {string[]} items */
  const listed = (items) => (items.length ? bullets("notices", items) : element("p", "muted", "None."));
  const cards = [
    section("This run", about),
    section("Notices", listed(run.notices ?? [])),
    section("Flaky or failing tests, which kill nothing", listed(flaky)),
  ];
  return { content: [element("div", "sheet", ...cards.map((card) => element("div", "card padded", card)))] };
}
