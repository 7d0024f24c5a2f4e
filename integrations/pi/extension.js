// The command /mutation-test for the Pi coding agent. It says only what mutbox has said, and asks no model.
import { join } from "node:path";

import { Programs, clone, isInClone } from "./programs.js";

/** @import {Context, Pi} from "./pi.d.ts" */

const command = "mutation-test";
const report = "MUTATION_REPORT.md";
// mutbox exits with 1 if a gate fails, and has then written its report too.
const gateFailed = 1;

/** @type {(output: string, pattern: RegExp) => string} */
const linesOf = (output, pattern) => output.split("\n").filter((line) => pattern.test(line)).join("\n");

/**
 * Returns the path of mutbox, or undefined if the user does not want it installed.
 * @param {Programs} programs
 * @param {Context} context
 */
async function provideMutbox(programs, { ui }) {
  const found = await programs.findMutbox();
  if (found || programs.isStopped) return found;
  if (!isInClone()) throw new Error("mutbox is not on PATH. Install it with go install . in a clone of its repository.");
  if (!(await ui.confirm("Install mutbox?", `mutbox is not on PATH. This runs go install . in ${clone}, which downloads Go modules.`))) return undefined;
  ui.setStatus(command, "installing mutbox");
  const installed = (await programs.run("go", ["install", "."], clone)).status === 0 && (await programs.findMutbox());
  if (!installed) throw new Error("mutbox could not be installed. That needs Go and a C compiler.");
  return installed;
}

/**
 * Returns what to tell the user at the end.
 * @param {Programs} programs
 * @param {string[]} paths
 * @param {Context} context
 */
async function mutationTest(programs, paths, context) {
  const { cwd, ui } = context;
  const mutbox = await provideMutbox(programs, context);
  if (!mutbox) return "Nothing was installed or run.";

  ui.setStatus(command, "mutbox is looking at the project");
  const detected = await programs.run(mutbox, ["doctor"], cwd);
  if (programs.isStopped || !/^ok +project /m.test(detected.output)) throw new Error(`mutbox cannot test this project.\n${detected.output}`);
  const plan = `mutbox will run the tests on each mutant of ${paths.join(", ") || "the project"}, in the background, and write ${report}.`;
  if (!(await ui.confirm("Run mutation testing?", `${detected.output}\n\n${plan}`))) return "No mutant was tested.";

  ui.setStatus(command, "mutbox is running");
  const args = ["run", "--report", `markdown=${report}`, ...paths];
  let { status, output } = await programs.run(mutbox, args, cwd);
  if (!programs.isStopped && /^mutbox: hint: pass --yes/m.test(output)) {
    if (!(await ui.confirm("Install the project's dependencies in an image?", linesOf(output, /^to build the environment|install scripts run/)))) {
      return "Nothing was installed, and the tests cannot run without that.";
    }
    ({ status, output } = await programs.run(mutbox, [...args, "--yes"], cwd));
  }
  if (status !== 0 && status !== gateFailed) {
    throw new Error(`mutbox ended with ${status === null ? "a signal" : `exit code ${status}`}.\n${linesOf(output, /^mutbox: (error|hint):/)}`.trim());
  }
  return [linesOf(output, /^score /), status === gateFailed && "The project's gate has failed.", `The report is in ${join(cwd, report)}.`].filter(Boolean).join("\n");
}

/** @param {Pi} pi */
export default function extension(pi) {
  /** @type {Programs | undefined} */
  let current;

  /**
   * @param {string[]} paths
   * @param {Context} context
   */
  async function runAndTell(paths, context) {
    const programs = (current = new Programs());
    let [message, failed] = ["", false];
    try {
      message = await mutationTest(programs, paths, context);
    } catch (error) {
      [message, failed] = [`${error instanceof Error ? error.message : error}\nThe log is in ${programs.log}.`, true];
    }
    current = undefined;
    if (!failed || programs.isStopped) programs.removeLog();
    // After a shutdown, the context is of no use.
    if (programs.isStopped) return;
    context.ui.setStatus(command, undefined);
    context.ui.notify(message, failed ? "error" : "info");
  }

  pi.on("session_shutdown", async () => {
    const programs = current;
    await programs?.stop();
    programs?.removeLog();
  });

  pi.registerCommand(command, {
    description: `Find the bugs that the tests would miss, and write ${report}; paths narrow the run`,
    async handler(args, context) {
      const { ui } = context;
      const paths = (args.match(/"[^"]+"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/, "$1").replace(/^@/, ""));
      if (!context.hasUI) {
        console.error(`/${command} asks before it runs anything, and nobody is there to answer. In a script, use: mutbox run --report markdown`);
        process.exitCode = 2;
      } else if (current) {
        if (!(await ui.confirm("Stop mutation testing?", "It is still running. The next run resumes where this one stops."))) return;
        await current?.stop();
        ui.setStatus(command, undefined);
        ui.notify("Mutation testing was stopped.", "info");
      } else if (paths.some((path) => path.startsWith("-"))) {
        ui.notify(`/${command} takes only paths. Put options in mutbox.toml.`, "error");
      } else {
        void runAndTell(paths, context);
      }
    },
  });
}
