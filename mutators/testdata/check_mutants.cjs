// Reads mutants as JSON lines, and prints those that are malformed or that join or split statements.
// Its argument is the folder of the typescript package.
const { readFileSync } = require("node:fs");
const process = require("node:process");
const vm = require("node:vm");

/** @type {typeof import("typescript")} */
const ts = require(process.argv[2]);

/**
 * Returns the first complaint of V8, which also knows the early errors, or "".
 * @param {string} text
 * @returns {string}
 */
function engineFault(text) {
  try {
    new vm.Script(text);
    return "";
  } catch (error) {
    return String(error);
  }
}

/**
 * @param {string} path
 * @param {string} text
 * @returns {{faults: number, statements: number}}
 */
function read(path, text) {
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest);
  const statements = file.statements.filter((statement) => !ts.isEmptyStatement(statement)).length;
  return { faults: Reflect.get(file, "parseDiagnostics").length, statements };
}

for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const { path, original, mutated, operator, label } = JSON.parse(line);
  const [before, after] = [read(path, original), read(path, mutated)];
  const lost = before.statements - after.statements;
  if (after.faults > before.faults || (path.endsWith(".js") && engineFault(mutated) && !engineFault(original))) {
    console.log(`${label}: does not parse`);
  } else if (lost !== 0 && !(lost === 1 && /^(statement|guard)_removal$/.test(operator))) {
    console.log(`${label}: has ${after.statements} statements, not ${before.statements}`);
  }
}
