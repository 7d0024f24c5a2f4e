"use strict";

const { begin, emit, flush, holding } = require("./channel.cjs");
const { messageOf } = require("./lazy-diffs.cjs");
const left = require("./left.cjs");
const { enter, isServed } = require("./tracing.cjs");

/** @typedef {{type: string, title: string, file?: string, duration?: number, mutboxName?: string, mutboxAgain?: boolean, fullTitle(): string}} Runnable */

/** @param {Runnable} test */
const about = (test) => ({ file: test.file, name: test.mutboxName ?? test.fullTitle(), ms: test.duration, again: test.mutboxAgain });

module.exports = class MochaReporter {
  /** @param {import("node:events").EventEmitter} runner */
  constructor(runner) {
    begin("mocha");
    runner.on("test", (test) => {
      const facts = about(test);
      emit("start", facts);
      Reflect.set(process, "mutboxTest", facts.name);
      left.enter(facts);
      enter(facts);
    });
    runner.on("hook", (hook) => {
      // If it hangs, the test before it has still passed.
      flush();
      // What these do is for many tests.
      if (!/^"(before|after) all"/.test(hook.title)) return;
      Reflect.deleteProperty(process, "mutboxTest");
      left.enter("hooks");
      enter({});
    });
    runner.on("suite", left.enterSuite);
    runner.on("suite end", left.leaveSuite);
    runner.on("pass", (test) => (isServed() ? holding(() => emit("passed", about(test))) : emit("passed", about(test))));
    runner.on("pending", (test) => emit("skipped", about(test)));
    runner.on("fail", (test, error) => {
      if (!isServed()) console.error(`failed: ${test.fullTitle()}\n${error?.stack ?? error}\n`);
      emit(test.type === "test" ? "failed" : "fault", { ...about(test), message: messageOf(error) });
    });
  }
};
