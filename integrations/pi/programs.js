// Starts programs with their output in a log, and finds mutbox.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, fstatSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";

/** The clone of mutbox that this extension lies in, unless it was copied elsewhere. */
export const clone = fileURLToPath(new URL("../..", import.meta.url));
export const isInClone = () => existsSync(join(clone, "mutators")) && existsSync(join(clone, "go.mod"));

/** The programs of one use of the command. They share a log, and can be stopped together. */
export class Programs {
  log = join(mkdtempSync(join(tmpdir(), "mutbox-pi-")), "mutbox.log");
  isStopped = false;
  /** @type {{child: import("node:child_process").ChildProcess, ended: Promise<unknown>} | undefined} */
  #running;

  /**
   * The status is null if the program is missing, or a signal has ended it.
   * @param {string} program
   * @param {string[]} args
   * @param {string} cwd
   * @returns {Promise<{status: number | null, output: string}>}
   */
  async run(program, args, cwd) {
    if (this.isStopped) return { status: null, output: "" };
    const log = openSync(this.log, "a");
    const start = fstatSync(log).size;
    // Only the user's answer may agree to an installation.
    const child = spawn(program, args, { cwd, env: { ...process.env, MUTBOX_YES: undefined }, stdio: ["ignore", log, log] });
    closeSync(log);
    const ended = once(child, "exit").catch(() => [null]);
    this.#running = { child, ended };
    const [status] = await ended;
    return { status, output: stripVTControlCharacters(readFileSync(this.log).subarray(start).toString()).trim() };
  }

  /** Waits, so that mutbox can remove its containers. */
  async stop() {
    this.isStopped = true;
    this.#running?.child.kill("SIGTERM");
    await this.#running?.ended;
  }

  removeLog() {
    rmSync(dirname(this.log), { recursive: true, force: true });
  }

  /** Looks on PATH, and then where go install puts programs. */
  async findMutbox() {
    if ((await this.run("mutbox", ["--version"], tmpdir())).status === 0) return "mutbox";
    const { status, output } = await this.run("go", ["env", "-json", "GOBIN", "GOPATH"], tmpdir());
    const { GOBIN, GOPATH = "" } = status === 0 ? JSON.parse(output.slice(output.indexOf("{"))) : { GOBIN: "" };
    const installed = join(GOBIN || join(GOPATH.split(delimiter)[0], "bin"), "mutbox");
    return status === 0 && existsSync(installed) ? installed : undefined;
  }
}
