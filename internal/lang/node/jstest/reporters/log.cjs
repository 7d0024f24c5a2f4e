// Numbers the calls in each test, and writes the log that internal/explain reads.
const { appendFileSync } = require("node:fs");

const maxCallsInTest = 200;
const maxCalls = 5000;
const maxCallsOfAllSubjects = 100_000;

/** @type {Map<string, number>} */
const calls = new Map();
/** @type {Set<string>} */
const cut = new Set();

/**
 * @param {string} log
 * @param {object} record
 */
const append = (log, record) => appendFileSync(log, `${JSON.stringify(record)}\n`);

/**
 * jest and vitest know the running test, and so does our reporter for mocha. Otherwise the place in a test file from which the call came stands for it.
 * @param {any} scope the function's global object
 */
function runningTest(scope) {
  const name = (scope[Symbol.for("expect-global")] ?? scope.expect)?.getState?.().currentTestName ?? Reflect.get(process, "mutboxTest");
  if (name) return String(name);
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 60;
  const frames = String(new Error().stack).split("\n").filter((frame) => !/node_modules|node:|reporters\/(log|observer|patterns)\.cjs/.test(frame));
  Error.stackTraceLimit = limit;
  const places = frames.map((frame) => /((?:[^\s/(]+\/)?[^\s/(]+:\d+):\d+\)?$/.exec(frame)?.[1]);
  return places.findLast((place) => place && /test|spec/i.test(place)) ?? "the tests";
}

/**
 * Returns nothing for a call that is past a limit.
 * @param {string} log
 * @param {string} subject
 * @param {any} scope
 */
function startRecord(log, subject, scope) {
  const count = (/** @type {string} */ key) => calls.get(key) ?? 0;
  if (count("all") < maxCallsOfAllSubjects && count(subject) < maxCalls) {
    const test = runningTest(scope);
    const inTest = `${subject} in ${test}`;
    if (count(inTest) < maxCallsInTest) {
      for (const key of ["all", subject, inTest]) calls.set(key, count(key) + 1);
      return { subject, test, index: count(inTest) };
    }
  }
  if (!cut.has(subject)) append(log, { subject, cut: true });
  cut.add(subject);
  return undefined;
}

module.exports = { append, startRecord };
