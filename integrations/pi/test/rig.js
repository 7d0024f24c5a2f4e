// Drives the real Pi over its RPC protocol, with no model. scripts/test-pi sets PI and MUTBOX to the two programs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const { PI = "", MUTBOX = "", PATH = "" } = process.env;
export const piArguments = [PI, "--no-session", "--offline", "-e", fileURLToPath(new URL("..", import.meta.url))];

/**
 * Makes a project with one test, and the variables under which Pi finds mutbox and nothing of this user's.
 * @param {import("node:test").TestContext} t
 * @param {string} body that of the test
 */
export function newProject(t, body = "assert.ok(isFree(9000))") {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "pi-test-")));
  const [cwd, bin, temporary] = ["my project", "bin", "tmp"].map((name) => join(top, name));
  for (const folder of [cwd, bin, temporary]) mkdirSync(folder);
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ type: "module", scripts: { test: "node --test" } }));
  writeFileSync(join(cwd, "shop.js"), "export const isFree = (total) => total >= 5000;\n");
  writeFileSync(join(cwd, "shop.test.js"), `import assert from "node:assert";\nimport { test } from "node:test";\nimport { isFree } from "./shop.js";\ntest("free", async () => { ${body} });\n`);
  symlinkSync(MUTBOX, join(bin, "mutbox"));
  /** @type {NodeJS.ProcessEnv} */
  const env = {
    ...process.env, NODE_TEST_CONTEXT: undefined, PATH: bin + delimiter + PATH, TMPDIR: temporary, PI_CODING_AGENT_DIR: join(top, "agent"),
    MUTBOX_SANDBOX: "process", MUTBOX_OPERATORS: "boundary", MUTBOX_WORKERS: "1",
  };
  /** @type {(() => Promise<unknown>)[]} */
  const toQuit = [];
  t.after(async () => {
    for (const quit of toQuit) await quit();
    rmSync(top, { recursive: true });
  });
  return { cwd, bin, env, toQuit };
}

/** @param {ReturnType<typeof newProject>} project */
export function startPi({ cwd, env, toQuit }) {
  const child = spawn(process.execPath, [...piArguments, "--mode", "rpc"], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = (/** @type {object} */ message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const quit = () => (child.stdin.end(), exited);
  toQuit.push(quit);

  /**
   * Returns the next question or notice, or an earlier message that is wanted.
   * @param {(message: any) => boolean} isWanted
   */
  async function next(isWanted = () => false) {
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error("Pi has ended");
      const message = JSON.parse(value);
      if (isWanted(message) || ["confirm", "notify"].includes(message.method) || message.type === "extension_error") return message;
    }
  }

  return {
    send, next, quit,
    type: (/** @type {string} */ message) => send({ type: "prompt", message }),
    /**
     * Answers the next question, which must have this title, and returns its text.
     * @param {string} title
     * @param {boolean} confirmed
     * @returns {Promise<string>}
     */
    async answer(title, confirmed) {
      const question = await next();
      if (question.title !== title) throw new Error(`expected "${title}", and got ${JSON.stringify(question)}`);
      send({ type: "extension_ui_response", id: question.id, confirmed });
      return question.message;
    },
  };
}
