import channel from "./channel.cjs";

/** @typedef {{message?: string}} Failure */
/**
 * @typedef {{type?: string, name: string, filepath?: string, projectName?: string, tasks?: Task[],
 *   result?: {state: string, duration?: number, errors?: Failure[]}}} Task
 */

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
    channel.emit(status, { file, name, message: status === "failed" ? errors[0]?.message : "", ms: duration });
    return;
  }
  for (const inner of task.tasks) report(inner, top, [...titles, inner.name]);
  if (errors.length > 0) channel.emit("fault", { file, message: errors[0].message });
}

export default class VitestReporter {
  #reported = false;

  onInit() {
    channel.begin("vitest");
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
    for (const file of files) report(file, file, []);
    for (const error of unhandled) channel.emit("fault", { message: error.message });
  }
}
