"use strict";

const { begin, emit } = require("./channel.cjs");

/** @typedef {{fullName?: string, status?: string, pendingReason?: string, failedExpectations?: {message: string, stack?: string}[]}} Result */

/** @param {Result} result */
function firstFailure({ fullName, failedExpectations = [] }) {
  for (const { message, stack } of failedExpectations) console.error(`failed: ${fullName ?? "outside the specs"}\n${message}\n${stack ?? ""}\n`);
  return failedExpectations[0]?.message;
}

module.exports = class JasmineReporter {
  jasmineStarted() {
    begin("jasmine");
  }

  /** @param {Result} spec */
  specStarted(spec) {
    emit("start", { name: spec.fullName });
  }

  /** @param {Result} spec */
  specDone(spec) {
    const status = spec.status === "passed" || spec.status === "failed" ? spec.status : "skipped";
    emit(status, { name: spec.fullName, message: firstFailure(spec) ?? spec.pendingReason });
  }

  /** @param {Result} suite */
  suiteDone(suite) {
    const message = firstFailure(suite);
    if (message !== undefined) emit("fault", { message });
  }

  /** @param {Result} run */
  jasmineDone(run) {
    this.suiteDone(run);
  }
};
