"use strict";
// Gives each of jest's projects a name that is the same in every run and in every copy of the files.

const { createHash } = require("node:crypto");
const { resolve } = require("node:path");

const { root } = require("./channel.cjs");

/** @typedef {{projects?: unknown[], rootDir: string}} GlobalConfig */
/** @typedef {{displayName?: {name: string}, rootDir: string}} ProjectConfig */

// Tests replace this.
const { stringify } = JSON;

/** Two projects that share a file differ in some of these. Other settings change with the run, as the reporters do. */
const TELLING = /^(rootDir|roots|globals|haste|resolver|runner|automock|(fakeT|t)imers|module.*|setupFiles.*|transform.*|test(Environment.*|Match|Regex|Runner))$/;

/**
 * Returns "" for a project that needs no name: the only one, or one that has a folder to itself.
 * @param {GlobalConfig} globalConfig
 * @param {ProjectConfig} config
 */
function projectName({ projects = [], rootDir }, config) {
  if (config.displayName) return config.displayName.name;
  const isItsFolder = (/** @type {unknown} */ entry) => typeof entry === "string" && resolve(rootDir, entry) === config.rootDir;
  if (projects.length < 2 || projects.some(isItsFolder)) return "";
  const settings = stringify(Object.entries(config).filter(([key]) => TELLING.test(key))).replaceAll(root, "");
  return `project ${createHash("sha256").update(settings).digest("hex").slice(0, 6)}`;
}

module.exports = { projectName };
