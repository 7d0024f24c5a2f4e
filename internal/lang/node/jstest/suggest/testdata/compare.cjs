// Takes {switched, written: {ID: source}} on standard input. It fails unless the switched source, with a mutant on,
// gives what the source with that mutant written in gives. Each source defines a function named results.
const assert = require("node:assert");
const { readFileSync } = require("node:fs");
const { runInNewContext } = require("node:vm");

/** @type {(source: string, mutant: string) => string} */
function resultsOf(source, mutant) {
  let active = "";
  const scope = { mutboxIsOn: (/** @type {string} */ id) => id === active, results: () => {} };
  runInNewContext(source, scope);
  active = mutant;
  try {
    return JSON.stringify(scope.results());
  } catch (error) {
    return /** @type {Error} */ (error).name;
  }
}

const { switched, written } = JSON.parse(readFileSync(0, "utf8"));
for (const [id, source] of Object.entries(written)) assert.equal(resultsOf(switched, id), resultsOf(source, ""), source);
