"use strict";
// Loads first in each Node.js process once a tool has failed to write inside a package, since packages are read-only.
// Such a write goes to a folder of the job instead, and later calls that name the same path find it there.

const fs = require("node:fs");
const Module = require("node:module");
const { basename, dirname, join, resolve } = require("node:path");
const { fileURLToPath } = require("node:url");

const { accessSync, constants, copyFileSync, existsSync, mkdirSync, statSync } = fs;
const realpathSync = fs.realpathSync.native;
const layer = process.env.MUTBOX_PACKAGE_WRITES ?? "";

/**
 * Follows the links in a path whose end may not exist.
 * @param {string} name
 * @returns {string}
 */
function real(name) {
  try {
    return realpathSync(name);
  } catch {
    return join(real(dirname(name)), basename(name));
  }
}

/**
 * Returns the real form of a path inside node_modules, or undefined for anything else.
 * @param {unknown} given
 */
function inPackages(given) {
  const name = given instanceof URL && given.protocol === "file:" ? fileURLToPath(given) : given;
  if (typeof name !== "string") return undefined;
  const absolute = resolve(name);
  return absolute.includes("/node_modules/") && !absolute.startsWith(layer) ? real(absolute) : undefined;
}

/**
 * Landlock refuses a write that access() allows. Under it, each package is a link that leads out of the project's copy.
 * @param {string} name
 * @returns {boolean}
 */
function isReadOnly(name) {
  if (!existsSync(name)) return isReadOnly(dirname(name));
  try {
    accessSync(name, constants.W_OK);
    return ![process.env.MUTBOX_PROJECT, process.env.TMPDIR, process.env.HOME].some((top) => top && name.startsWith(top));
  } catch {
    return true;
  }
}

/** @param {unknown} given */
function toRead(given) {
  const name = inPackages(given);
  if (!name || !existsSync(join(layer, name))) return given;
  // A folder of the layer has only what was written, so the package's own comes first.
  return statSync(join(layer, name)).isDirectory() && existsSync(name) ? given : join(layer, name);
}

/** @param {unknown} given */
function toWrite(given) {
  const name = inPackages(given);
  if (!name || !isReadOnly(name)) return given;
  const moved = join(layer, name);
  mkdirSync(dirname(moved), { recursive: true });
  if (!existsSync(moved) && existsSync(name)) {
    if (statSync(name).isDirectory()) mkdirSync(moved);
    else copyFileSync(name, moved);
  }
  return moved;
}

/**
 * @param {unknown} given
 * @param {unknown} flags
 */
function toOpen(given, flags) {
  const writes = typeof flags === "number" ? flags & (constants.O_WRONLY | constants.O_RDWR) : typeof flags === "string" && /[wa+]/.test(flags);
  return writes ? toWrite(given) : toRead(given);
}

/** @type {[string, ((given: unknown, next: unknown) => unknown)[]][]} what some functions do with their first arguments */
const USES = [
  ["readFile stat lstat access exists readdir createReadStream", [toRead]],
  ["writeFile appendFile mkdir rm rmdir unlink truncate utimes chmod createWriteStream", [toWrite]],
  ["open", [toOpen]],
  ["copyFile", [toRead, toWrite]],
  ["rename", [toWrite, toWrite]],
];

// Node's functions call each other, and so do ours.
let isMoving = false;

/**
 * @param {Record<string, any>} owner
 * @param {string} name
 * @param {typeof USES[number][1]} moves
 */
function redirect(owner, name, moves) {
  if (!owner[name]) return;
  owner[name] = new Proxy(owner[name], {
    apply(original, self, args) {
      if (isMoving) return Reflect.apply(original, self, args);
      isMoving = true;
      try {
        args = args.map((arg, i) => (moves[i] ? moves[i](arg, args[i + 1]) : arg));
      } finally {
        isMoving = false;
      }
      return Reflect.apply(original, self, args);
    },
  });
}

for (const [names, moves] of layer ? USES : []) {
  for (const name of names.split(" ")) {
    redirect(fs, name, moves);
    redirect(fs, `${name}Sync`, moves);
    redirect(fs.promises, name, moves);
  }
}
Module.syncBuiltinESMExports();

// A module that was written keeps its own path, so that it finds the rest of its package.
const resolveFilename = Reflect.get(Module, "_resolveFilename");
Object.assign(Module, {
  /**
   * @param {string} request
   * @param {{filename?: string, paths?: string[]} | undefined} parent
   * @param {...unknown} rest
   */
  _resolveFilename(request, parent, ...rest) {
    try {
      return resolveFilename.call(this, request, parent, ...rest);
    } catch (error) {
      const folders = /^\.{0,2}\//.test(request) ? [dirname(parent?.filename ?? "")] : (parent?.paths ?? []);
      const names = folders.flatMap((folder) => ["", ".js", ".json", "/index.js"].map((ending) => inPackages(resolve(folder, request) + ending)));
      const written = names.find((name) => name && existsSync(join(layer, name)) && statSync(join(layer, name)).isFile());
      if (written) return written;
      throw error;
    }
  },
});
