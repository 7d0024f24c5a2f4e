// Opens every tab of each page in the folder PAGES. Beside each page, NAME.scope holds a pattern for the scope that it must state.
// Only the page named "outdated" has such verdicts.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { newPage } from "./browser.js";

const folder = process.env.PAGES;
const names = readdirSync(folder).filter((name) => name.endsWith(".html")).map((name) => name.slice(0, -".html".length));
assert.ok(names.length > 0, `no page in ${folder}`);

const tabs = { Operators: ".hero", Mutants: ".mutant-row, .empty", Run: ".facts", Files: ".hero" };

for (const name of names) {
  test(name, async (t) => {
    const pattern = readFileSync(join(folder, `${name}.scope`), "utf8");
    const page = await newPage(t);
    const expectView = async (selector) => {
      assert.deepEqual(page.problems, []);
      assert.ok(await page.locator("#view").locator(selector).first().isVisible(), selector);
      assert.doesNotMatch(await page.innerText("body"), /undefined|NaN|\[object/);
      assert.equal(await page.isVisible("#scope"), pattern !== "");
      assert.equal(await page.isVisible("#outdated"), name === "outdated");
      if (pattern) assert.match(await page.innerText("#scope"), new RegExp(`^Scope: ${pattern}$`));
    };

    await page.goto(`file://${join(folder, name)}.html`);
    await expectView(".hero");
    for (const [tab, selector] of Object.entries(tabs)) {
      // The page's own listener came first, so it has drawn the tab, or failed to, when this one runs.
      await page.locator(`#tabs >> text=${tab}`).evaluate((anchor) => new Promise((arrived) => {
        addEventListener("hashchange", () => arrived(), { once: true });
        anchor.click();
      }));
      await expectView(selector);
      if (tab === "Run") assert.match((await page.innerText(".facts")).replaceAll("\n", " · "), new RegExp(pattern || "the whole project"));
    }

    const mutants = (await page.locator(".chip b").allInnerTexts()).reduce((sum, count) => sum + Number(count), 0);
    for (let seen = 0; seen < mutants; seen++) {
      await page.keyboard.press("j");
      await expectView(".site.selected");
      assert.ok(await page.isVisible("#detail .diff"));
    }
  });
}
