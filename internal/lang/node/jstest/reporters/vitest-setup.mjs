// Runs first in the worker of each test file, and follows it from test to test.

import { createRequire } from "node:module";

// @ts-expect-error The project's own Vitest answers to this name.
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";

const requireOurs = createRequire(process.env.MUTBOX_REPORTERS ?? "");
/** @type {typeof import("./channel.cjs")} */
const { inProject } = requireOurs("./channel.cjs");
/** @type {typeof import("./tracing.cjs")} */
const { beginInChild, enter } = requireOurs("./tracing.cjs");

/** @typedef {{name: string, suite?: Task, file?: {projectName?: string}, tasks?: Task[], meta: object, [option: string]: unknown}} Task */

/** @returns {string} */
const nameOf = (/** @type {Task} */ task) => (task.suite ? `${nameOf(task.suite)} > ${task.name}` : task.name);

/**
 * @param {Task} task
 * @param {{again: number, repeated: string[]}} asked
 */
function addRepeats(task, asked) {
  for (const inner of task.tasks ?? []) addRepeats(inner, asked);
  // With these options, a failed run may still end as a pass.
  if (task.tasks || task.repeats || task.retry || task.fails || task.concurrent) return;
  if (!asked.repeated.includes(inProject(task.file?.projectName, nameOf(task)))) return;
  task.repeats = asked.again;
  Object.assign(task.meta, { mutboxAgain: true });
}

const { MUTBOX_REPEATS: repeats } = process.env;
// The arguments of this hook differ from version to version.
if (repeats) beforeAll(() => addRepeats(Reflect.get(globalThis, "__vitest_worker__").current, JSON.parse(repeats)));

const file = expect.getState().testPath;
beginInChild(file);
beforeEach((/** @type {{task: Task}} */ { task }) => enter({ file, name: inProject(task.file?.projectName, nameOf(task)) }));
afterEach(() => enter({ file }));
afterAll(() => enter({ file }));
