"use strict";
// Ends a linter that a toolkit or a task runner starts, inside a test step that mutbox cannot split. It would kill a
// mutant that only looks wrong. A linter that a test starts runs as usual, since the test may need its answer.

// This says whether every Node.js process above this one only starts other programs.
const ONLY_STARTERS = "MUTBOX_ONLY_STARTERS";

const STARTER = /^([\w-]+-scripts|@[\w-]+\/([\w-]+-)?scripts|aegir|gts|concurrently|npm-run-all2?|nps|wireit|turbo|nx|lerna|cross-env|npm|pnpm|yarn|corepack)$/;
const LINTER = /^(eslint|xo|(semi|ts-)?standard|oxlint|tslint|jshint|stylelint|@biomejs\/biome)$/;

/**
 * A formatter that writes files or filters text may be a part of the build.
 * @param {string} name
 * @param {string[]} args
 */
function onlyChecks(name, args) {
  if (name === "prettier") return args.some((arg) => /^(--check|--list-different|-c|-l)$/.test(arg));
  return LINTER.test(name) && !args.some((arg) => arg.startsWith("--stdin"));
}

/** @param {string} program this process's file, from node_modules on, or "" if it is the project's own */
module.exports = function skipLinter(program) {
  const name = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(program)?.[1] ?? "";
  const above = process.env[ONLY_STARTERS];
  if (above === "yes" && onlyChecks(name, process.argv.slice(2))) process.exit(0);
  process.env[ONLY_STARTERS] = above !== "no" && STARTER.test(name) ? "yes" : "no";
};
