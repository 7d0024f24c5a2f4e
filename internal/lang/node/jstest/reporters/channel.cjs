"use strict";
// The report that the supervisor reads however the tests end: lines in a shared file, after a header with their length.

// Tests replace these in their modules.
const { fstatSync, openSync, readSync, writeSync } = require("node:fs");
const { relative, resolve } = require("node:path");
const { stringify } = JSON;
const exit = process.exit.bind(process);

const DESCRIPTOR = 4;
const FILE_SIZE = 256 << 20;
const LENGTH_AT = 24;
const REPORT_AT = 64;
const MAX_TEXT = 1000;

const root = process.env.MUTBOX_ROOT ?? "";
const stops = Boolean(process.env.MUTBOX_STOP);
const started = process.cwd();

/** A runner that starts itself anew, as mocha may, loses the descriptor. The shell that started it still has it. */
function findFile() {
  for (const open of [() => DESCRIPTOR, () => openSync(`/proc/${process.env.MUTBOX_SHELL}/fd/${DESCRIPTOR}`, "r+")]) {
    try {
      const descriptor = open();
      if (fstatSync(descriptor).size === FILE_SIZE) return descriptor;
    } catch {
      // Without the file, the exit status alone tells.
    }
  }
  return undefined;
}

const shared = findFile();

const length = Buffer.alloc(8);
let [held, isHolding] = ["", false];

function flush() {
  if (held === "") return;
  const lines = Buffer.from(held);
  held = "";
  if (shared === undefined) return;
  readSync(shared, length, 0, 8, LENGTH_AT);
  const before = Number(length.readBigUInt64LE());
  writeSync(shared, lines, 0, lines.length, REPORT_AT + before);
  length.writeBigUInt64LE(BigInt(before + lines.length));
  writeSync(shared, length, 0, 8, LENGTH_AT);
}

/** @param {object} event */
function append(event) {
  held += stringify(event) + "\n";
  if (!isHolding) flush();
}

/**
 * Keeps back the events of some work until the next event or flush, since a write takes as long as a small test.
 * @param {() => void} work
 */
function holding(work) {
  isHolding = true;
  try {
    work();
  } finally {
    isHolding = false;
  }
}

/**
 * @param {"runner" | "start" | "passed" | "failed" | "skipped" | "fault"} event
 * @param {{file?: string, name?: string, message?: unknown, ms?: number | null, again?: boolean}} about
 */
function emit(event, { file, name, message, ms, again }) {
  const text = String(message ?? "");
  // Whether TypeScript rejects a mutant depends on all its complaints, also those that are cut off.
  const diagnostics = text.length > MAX_TEXT ? [...new Set(text.match(/TS\d+:/g))] : undefined;
  append({ event, file: fromRoot(file), name, message: text.slice(0, MAX_TEXT), ms, again, diagnostics });
  if (!stops || event !== "failed") return;
  flush();
  exit(1);
}

/** @param {string} name */
function begin(name) {
  emit("runner", { name: `node ${process.versions.node}, ${name}` });
}

/**
 * Working out a path takes as long as a small test.
 * @type {Record<string, string>}
 */
const paths = Object.create(null);

/** @param {string | undefined} file */
function fromRoot(file) {
  return (paths[file ?? "."] ??= relative(root, resolve(started, file ?? ".")));
}

/**
 * One file may run in several projects of a framework, in any order. Only the project tells those tests apart.
 * @param {string | undefined} project
 * @param {string} name
 */
function inProject(project, name) {
  return project ? `[${project}] ${name}` : name;
}

/** @param {[number, number]} budget the CPU and wall time that the supervisor allows from now on, in microseconds */
function step([cpu, wall]) {
  if (shared === undefined) return;
  const header = new BigUint64Array([0n, BigInt(cpu), BigInt(wall)]);
  // A test's own process counts on from its parent.
  readSync(shared, header, 0, 8, 0);
  header[0]++;
  writeSync(shared, header, 0, header.byteLength, 0);
}

module.exports = { append, begin, emit, flush, fromRoot, holding, inProject, root, shared, step };
