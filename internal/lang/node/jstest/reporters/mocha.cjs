"use strict";

const { begin, emit } = require("./channel.cjs");
const { enter, isServed } = require("./tracing.cjs");

/** @typedef {{type: string, title: string, file?: string, duration?: number, mutboxName?: string, mutboxAgain?: boolean, fullTitle(): string}} Runnable */

/** @param {Runnable} test */
const about = (test) => ({ file: test.file, name: test.mutboxName ?? test.fullTitle(), ms: test.duration, again: test.mutboxAgain });

module.exports = class MochaReporter {
  /** @param {import("node:events").EventEmitter} runner */
  constructor(runner) {
    begin("mocha");
    runner.on("test", (test) => {
      emit("start", about(test));
      enter(about(test));
    });
    // What these do is for many tests.
    runner.on("hook", (hook) => /^"(before|after) all"/.test(hook.title) && enter({}));
    runner.on("pass", (test) => emit("passed", about(test)));
    runner.on("pending", (test) => emit("skipped", about(test)));
    runner.on("fail", (test, error) => {
      if (!isServed()) console.error(`failed: ${test.fullTitle()}\n${error?.stack ?? error}\n`);
      emit(test.type === "test" ? "failed" : "fault", { ...about(test), message: error?.message ?? error });
    });
  }
};
