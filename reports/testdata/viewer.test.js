import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { newPage } from "./browser.js";

test("mutation-testing-elements shows the same score, and mutants in their places", async (t) => {
  const page = await newPage(t);
  await page.goto(`file://${process.env.SAMPLES}/empty.json`);
  await page.evaluate(() => document.body.replaceChildren(document.createElement("mutation-test-report-app")));
  const viewer = new URL("../../node_modules/mutation-testing-elements/dist/mutation-test-elements.js", import.meta.url);
  await page.addScriptTag({ path: fileURLToPath(viewer) });
  const report = JSON.parse(readFileSync(`${process.env.SAMPLES}/shop.json`, "utf8"));
  await page.locator("mutation-test-report-app").evaluate((app, data) => (app.report = data), report);
  assert.match(await page.locator("tbody tr", { hasText: "All files" }).innerText(), /\b50\.00\b/);

  await page.evaluate(() => (location.hash = "#mutant/src/shop/price.py"));
  const marked = (id) => page.locator(`span.mutant[data-mutant-id="${id}"], span.mutant[mutant-id="${id}"]`);
  await marked("3fa9c1d2").first().waitFor();
  assert.equal((await marked("3fa9c1d2").allTextContents()).join(""), ">=");
  assert.match((await marked("c3000001").allTextContents()).join(""), /^format\(/);
  assert.deepEqual(page.problems, []);
});
