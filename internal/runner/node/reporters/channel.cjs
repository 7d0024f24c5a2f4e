"use strict";
// The report that the supervisor reads however the tests end: lines in a shared file, after a header with their length.

// Tests replace these in their modules.
const { readSync, writeSync } = require("node:fs");
const { relative, resolve } = require("node:path");
const { stringify } = JSON;
const exit = process.exit.bind(process);

const DESCRIPTOR = 4;
const LENGTH_AT = 24;
const REPORT_AT = 64;
const MAX_TEXT = 1000;

const root = process.env.MUTBOX_ROOT ?? "";
const stops = Boolean(process.env.MUTBOX_STOP);
const started = process.cwd();

/** @param {object} event */
function append(event) {
  const line = Buffer.from(stringify(event) + "\n");
  const length = Buffer.alloc(8);
  readSync(DESCRIPTOR, length, 0, 8, LENGTH_AT);
  const before = Number(length.readBigUInt64LE());
  writeSync(DESCRIPTOR, line, 0, line.length, REPORT_AT + before);
  length.writeBigUInt64LE(BigInt(before + line.length));
  writeSync(DESCRIPTOR, length, 0, 8, LENGTH_AT);
}

/**
 * @param {"runner" | "start" | "passed" | "failed" | "skipped" | "fault"} event
 * @param {{file?: string, name?: string, message?: unknown}} about
 */
function emit(event, { file, name, message }) {
  const text = String(message ?? "").slice(0, MAX_TEXT);
  append({ event, file: relative(root, resolve(started, file ?? ".")), name, message: text });
  if (stops && event === "failed") exit(1);
}

/** @param {string} name */
function begin(name) {
  emit("runner", { name: `node ${process.versions.node}, ${name}` });
}

module.exports = { append, begin, emit };
