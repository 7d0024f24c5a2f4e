// The first test file of a worker that is reused. It leaves the worker as each later file is to find it.

// @ts-expect-error The project's own Vitest answers to this name.
import { test } from "vitest";

test("opens the worker", () => {});
