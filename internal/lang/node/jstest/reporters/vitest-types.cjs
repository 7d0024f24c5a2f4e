"use strict";
// Follows the type checker that `vitest --typecheck` starts.

const { ChildProcess } = require("node:child_process");
const { join } = require("node:path");

let said = "";

/** Moves the checker's record of its work out of Vitest's own package, which is read-only, and keeps its output. */
function watch() {
  const spawn = Reflect.get(ChildProcess.prototype, "spawn");
  Object.assign(ChildProcess.prototype, {
    /**
     * @this {ChildProcess}
     * @param {{args?: string[]}} options
     */
    spawn(options) {
      const args = options.args ?? [];
      const at = args.indexOf("--tsBuildInfoFile") + 1;
      const isChecker = at > 0 && args[at]?.includes("/node_modules/");
      if (isChecker) args[at] = join(process.env.MUTBOX_CACHE ?? "", "vitest.tsbuildinfo");
      const started = spawn.call(this, options);
      if (isChecker) this.stdout?.on("data", (chunk) => (said += chunk));
      return started;
    },
  });
}

/** Returns the checker's errors with their codes, which Vitest drops. Only those tell a wrong type from a lint. */
const complaints = () => said;

module.exports = { complaints, watch };
