import { byId } from "./dom.js";

/**
 * @typedef {import("mutation-testing-report-schema").MutationTestResult} Schema
 * @typedef {{path?: string, verified?: boolean, cached?: boolean, check?: string, function?: string,
 *   coveringTests?: number, failure?: string, pattern?: string, mutatedPattern?: string, outdated?: boolean}} Details
 * @typedef {{name: string, failures: number, runs: number, reason?: string}} FlakyTest
 * @typedef {{file: string, firstLine?: number, lastLine?: number, reason: string}} Unjudged
 * @typedef {{size: number, population: number}} Sample
 * @typedef {{version?: string, project?: string, date?: string, notices?: string[], flakyTests?: FlakyTest[], setup?: string, seconds?: number,
 *   verified?: number, changed?: number, phases?: Record<string, number>, command?: string[],
 *   scope?: {sample?: Sample, mixed?: boolean}, unjudged?: Unjudged[], outdated?: string}} Run
 * @typedef {{path: string, language: string, source: string, lineStarts: number[], mutants: Mutant[]}} SourceFile
 * @typedef {import("mutation-testing-report-schema").MutantResult & {mutbox?: Details, file: SourceFile,
 *   order: number, line: number, lastLine: number, start: number, end: number, gap?: Gap}} Mutant
 * @typedef {{rank: number, advice: string, example?: string, mutants: Mutant[]}} Gap
 * @typedef {Record<string, number>} Counts
 */

/** @type {Schema & {mutbox?: Run}} */
const report = JSON.parse(byId("report").textContent);

/**
 * @type {{statuses: Record<string, string>, stories: Record<string, string>, scope: string[],
 *   gaps: {advice: string, example?: string, file: string, mutants: string[]}[]}}
 */
export const words = JSON.parse(byId("words").textContent);
export const statuses = ["Killed", "Timeout", "Survived", "NoCoverage", "CompileError", "Ignored", "RuntimeError", "Pending"];
for (const mutant of Object.values(report.files).flatMap((file) => file.mutants)) {
  // A status that the schema does not name is no verdict.
  if (!statuses.includes(mutant.status)) Object.assign(mutant, { status: "RuntimeError", statusReason: `its status is ${mutant.status}` });
}
export const run = report.mutbox ?? {};
export const unjudged = run.unjudged ?? [];
const drawn = run.scope?.sample;
/** The sample that the run drew, unless it took every mutant. */
export const sample = drawn && drawn.size < drawn.population ? drawn : undefined;
export const thresholds = report.thresholds;
export const testNames = new Map(
  Object.values(report.testFiles ?? {}).flatMap((file) => file.tests.map((test) => [test.id, test.name])),
);
export const files = new Map(
  Object.keys(report.files).sort(inTreeOrder).map((path) => [path, indexFile(path, report.files[path])]),
);
export const mutants = [...files.values()].flatMap((file) => file.mutants);
mutants.forEach((mutant, order) => (mutant.order = order));

const undetectedByPlace = new Map(mutants.filter(isUndetected).map((mutant) => [`${mutant.file.path}\0${mutant.id}`, mutant]));
/** @type {Gap[]} */
export const gaps = words.gaps
  .map(({ advice, example, file, mutants: ids }, index) => ({ rank: index + 1, advice, example, mutants: ids.flatMap((id) => undetectedByPlace.get(`${file}\0${id}`) ?? []) }))
  .filter((gap) => gap.mutants.length > 0);
for (const gap of gaps) gap.mutants.forEach((mutant) => (mutant.gap = gap));

/**
 * @param {string} a
 * @param {string} b
 */
function inTreeOrder(a, b) {
  return a.replaceAll("/", "\0") < b.replaceAll("/", "\0") ? -1 : 1;
}

/**
 * Gives each mutant its offsets, and lines counted from 0. Positions outside the text move to the nearest inside.
 * @param {string} path
 * @param {Schema["files"][string]} entry
 * @returns {SourceFile}
 */
function indexFile(path, { language, source, mutants: results }) {
  const lineStarts = [0];
  for (let at = source.indexOf("\n"); at >= 0; at = source.indexOf("\n", at + 1)) lineStarts.push(at + 1);
  /** @type {SourceFile} */
  const file = { path, language, source, lineStarts, mutants: [] };
  /** @param {{line: number, column: number}} position */
  const locate = ({ line, column }) => {
    if (line > lineStarts.length) return [lineStarts.length - 1, source.length];
    const index = Math.max(line, 1) - 1;
    return [index, Math.min(lineStarts[index] + Math.max(column, 1) - 1, lineEnd(file, index))];
  };
  file.mutants = results.map((result) => {
    const [line, start] = locate(result.location.start);
    const [lastLine, end] = locate(result.location.end);
    return Object.assign(result, { file, order: 0, line, lastLine: Math.max(line, lastLine), start, end: Math.max(start, end) });
  });
  file.mutants.sort((a, b) => a.start - b.start);
  return file;
}

/**
 * The offset at which a line ends, before its LF or CRLF.
 * @param {SourceFile} file
 * @param {number} line
 */
export function lineEnd({ source, lineStarts }, line) {
  const end = line + 1 < lineStarts.length ? lineStarts[line + 1] - 1 : source.length;
  return source[end - 1] === "\r" ? end - 1 : end;
}

/** @param {Mutant} mutant */
export function isUndetected({ status }) {
  return status === "Survived" || status === "NoCoverage";
}

/**
 * The start of the code that a mutant replaces.
 * @param {Mutant} mutant
 * @param {number} limit
 */
export function originalCode({ file, start, end }, limit) {
  return file.source.slice(start, Math.min(end, start + limit));
}

/**
 * Counts the mutants of each status, and beside them the outdated ones.
 * @param {Mutant[]} group
 * @returns {Counts}
 */
export function tally(group) {
  const counts = Object.fromEntries([...statuses, "outdated"].map((key) => [key, 0]));
  for (const { status, mutbox } of group) {
    counts[status]++;
    if (mutbox?.outdated) counts.outdated++;
  }
  return counts;
}

/**
 * The score in percent, rounded down to a tenth as in the terminal, or null with nothing to count.
 * @param {Counts} counts
 */
export function scoreOf({ Killed, Timeout, Survived, NoCoverage }) {
  const counted = Killed + Timeout + Survived + NoCoverage;
  return counted ? Math.floor((1000 * (Killed + Timeout)) / counted) / 10 : null;
}

/**
 * Finds a mutant by its id or a unique prefix. Other tools repeat ids across files, so path is searched first.
 * @param {string} id
 * @param {string} path
 */
export function findMutant(id, path) {
  const matches = mutants.filter((mutant) => mutant.id.startsWith(id));
  const exact = matches.filter((mutant) => mutant.id === id);
  return exact.find((mutant) => mutant.file.path === path) ?? exact[0] ?? (matches.length === 1 ? matches[0] : undefined);
}
