import channel from "./channel.cjs";
import types from "./vitest-types.cjs";

/** @typedef {{name?: string, message?: string, plugin?: string}} Failure */
/**
 * @typedef {{type?: string, name: string, filepath?: string, projectName?: string, tasks?: Task[],
 *   result?: {state: string, duration?: number, errors?: Failure[]}}} Task
 */

/**
 * Names the plugin of Vite that threw an error, as that may be the compiler of a component.
 * @param {Failure} [error]
 */
const describe = (error) => (error?.plugin ? `[plugin ${error.plugin}] ${error.message}` : error?.message);

/**
 * @param {Task} task
 * @param {Task} top the task of its file
 * @param {string[]} titles
 */
function report(task, top, titles) {
  const file = top.filepath;
  const { state, duration, errors = [] } = task.result ?? {};
  if (!task.tasks) {
    const status = state === "pass" ? "passed" : state === "fail" ? "failed" : "skipped";
    const name = channel.inProject(top.projectName, titles.join(" > "));
    channel.emit(status, { file, name, message: status === "failed" ? describe(errors[0]) : "", ms: duration });
    return;
  }
  for (const inner of task.tasks) report(inner, top, [...titles, inner.name]);
  if (errors.length > 0) channel.emit("fault", { file, message: describe(errors[0]) });
}

export default class VitestReporter {
  #reported = false;

  onInit() {
    channel.begin("vitest");
    types.watch();
  }

  onTestRunStart() {
    this.#reported = false;
  }

  /**
   * Vitest 3 calls both this and onFinished.
   * @param {{task: Task}[]} modules
   * @param {Failure[]} unhandled
   */
  onTestRunEnd(modules, unhandled) {
    this.onFinished(
      modules.map((module) => module.task),
      unhandled,
    );
  }

  /**
   * @param {Task[]} files
   * @param {Failure[]} unhandled
   */
  onFinished(files = [], unhandled = []) {
    if (this.#reported) return;
    this.#reported = true;
    if (unhandled.some((error) => error.name === "TypeCheckError")) channel.emit("fault", { message: types.complaints() });
    channel.holding(() => files.forEach((file) => report(file, file, [])));
    channel.flush();
    for (const error of unhandled) channel.emit("fault", { message: error.message });
  }
}
