// Starts the project's AVA, and reports what its main process hears from the test files. AVA takes no reporter of ours.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

import channel from "./channel.cjs";

/** @typedef {{label?: string, formatted?: string}} Detail */
/** @typedef {{message?: string, formattedError?: string, formatted?: string, formattedDetails?: Detail[], values?: Detail[]}} Failure */
/** @typedef {{type: string, testFile?: string, title?: string, duration?: number, skip?: boolean, todo?: boolean, err?: Failure}} Event */

const FAULTS = ["hook-failed", "uncaught-exception", "unhandled-rejection", "internal-error", "worker-failed", "shared-worker-error", "process-exit", "timeout"];

/** @param {Failure} [failure] */
function describe({ message, formattedError, formatted, formattedDetails, values } = {}) {
  const details = (formattedDetails ?? values ?? []).flatMap((detail) => [detail.label, detail.formatted]);
  // A label may repeat the message, and then leads into the error itself.
  const repeated = message && details[0]?.startsWith(message);
  return [!repeated && message, formattedError, formatted, ...details].filter(Boolean).join("\n");
}

/** @param {Event} event */
function report({ type, testFile: file, title: name, duration: ms, skip, todo, err }) {
  if (type === "test-passed") channel.emit("passed", { file, name, ms });
  else if (type === "test-failed") channel.emit("failed", { file, name, ms, message: describe(err) });
  else if (type === "selected-test" && (skip || todo)) channel.emit("skipped", { file, name });
  else if (FAULTS.includes(type)) channel.emit("fault", { file, message: describe(err) || type });
}

// The package exports neither its manifest nor its program.
const manifest = createRequire(resolve("package.json")).resolve.paths("ava")?.map((folder) => join(folder, "ava/package.json")).find(existsSync);
if (!manifest) throw new Error("Cannot find package 'ava'");
const inAva = (/** @type {string} */ name) => join(realpathSync(manifest), "..", name);
const { bin } = JSON.parse(readFileSync(manifest, "utf8"));

// With a version that lacks this, the exit status alone tells.
const status = await import(pathToFileURL(inAva("lib/run-status.js")).href).catch(() => undefined);
const prototype = (status?.default ?? status?.RunStatus)?.prototype;
const emitStateChange = prototype?.emitStateChange;
if (emitStateChange) {
  channel.begin("ava");
  prototype.emitStateChange = function (/** @type {Event} */ event) {
    report(event);
    return emitStateChange.call(this, event);
  };
}
process.argv[1] = inAva(bin.ava ?? bin);
await import(pathToFileURL(process.argv[1]).href);
