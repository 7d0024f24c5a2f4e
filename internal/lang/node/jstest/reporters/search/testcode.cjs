// Writes a test that pins what the original does in a scenario, where a mutant does something else.
const { programOf, quoted } = require("./scenario.cjs");

/** @import {Outcome} from "./trial.cjs" */

const maxMessage = 140;
const isPrivate = /\._|\["[_#]/;
// A text with these in it shows that an argument was of no use to the code.
const nonsense = /\[object |^["'].*(undefined|NaN)/;
const lastKey = /\.[\w$]+$|\["[^"]*"\]$/;
// It finds the variable that a fact is about.
const root = /^(?:[\w.]+\(|\[\.\.\.)*([\w$]+)/;

/**
 * Each form has the actual value at $1, and the expected one at $2. chai has no form for a promise that is rejected.
 * @type {Record<string, {same: string, equal: string, throws: string, passes: string, rejects?: string}>}
 */
const forms = {
  jest: {
    same: "expect($1).toBe($2)", equal: "expect($1).toStrictEqual($2)", throws: "expect(() => $1).toThrow($2)",
    passes: "expect(() => $1).not.toThrow()", rejects: "await expect($1).rejects.toThrow($2)",
  },
  chai: { same: "expect($1).to.equal($2)", equal: "expect($1).to.deep.equal($2)", throws: "expect(() => $1).to.throw($2)", passes: "expect(() => $1).not.to.throw()" },
  chaiAssert: { same: "assert.strictEqual($1, $2)", equal: "assert.deepEqual($1, $2)", throws: "assert.throws(() => $1, $2)", passes: "assert.doesNotThrow(() => $1)" },
  node: {
    same: "assert.strictEqual($1, $2)", equal: "assert.deepStrictEqual($1, $2)",
    throws: "assert.throws(() => $1, { message: $2 })", passes: "assert.doesNotThrow(() => $1)", rejects: "await assert.rejects($1, { message: $2 })",
  },
};
forms.nodeStrict = { ...forms.node, same: "assert.equal($1, $2)", equal: "assert.deepEqual($1, $2)" };

/** @type {(form: string, ...values: string[]) => string} */
const fill = (form, ...values) => form.replace(/\$(\d)/g, (_, number) => values[number - 1]);

/**
 * Returns the facts of the original that do not hold under the mutant.
 * @param {Outcome} original
 * @param {Outcome} mutated
 */
const changedFacts = (original, mutated) => [...original.facts].filter(([path, text]) => (mutated.facts.get(path) ?? "undefined") !== text || mutated.thrown !== undefined);

/**
 * Returns a fact for each property that only the mutant sets, which says that the original leaves it undefined.
 * @param {Outcome} original
 * @param {Outcome} mutated
 * @returns {[string, string][]}
 */
function absencesIn({ facts }, mutated) {
  // The facts stop at a limit, and a property beyond that only seems to be missing.
  const added = facts.has("…") ? [] : [...mutated.facts.keys()].filter((path) => !facts.has(path));
  return added.filter((path) => /^<[A-Z]/.test(facts.get(path.replace(lastKey, "")) ?? "")).map((path) => [path, "undefined"]);
}

/** @type {(original: Outcome, mutated: Outcome) => boolean} */
const differ = (original, mutated) => original.isUsable && !mutated.isLate && !mutated.hasEffect && (original.thrown !== mutated.thrown || changedFacts(original, mutated).length > 0);

/**
 * Returns undefined if no short test tells the two apart. The host puts the test's name in the place of the NUL.
 * @param {import("./variation.cjs").Candidate} candidate
 * @param {Outcome} original
 * @param {Outcome} mutated
 * @param {import("./scenario.cjs").Style} style
 */
function writeTest(candidate, original, mutated, style) {
  const form = forms[style.assertions];
  const [firstPath, value] = changedFacts(original, mutated)
    .filter(([each, text]) => !text.startsWith("<") && !text.startsWith("Symbol(") && !isPrivate.test(each))
    .sort(([a], [b]) => Number(root.exec(b)?.[1] === "result") - Number(root.exec(a)?.[1] === "result") || a.length - b.length)[0] ?? ["", ""];
  // If the mutant throws, every fact has changed, and some part of the result would only hide what the test is about.
  const isAboutThrowing = mutated.thrown !== undefined && !original.isAsync && (firstPath === "" || (value === "undefined" && firstPath !== "result"));
  const path = isAboutThrowing ? "" : firstPath;
  const [start, variable] = root.exec(path) ?? ["", ""];
  const { lines, call, needs } = programOf(candidate, style, (name) => name === variable);
  const awaited = original.isAsync ? `await ${call}` : call;
  const result = original.isListed ? `[...${awaited}]` : awaited;
  if (!differ(original, mutated) || (candidate.cost > 0 && nonsense.test(value))) return undefined;
  // An assignment gives only what it was given.
  if (variable === "result" && candidate.steps.at(-1)?.access === "set") return undefined;

  if (original.thrown !== undefined) {
    if (original.thrown.length > maxMessage || (original.isAsync && original.isListed)) return undefined;
    const message = quoted(original.thrown, style.quote);
    if (!original.isAsync) lines.push(fill(form.throws, result, message));
    else lines.push(form.rejects ? fill(form.rejects, call, message) : fill(form.same, `${awaited}.catch((error) => error.message)`, message));
  } else if (path) {
    if (variable !== "result") lines.push(original.isListed ? `Array.from(${awaited})` : awaited);
    const operand = variable !== "result" ? variable : original.isAsync && path !== variable ? `(${result})` : result;
    const actual = start.slice(0, -variable.length) + operand + path.slice(start.length);
    lines.push(fill(/^([[{/]|new |Buffer)/.test(value) ? form.equal : form.same, actual, value.startsWith('"') ? quoted(JSON.parse(value), style.quote) : value));
  } else if (isAboutThrowing) {
    lines.push(fill(form.passes, result));
  } else {
    return undefined;
  }
  const body = lines.map((line) => `${style.indent}${line}${style.semicolon}\n`).join("");
  const code = `${style.test}(${style.quote}\0${style.quote}, ${/\bawait /.test(body) ? "async " : ""}() => {\n${body}})${style.semicolon}`;
  // A test is better if it is near the project's own calls, is short, has no odd characters, and expects no error.
  const awkwardness = 25 * candidate.cost + body.length + 10 * (body.match(/\\|[^\0-~]/g)?.length ?? 0) + (original.thrown === undefined ? 0 : 30);
  // Few callers mind which of two errors they get.
  const isTelling = original.thrown === undefined || mutated.thrown === undefined;
  return { code, example: isTelling ? lines.join("\n") : "", imports: needs, awkwardness: awkwardness + (isTelling ? 0 : 100) };
}

module.exports = { absencesIn, differ, writeTest };
