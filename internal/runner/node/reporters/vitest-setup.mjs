// Runs first in the worker of each test file, and follows it from test to test.

import { createRequire } from "node:module";

// @ts-expect-error The project's own Vitest answers to this name.
import { afterAll, afterEach, beforeEach, expect } from "vitest";

/** @type {typeof import("./tracing.cjs")} */
const { beginInChild, enter } = createRequire(process.env.MUTBOX_REPORTERS ?? "")("./tracing.cjs");

/** @typedef {{name: string, suite?: Task}} Task */

/** @returns {string} */
const nameOf = (/** @type {Task} */ task) => (task.suite ? `${nameOf(task.suite)} > ${task.name}` : task.name);

const file = expect.getState().testPath;
beginInChild(file);
beforeEach((/** @type {{task: Task}} */ { task }) => enter({ file, name: nameOf(task) }));
afterEach(() => enter({ file }));
afterAll(() => enter({ file }));
