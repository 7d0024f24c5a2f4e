"use strict";
// Makes Node.js load modules anew. It never forgets an ES module, so each run imports those under other URLs.

const { register } = require("node:module");
const { sep } = require("node:path");
const { pathToFileURL } = require("node:url");
const { isModuleNamespaceObject } = require("node:util/types");

const { root } = require("./channel.cjs");

const isOwn = (/** @type {string} */ file) => file.startsWith(root + sep) && !file.includes(`${sep}node_modules${sep}`, root.length);

/** @param {(file: string) => boolean} goes */
function forgetRequired(goes = isOwn) {
  for (const [file, loaded] of Object.entries(require.cache)) {
    if (goes(file)) delete require.cache[file];
    else if (loaded?.children) loaded.children = loaded.children.filter((child) => !goes(child.filename));
  }
}

/** Starts to watch. The libraries that are loaded by now, such as the framework, always stay. */
function watch() {
  const staying = new Set(Object.keys(require.cache).filter((file) => !isOwn(file)));
  // The runs in which the project's modules and the libraries were last forgotten.
  const runs = new Int32Array(new SharedArrayBuffer(8));
  register("./reloading-hooks.mjs", pathToFileURL(__filename), { data: { runs, root: pathToFileURL(root + sep).href } });
  const goes = (/** @type {string} */ file, /** @type {boolean} */ deep) => isOwn(file) || (deep && !staying.has(file));

  return {
    stayingPackages: () => [...new Set([...staying].flatMap((file) => /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []))],
    /** @param {boolean} deep */
    forget(deep) {
      runs.fill(runs[0] + 1, 0, deep ? 2 : 1);
      forgetRequired((file) => goes(file, deep));
    },
    /**
     * Reports whether a module cannot be loaded again: an addon, or an ES module that was required.
     * @param {boolean} deep
     */
    isStuck: (deep) =>
      Object.entries(require.cache).some(([file, loaded]) => goes(file, deep) && (file.endsWith(".node") || isModuleNamespaceObject(loaded?.exports))),
  };
}

module.exports = { forgetRequired, isOwn, watch };
