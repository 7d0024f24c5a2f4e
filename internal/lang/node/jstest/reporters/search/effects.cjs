// Keeps a trial from changing files and from starting programs. A varied path may name anything, and a suggested test runs outside the sandbox.
// It loads first in the process, since the project's modules may keep the functions that they find as they load.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");

const changingPaths = "appendFile chmod chown copyFile cp createWriteStream lchmod lchown link lutimes mkdir mkdtemp mkdtempDisposable rename rm rmdir symlink truncate unlink utimes writeFile";
const changingOpenFiles = "fchmod fchown ftruncate futimes write writev";
const startingPrograms = "exec execFile fork spawn";
const { O_APPEND, O_CREAT, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants;

/** @type {(path: unknown, flags: unknown) => boolean} */
const opensToWrite = (_, flags) => (typeof flags === "number" ? (flags & (O_APPEND | O_CREAT | O_RDWR | O_TRUNC | O_WRONLY)) !== 0 : typeof flags === "string" && /[wa+]/.test(flags));

/** @param {unknown} descriptor */
const isNoOutput = (descriptor) => descriptor !== 1 && descriptor !== 2;

function wrapAll() {
  /** While areRefused is set, such calls throw, and each adds one to refusals. */
  const effects = { areRefused: false, refusals: 0 };
  /** @type {(owner: any, names: string, isEffect?: (...args: any[]) => boolean) => void} */
  const wrap = (owner, names, isEffect = () => true) => {
    for (const name of names.split(" ").flatMap((each) => [each, `${each}Sync`]).filter((each) => owner[each])) {
      owner[name] = new Proxy(owner[name], {
        apply(original, self, args) {
          if (!effects.areRefused || !isEffect(...args)) return Reflect.apply(original, self, args);
          effects.refusals++;
          throw new Error(`mutbox does not let a varied call use ${name}`);
        },
      });
    }
  };
  for (const owner of [fs, fs.promises]) {
    wrap(owner, changingPaths);
    wrap(owner, "open", opensToWrite);
  }
  wrap(fs, changingOpenFiles, isNoOutput);
  wrap(childProcess, startingPrograms);
  // What util.promisify makes of execFile does not go through the module's exports.
  wrap(childProcess.ChildProcess.prototype, "spawn");
  syncBuiltinESMExports();
  return effects;
}

// A framework with its own table of modules loads this file again.
const key = Symbol.for("mutbox.effects");
if (!(key in fs)) Object.defineProperty(fs, key, { value: wrapAll() });

/** @type {ReturnType<typeof wrapAll>} */
const effects = Reflect.get(fs, key);

module.exports = { effects };
