// Finds the functions that give their result to a callback after they have returned. A test must wait for that.
const { callsIn, copyOf } = require("./scenario.cjs");

/** @import {Scenario, Step} from "./scenario.cjs" */

/** @param {Step} step */
const endsWithSpy = ({ args, isNew, isAwaited, access }) => args.at(-1)?.kind === "spy" && !isNew && !isAwaited && !access;

/** @param {Step} step */
const awaitCallback = (step) => Object.assign(step, { args: step.args.slice(0, -1), callsBack: true, isAwaited: true });

/**
 * Tries one call of each function that is given a callback last. If that is called late, it changes all steps of that function in place.
 * @param {Scenario[]} seeds
 * @param {import("./trial.cjs").Trials} trials
 * @param {number} deadline
 */
async function awaitCallbacks(seeds, trials, deadline) {
  const tried = new Set();
  for (const scenario of seeds) {
    const { callee } = scenario.steps[scenario.steps.length - 1];
    if (!endsWithSpy(scenario.steps[scenario.steps.length - 1]) || tried.size === tried.add(callee).size) continue;
    const [plain, awaiting] = [copyOf(scenario), copyOf(scenario)];
    awaitCallback(awaiting.steps[awaiting.steps.length - 1]);
    const [{ facts } = { facts: new Map() }] = await trials.runAll([{ scenario: plain, timing: "real" }], deadline);
    const wasCalled = [...facts.keys()].some((path) => /^calls\d*\[0\]/.test(path));
    const [waited] = wasCalled ? [] : await trials.runAll([{ scenario: awaiting }], deadline);
    if (!waited?.isUsable || waited.thrown !== undefined) continue;
    for (const step of seeds.flatMap(callsIn)) if (step.callee === callee && endsWithSpy(step)) awaitCallback(step);
  }
}

module.exports = { awaitCallbacks };
