import { resolve } from "node:path";

import channel from "./channel.cjs";
import tracing from "./tracing.cjs";

/** @typedef {{message?: string, stack?: string, failureType?: string, cause?: Failure}} Failure */
/**
 * @typedef {{name: string, nesting: number, file?: string, skip?: unknown, todo?: unknown, message?: string,
 *   details?: {type?: string, duration_ms?: number, error?: Failure}}} Data
 */

/** @param {AsyncIterable<{type: string, data: Data}>} events */
export default async function* report(events) {
  channel.begin("node:test");
  /** @type {string[]} */
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:stdout" || type === "test:stderr") yield data.message;
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;

    const error = data.details?.error;
    const cause = error?.cause ?? error;
    const name = titles.slice(0, data.nesting + 1).join(" > ");
    const about = { file: data.file, name, message: cause?.message ?? cause, ms: data.details?.duration_ms };
    const isFile = data.file !== undefined && resolve(data.name) === data.file;
    if (error) yield `failed: ${about.name}\n${cause?.stack ?? cause}\n`;
    if (data.skip !== undefined && !error || data.todo !== undefined) channel.emit("skipped", about);
    // A file with no tests of its own is one test, which fails if it throws.
    else if (data.details?.type !== "suite") channel.emit(error ? "failed" : "passed", isFile ? { ...about, name: "the file" } : about);
    else if (error && error.failureType !== "subtestsFailed") channel.emit("fault", about);
  }
  // A file that the server starts has no parent to say so.
  if (titles.length === 0 && tracing.isServed()) channel.emit("passed", { file: process.argv[1], name: "the file" });
}
