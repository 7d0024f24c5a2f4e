"use strict";

const { begin, emit, flush, holding, inProject } = require("./channel.cjs");
const { projectName } = require("./jest-projects.cjs");
const left = require("./left.cjs");
const { enter } = require("./tracing.cjs");

/**
 * @typedef {{fullName: string, status: string, failureMessages: string[], failureDetails?: {diagnosticText?: string}[],
 *   duration?: number | null}} Case
 */
/** @typedef {{testResults: Case[], testExecError?: {message?: string}, failureMessage?: string}} FileResult */

/**
 * @param {string} file
 * @param {string} project
 * @param {Case} test
 */
function report(file, project, { fullName, status, failureMessages, failureDetails, duration }) {
  // The message is the error's stack, and an error of ts-jest has none.
  const message = failureDetails?.[0]?.diagnosticText ?? failureMessages[0];
  const name = inProject(project, fullName);
  emit(status === "passed" || status === "failed" ? status : "skipped", { file, name, message, ms: duration });
}

module.exports = class JestReporter {
  /** @param {import("./jest-projects.cjs").GlobalConfig} globalConfig */
  constructor(globalConfig) {
    this.globalConfig = globalConfig;
  }

  onRunStart() {
    begin("jest");
  }

  /** @param {{path: string}} file */
  onTestStart(file) {
    left.enter({ file: file.path });
    enter({ file: file.path });
  }

  /**
   * A case's own event would come sooner, but also for an attempt that jest.retryTimes makes up for.
   * @param {{path: string, context: {config: import("./jest-projects.cjs").ProjectConfig}}} file
   * @param {FileResult} result
   */
  onTestResult(file, result) {
    enter({});
    left.enter();
    if (result.testExecError) emit("fault", { file: file.path, message: result.testExecError.message || result.failureMessage });
    const project = projectName(this.globalConfig, file.context.config);
    holding(() => result.testResults.forEach((test) => report(file.path, project, test)));
    flush();
  }

  onRunComplete() {}

  getLastError() {}
};
