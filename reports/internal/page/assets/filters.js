import { byId, element } from "./dom.js";
import { mutants, statuses, tally, words } from "./model.js";
import { go, state } from "./state.js";

/** Builds the filter controls once, so that they keep the focus, and returns a function that updates them. */
export function mountFilters() {
  const totals = tally(mutants);
  const picked = () => state.place.status.split(",").filter(Boolean);
  const chips = statuses.filter((status) => totals[status] > 0).map((status) => {
    const count = element("b", "");
    const chip = element("button", `chip ${status}`, words.statuses[status], count);
    chip.onclick = () => {
      const others = picked().filter((other) => other !== status);
      go({ status: (picked().includes(status) ? others : [...others, status]).join(",") });
    };
    return { status, chip, count };
  });

  const operators = element("select", "", new Option("All operators", ""));
  operators.ariaLabel = "Operator";
  for (const name of [...new Set(mutants.map((mutant) => mutant.mutatorName))].sort()) {
    operators.append(Object.assign(element("option", "", name), { value: name }));
  }
  operators.onchange = () => go({ operator: operators.value });

  const clear = element("button", "clear", "Clear filters");
  clear.onclick = () => go({ status: "", operator: "", search: "" });

  const search = /** @type {HTMLInputElement} */ (byId("search"));
  search.oninput = () => go({ search: search.value, view: "mutants", mutant: "" });

  byId("filters").append(...chips.map(({ chip }) => chip), operators, clear);
  return () => {
    const counts = tally(state.matching);
    for (const { status, chip, count } of chips) {
      chip.ariaPressed = String(picked().includes(status));
      count.textContent = counts[status].toLocaleString("en");
    }
    operators.value = state.place.operator;
    if (search.value !== state.place.search) search.value = state.place.search;
    clear.hidden = !(state.place.status || state.place.operator || state.place.search);
  };
}
