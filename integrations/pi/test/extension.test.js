import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { newProject, piArguments, startPi } from "./rig.js";

const untouched = ["package.json", "shop.js", "shop.test.js"];
const mayRun = "Run mutation testing?";
const mayBuild = "Install the project's dependencies in an image?";

test("it shows what was detected, and runs only once the user agrees", async (t) => {
  const project = newProject(t);
  const pi = startPi(project);
  pi.type("/mutation-test");
  assert.match(await pi.answer(mayRun, false), /my project: 1 mutant in 1 file/);
  assert.equal((await pi.next()).message, "No mutant was tested.");
  assert.deepEqual(readdirSync(project.cwd), untouched);

  pi.type("/mutation-test --yes");
  assert.match((await pi.next()).message, /takes only paths/);

  pi.type("/mutation-test @shop.js");
  assert.match(await pi.answer(mayRun, true), /each mutant of shop\.js,/);
  assert.match((await pi.next()).message, /^score 0\.0% .*1 survived.*\nThe report is in .*my project\/MUTATION_REPORT\.md\.$/);
  assert.match(readFileSync(join(project.cwd, "MUTATION_REPORT.md"), "utf8"), /`shop\.js:1:40` \| Survived/);
});

test("a failure names its log, and no report", async (t) => {
  const project = newProject(t, 'assert.fail("out of order")');
  const pi = startPi(project);
  pi.type("/mutation-test");
  await pi.answer(mayRun, true);
  const { message, notifyType } = await pi.next();
  assert.equal(notifyType, "error");
  assert.match(message, /^mutbox ended with exit code 2\.\nmutbox: error: /);
  assert.doesNotMatch(message, /MUTATION_REPORT/);
  assert.match(readFileSync(/The log is in (.*)\.$/.exec(message)?.[1] ?? "", "utf8"), /out of order/);
});

test("Pi answers during a run, which ends when the user or Pi says so", async (t) => {
  const project = newProject(t, '(await import("node:fs")).writeFileSync(process.env.MARK, String(process.pid)); await new Promise((end) => setTimeout(end, 1e5))');
  const mark = join(project.bin, "started");
  Object.assign(project.env, { MARK: mark, MUTBOX_PASS_ENV: "MARK" });
  const pi = startPi(project);
  const startRun = async () => {
    writeFileSync(mark, "");
    pi.type("/mutation-test");
    await pi.answer(mayRun, true);
    while (!readFileSync(mark, "utf8")) await sleep(50);
    return Number(readFileSync(mark, "utf8"));
  };

  const first = await startRun();
  pi.send({ type: "get_state" });
  assert.equal((await pi.next((message) => message.command === "get_state")).success, true);
  pi.type("/mutation-test");
  await pi.answer("Stop mutation testing?", true);
  assert.equal((await pi.next()).message, "Mutation testing was stopped.");
  assert.throws(() => process.kill(first, 0), { code: "ESRCH" });

  const second = await startRun();
  await pi.quit();
  assert.throws(() => process.kill(second, 0), { code: "ESRCH" });
});

test("it refuses with nobody to ask", (t) => {
  const { cwd, env } = newProject(t);
  const { stderr, status } = spawnSync(process.execPath, [...piArguments, "-p", "/mutation-test"], { cwd, env, input: "", encoding: "utf8" });
  assert.match(stderr, /nobody is there to answer/);
  assert.equal(status, 2);
  assert.deepEqual(readdirSync(cwd), untouched);
});

test("it installs mutbox only once the user agrees", async (t) => {
  const project = newProject(t);
  rmSync(join(project.bin, "mutbox"));
  project.env.GOBIN = join(project.bin, "go");
  project.env.PATH = project.env.PATH?.split(delimiter).filter((folder) => !existsSync(join(folder, "mutbox"))).join(delimiter);
  const pi = startPi(project);
  pi.type("/mutation-test");
  await pi.answer("Install mutbox?", false);
  assert.equal((await pi.next()).message, "Nothing was installed or run.");
  assert.equal(existsSync(project.env.GOBIN), false);

  pi.type("/mutation-test");
  await pi.answer("Install mutbox?", true);
  assert.match(await pi.answer(mayRun, false), /1 mutant/);
});

test("it says what an image would install, whatever the variables say", { skip: !process.env.DOCKER_HOST && "no engine" }, async (t) => {
  const project = newProject(t);
  Object.assign(project.env, { MUTBOX_SANDBOX: "docker", MUTBOX_ENV: "build", MUTBOX_YES: "1", MUTBOX_BASE_IMAGE: "127.0.0.1:1/absent" });
  const pi = startPi(project);
  pi.type("/mutation-test");
  await pi.answer(mayRun, true);
  assert.match(await pi.answer(mayBuild, false), /mutbox will pull the image .*absent.*\n.*install scripts/);
  assert.match((await pi.next()).message, /^Nothing was installed/);
});

test("it passes on the user's consent to an image, and tells of a failed gate", async (t) => {
  const project = newProject(t);
  // A stand-in for mutbox, as a real image would need a registry.
  const script = ['case "$*" in', "doctor) echo 'ok  project  here' ;;", "run*--yes) echo 'score 50.0%'; exit 1 ;;", "run*) echo 'mutbox: hint: pass --yes'; exit 2 ;;", "esac"];
  rmSync(join(project.bin, "mutbox"));
  writeFileSync(join(project.bin, "mutbox"), ["#!/bin/sh", ...script].join("\n"), { mode: 0o755 });
  const pi = startPi(project);
  pi.type("/mutation-test");
  await pi.answer(mayRun, true);
  await pi.answer(mayBuild, true);
  assert.match((await pi.next()).message, /^score 50\.0%\nThe project's gate has failed\.\n/);
});
