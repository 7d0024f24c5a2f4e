// Runs first in the worker of each test file, and follows it from test to test.

import { createRequire } from "node:module";

// @ts-expect-error The project's own Vitest answers to this name.
import { afterAll, afterEach, beforeEach, expect, inject, vi } from "vitest";

const requireOurs = createRequire(process.env.MUTBOX_REPORTERS ?? "");
/** @type {typeof import("./channel.cjs")} */
const { inProject } = requireOurs("./channel.cjs");
/** @type {typeof import("./tracing.cjs")} */
const { begin, enter } = requireOurs("./tracing.cjs");

/** @typedef {{name: string, suite?: Task, file?: {projectName?: string}}} Task */

/** @returns {string} */
const nameOf = (/** @type {Task} */ task) => (task.suite ? `${nameOf(task.suite)} > ${task.name}` : task.name);

/** @type {{steps?: import("./tracing.cjs").Steps, isReused: boolean}} */
const { steps, isReused } = inject("mutbox");
const file = expect.getState().testPath;
if (steps) begin(steps, file);
if (isReused) {
  /** @type {typeof import("./vitest-reused.cjs")} */
  const reused = requireOurs("./vitest-reused.cjs");
  await reused.begin(vi);
  afterAll(() => reused.end());
}
beforeEach((/** @type {{task: Task}} */ { task }) => enter({ file, name: inProject(task.file?.projectName, nameOf(task)) }));
afterEach(() => enter({ file }));
afterAll(() => enter({ file }));
