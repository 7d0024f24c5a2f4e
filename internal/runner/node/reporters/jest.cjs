"use strict";

const { begin, emit } = require("./channel.cjs");
const { enter } = require("./tracing.cjs");

/** @typedef {{fullName: string, status: string, failureMessages: string[], duration?: number | null}} Case */
/** @typedef {{testResults: Case[], testExecError?: {message?: string}, failureMessage?: string}} FileResult */

/**
 * @param {string} file
 * @param {Case} test
 */
function report(file, { fullName, status, failureMessages, duration }) {
  emit(status === "passed" || status === "failed" ? status : "skipped", { file, name: fullName, message: failureMessages[0], ms: duration });
}

module.exports = class JestReporter {
  onRunStart() {
    begin("jest");
  }

  /** @param {{path: string}} file */
  onTestStart(file) {
    enter({ file: file.path });
  }

  /**
   * A case's own event would come sooner, but also for an attempt that jest.retryTimes makes up for.
   * @param {{path: string}} file
   * @param {FileResult} result
   */
  onTestResult(file, result) {
    enter({});
    if (result.testExecError) emit("fault", { file: file.path, message: result.testExecError.message || result.failureMessage });
    for (const test of result.testResults) report(file.path, test);
  }

  onRunComplete() {}

  getLastError() {}
};
