import assert from "node:assert/strict";
import { test } from "node:test";
import { newPage } from "./browser.js";

const url = (sample, hash = "") => `file://${process.env.SAMPLES}/${sample}.html${hash}`;
const texts = async (page, selector) => (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
const selectedId = (page) => page.locator(".permalink").innerText();

function pageTest(name, sample, hash, body, options) {
  test(name, async (t) => {
    const page = await newPage(t, options);
    await page.goto(url(sample, hash));
    await body(page);
    assert.deepEqual(page.problems, []);
  });
}

// Follows a link, and waits until the page has drawn its target.
async function follow(page, selector) {
  const old = await page.locator("#view > *").first().elementHandle();
  await page.click(selector);
  await old.waitForElementState("hidden");
}

pageTest("scores by folder, file and operator", "shop", "#view=files", async (page) => {
  assert.deepEqual(await texts(page, ".ring, h1"), ["50.0%", "The tests miss 3 of 6 mutants"]);
  assert.deepEqual(await texts(page, "a.score-row"),
    ["src/shop 60.0% 2 1 1 1", "cart.py 100.0% 1 0 0 0", "price.py 50.0% 1 1 1 1", "tool.go 0.0% 0 0 1 0"]);
  await follow(page, ".head >> text=Score");
  assert.deepEqual(await texts(page, ".name"), ["tool.go", "src/shop", "price.py", "cart.py"]);
  await follow(page, "text=src/shop");
  assert.deepEqual(await texts(page, ".ring, .name"), ["60.0%", "price.py", "cart.py"]);
  await follow(page, "#tabs >> text=Operators");
  assert.ok((await texts(page, "a.score-row")).includes("number 100.0% 1 1 0 0"));
  await follow(page, "a.score-row >> text=number");
  assert.deepEqual(await texts(page, ".mutant-row code"), ["5000 → 5001", "499 → 500"]);
});

pageTest("the page opens on the ranked gaps, each with a command to copy", "shop", "", async (page) => {
  assert.deepEqual(await texts(page, ".gap .command"), ["mutbox show 3fa9c1d2", "mutbox show c3000001", "mutbox show f6000001"]);
  assert.deepEqual(await texts(page, ".gap:nth-of-type(1) .advice code"), ["shipping", "if total >= FREE_SHIPPING"]);
  assert.equal(await page.title(), "shop · Mutation report");
  assert.match(await page.innerText(".summary"), /Mar 4, 2026/);
  await page.click(".gap .command");
  await page.waitForSelector(".copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "mutbox show 3fa9c1d2");
  await page.click(".chip.NoCoverage");
  assert.deepEqual(await texts(page, ".rank"), ["2"]);
  await follow(page, ".gap-text");
  assert.match(await page.innerText("#detail"), /gap 2\s+Add a test/i);
}, { permissions: ["clipboard-read", "clipboard-write"], timezoneId: "UTC" });

pageTest("a gap with an example comes first, and shows all of it on a phone", "examples", "", async (page) => {
  await page.setViewportSize({ width: 390, height: 800 });
  assert.equal(await page.locator(".example").count(), 1);
  assert.match(await page.innerText(".gap:nth-of-type(1) .example code"), /^with pytest.raises\(ValueError\):\n {4}label\('x{200}'\)$/);
  assert.ok(await page.evaluate(() => document.querySelector(".example code").getBoundingClientRect().right <= innerWidth));
});

pageTest("a long list of gaps comes fifty at a time", "large", "", async (page) => {
  assert.equal(await page.locator(".gap").count(), 50);
  await follow(page, "text=Show 50 more");
  assert.equal(await page.locator(".gap").count(), 100);
});

pageTest("a filter that leaves no gap, and a path that is not there, each offer a way back", "shop", "", async (page) => {
  for (const hash of ["#status=Killed", "#path=nowhere"]) {
    await page.goto(url("shop", hash));
    await page.click("text=Show everything");
    await page.waitForSelector(".gap");
  }
});

pageTest("a mutant of each status says what that means, and an unfinished run says so", "statuses", "", async (page) => {
  assert.deepEqual(await texts(page, ".alert"), ["incomplete: no verdict for 2 mutants"]);
  const meanings = new Set();
  for (let count = 0; count < 8; count++) {
    await page.keyboard.press("j");
    meanings.add(/verdict\n+([^\n]+\.)/i.exec(await page.innerText("#detail"))[1]);
  }
  assert.equal(meanings.size, 8);
});

for (const width of [390, 1280]) {
  pageTest(`the buttons walk the survivors, and close a mutant, at ${width} px`, "shop", "", async (page) => {
    const seen = [];
    for (const button of ["#next", "#next", "#previous"]) {
      await page.click(button);
      seen.push(await selectedId(page));
    }
    assert.deepEqual(seen, ["3fa9c1d2", "c3000001", "3fa9c1d2"]);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await page.click(".close");
    await page.waitForSelector("#detail", { state: "hidden" });
  }, { viewport: { width, height: 800 } });
}

pageTest("Escape closes the list of keys before the mutant", "shop", "#mutant=3fa9c1d2", async (page) => {
  const seen = [];
  for (const key of ["?", "Escape", "Escape"]) {
    await page.keyboard.press(key);
    seen.push([await page.isVisible("#keys"), await page.isVisible("#detail")]);
  }
  assert.deepEqual(seen, [[true, true], [false, true], [false, false]]);
});

pageTest("without scripts the page says that it needs them", "shop", "", async (page) => {
  assert.ok(await page.isVisible("noscript .empty"));
}, { javaScriptEnabled: false });

pageTest("all files by score, whatever their folders", "shop", "#view=files", async (page) => {
  await follow(page, "text=List all files by score");
  assert.deepEqual(await texts(page, ".name"), ["tool.go", "src/shop/price.py", "src/shop/cart.py"]);
});

pageTest("Back returns to where the next survivor or a search started", "shop", "", async (page) => {
  for (const keys of ["nnn", "/total"]) {
    await page.keyboard.type(keys);
    assert.equal(await page.locator(".gap").count(), 0);
    await page.goBack();
    await page.waitForSelector(".gap");
  }
});

pageTest("a key after picking an operator acts, and leaves the operator", "shop", "", async (page) => {
  await page.focus("select");
  await page.selectOption("select", "boundary");
  await page.keyboard.press("n");
  assert.deepEqual([await page.inputValue("select"), await selectedId(page)], ["boundary", "3fa9c1d2"]);
});

pageTest("a search takes a function, or a file with lines", "shop", "", async (page) => {
  for (const [search, found] of [["shipping", 2], ["price.py:8", 1], ["shop/price.py:9-14", 2], ["cart.py:3:23", 1]]) {
    await page.fill("#search", search);
    assert.equal(await page.locator(".mutant-row").count(), found, search);
  }
});

pageTest("a file opens at its first survivor, and the keys scroll it", "shop", "#view=files", async (page) => {
  await follow(page, "text=price.py");
  const [site, view] = [await page.locator(".site.Survived").boundingBox(), await page.locator("#view").boundingBox()];
  assert.ok(site.y > view.y && site.y + site.height < view.y + view.height, JSON.stringify([site, view]));
  await page.keyboard.press("Home");
  await page.waitForFunction(() => document.getElementById("view").scrollTop === 0);
}, { viewport: { width: 1280, height: 280 } });

for (const width of [390, 640]) {
  pageTest(`nothing is cut off at ${width} px`, "shop", "#status=Survived,Killed,NoCoverage", async (page) => {
    for (const tab of ["Files", "Mutants", "Gaps"]) {
      await follow(page, `#tabs >> text=${tab}`);
      const cut = await page.locator("#tabs a, .chip, .clear, .name, .count.Survived, .count.NoCoverage, .where, .advice, .command").evaluateAll((nodes) =>
        nodes.filter((node) => node.scrollWidth > node.clientWidth + 1 || node.getBoundingClientRect().right > innerWidth || !node.checkVisibility())
          .map((node) => node.textContent));
      assert.deepEqual(cut, []);
    }
  }, { viewport: { width, height: 800 } });
}

pageTest("code that scrolls sideways keeps clear of the line numbers", "shop", "#path=src/shop/price.py", async (page) => {
  const right = (selector) => page.locator(selector).first().evaluate((node) => node.getBoundingClientRect().right);
  assert.ok((await right(".gutter")) - (await right(".line-number")) >= 6);
}, { viewport: { width: 390, height: 800 } });

pageTest("on a phone a long scope takes one line", "stored", "", async (page) => {
  assert.ok((await page.locator("#scope").boundingBox()).height < 40);
}, { viewport: { width: 390, height: 800 } });

pageTest("mutants stand in highlighted source, and tell their story", "shop", "#path=src/shop/price.py", async (page) => {
  assert.deepEqual(await texts(page, ".site"), ["5000", ">=", "499", "format("]);
  assert.deepEqual(await texts(page, ".comment"), ["# Small orders pay for the parcel."]);
  await follow(page, ".site.Survived");
  assert.deepEqual(await texts(page, ".line.removed, .line.added"), ["8 if total >= FREE_SHIPPING:", "+ if total > FREE_SHIPPING:"]);
  assert.deepEqual(await texts(page, ".diff mark"), [">=", ">"]);
  assert.match((await texts(page, ".story")).join(), /warm process.*Checked in a group/i);
  assert.deepEqual(await texts(page, ".tests li"), ["tests/test_price.py::test_free_shipping", "tests/test_price.py::test_small_order", "and 1 more"]);
  await follow(page, ".dot.Killed");
  assert.match((await texts(page, "#detail")).join(), /Killed by \S+test_small_order Failure assert 500 == 499/i);
  await page.goBack();
  await page.waitForSelector(".permalink >> text=3fa9c1d2");
});

pageTest("an uncovered mutant is not said to have run, and a long operator name stays whole", "shop", "#mutant=c3000001", async (page) => {
  assert.match(await page.innerText(".story"), /coverage, measured/i);
  const heading = page.locator("#detail h2");
  const { height } = await heading.boundingBox();
  await heading.evaluate((node) => node.replaceChildren("regex_character_class"));
  assert.equal((await heading.boundingBox()).height, height);
});

pageTest("keys walk the survivors, and the address follows", "shop", "", async (page) => {
  const seen = [];
  for (const key of "nnnnppkj") {
    await page.keyboard.press(key);
    seen.push(await selectedId(page));
  }
  assert.deepEqual(seen, ["3fa9c1d2", "c3000001", "f6000001", "3fa9c1d2", "f6000001", "c3000001", "3fa9d777", "c3000001"]);
  await page.reload();
  assert.equal(await selectedId(page), "c3000001");
  await page.keyboard.press("Escape");
  assert.equal(await page.isVisible("#detail"), false);
});

pageTest("a link needs only the start of an id", "shop", "#mutant=e5", async (page) => {
  assert.deepEqual(await page.locator(".diff code").allTextContents(), ["return len(items) + 0", "return len(items) - 0"]);
  await page.goto(url("shop", "#mutant=3fa9"));
  await page.waitForSelector("text=no single mutant with the id 3fa9");
});

pageTest("filters and search", "shop", "#view=mutants", async (page) => {
  await page.click(".chip.Survived");
  await page.click(".chip.Ignored");
  assert.deepEqual(await texts(page, ".mutant-row code"), ["+ → -", ">= → >", "true → false"]);
  await page.selectOption("select", "boolean");
  assert.deepEqual(await texts(page, ".mutant-row code"), ["true → false"]);
  await page.click(".clear");
  await page.keyboard.press("/");
  await page.keyboard.type("Small_order number");
  assert.deepEqual(await texts(page, ".mutant-row code"), ["499 → 500"]);
  await page.keyboard.type("zz");
  assert.match(await page.innerText("#view"), /No mutants here/);
});

pageTest("notices and flaky tests", "shop", "", async (page) => {
  assert.deepEqual(await texts(page, ".alert"), ["1 notice", "2 flaky or failing tests"]);
  await follow(page, ".alert");
  assert.deepEqual(await texts(page, ".notices li"),
    ["src/old.py does not parse", "test_clock failed 1 of 3 runs", "test_mail always fails (3 runs): no network"]);
});

pageTest("a stored run that was narrowed states its scope, and its sample is not shown as good", "stored", "", async (page) => {
  const scope = /a sample of 4 of 11 mutants.*only shard 1\/1.*changed since main.*chosen by a glob.*that a test reaches/;
  assert.match((await texts(page, "#scope")).join(), scope);
  assert.match(await page.innerText("h1"), /4 mutants in a sample drawn from 11$/);
  await follow(page, "#tabs >> text=Operators");
  assert.ok((await texts(page, ".score.unproven")).includes("100.0%"));
  assert.equal(await page.locator(".good").count(), 0);
  await follow(page, "#tabs >> text=Run");
  assert.match((await texts(page, ".facts")).join(), scope);
});

pageTest("a stored mutant ran no more tests than the suite has", "stored", "#mutant=87cf", async (page) => {
  assert.match((await texts(page, "#detail .facts")).join(), /Ran 2 tests/);
});

pageTest("code that was not judged stands beside each score that leaves it out", "gaps", "", async (page) => {
  const listed = await texts(page, ".unjudged li");
  assert.deepEqual([...listed.slice(0, 2), listed.at(-1)],
    ["src/price.py:13-16: its syntax is unknown", "lib2/old0.py: it does not parse", "and 2 more in the Run view"]);
  assert.deepEqual(await texts(page, ".ring.unproven, a.score-row:has(.good) .folder"), ["100.0%", "lib"]);
  await follow(page, "text=the Run view");
  assert.equal(await page.locator(".unjudged li").count(), 7);
  assert.match(await page.innerText(".facts"), /incomplete: some code was not judged/);
  await follow(page, ".unjudged a");
  assert.deepEqual(await texts(page, ".line.unjudged .line-number, .why"), ["13", "not judged: its syntax is unknown", "14", "15", "16"]);
  await page.goto(url("gaps", "#path=lib"));
  await page.waitForSelector(".ring.good");
  assert.equal(await page.locator(".unjudged").count(), 0);
});

pageTest("an outdated verdict is marked, and makes no score good", "outdated", "", async (page) => {
  assert.match(await page.innerText("#outdated"), /^Outdated: 1 verdict from before tests\/test_price.py changed/);
  assert.deepEqual(await texts(page, ".ring.unproven, a.score-row:has(.good) .folder"), ["100.0%", "lib"]);
  await follow(page, "#tabs >> text=Mutants");
  assert.deepEqual(await texts(page, ".mutant-row .muted"), ["boundary", "outdated · boundary"]);
  await follow(page, ".mutant-row:has(.outdated)");
  assert.match(await page.innerText(".story"), /before the code or the tests last changed/);
});

pageTest("the theme follows the system, then the key", "shop", "", async (page) => {
  const brightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok((await brightness()) < 50);
  await page.keyboard.press("t");
  assert.ok((await brightness()) > 200);
}, { colorScheme: "dark" });

pageTest("another tool's report", "foreign", "#mutant=1", async (page) => {
  assert.deepEqual(await texts(page, ".diff > div"), ["return hour >= 22;", "the report does not give the replacement"]);
});

pageTest("an empty report", "empty", "", async (page) => {
  await page.keyboard.press("n");
  assert.deepEqual(await texts(page, "h1"), ["No score: there is nothing to count"]);
});

pageTest("hostile text stays text", "hostile", "", async (page) => {
  const expectText = async () => {
    const text = await page.innerText("#panes");
    assert.ok(text.includes("<img src=x onerror=document.title='taken'>\\x1b[2J"), text);
    assert.doesNotMatch(text, /[\u202e\u2066\u009b]/);
    assert.equal(await page.locator("img, #panes script").count(), 0);
    assert.equal(await page.title(), "Mutation report");
  };
  await expectText();
  await page.keyboard.press("n");
  await expectText();
  assert.equal(await page.innerText("#detail .command"), "mutbox show ID");
  for (const tab of ["Gaps", "Files", "Operators", "Mutants", "Run"]) {
    await follow(page, `#tabs >> text=${tab}`);
    await expectText();
  }
});

for (const bypassCSP of [false, true]) {
  test(`an added script ${bypassCSP ? "runs without" : "is stopped by"} the policy`, async (t) => {
    const page = await newPage(t, { bypassCSP });
    await page.goto(url("empty"));
    await page.addScriptTag({ content: "document.title = 'ran'" }).catch(() => {});
    assert.equal((await page.title()) === "ran", bypassCSP);
  });
}

pageTest("50,000 mutants make only a screenful of elements", "large", "", async (page) => {
  const expectFewElements = async () => assert.ok((await page.locator("#view *").count()) < 2500);
  assert.deepEqual(await texts(page, "h1"), ["The tests miss 12,500 of 50,000 mutants"]);
  await expectFewElements();
  await follow(page, "#tabs >> text=Mutants");
  await page.locator("#view").evaluate((view) => (view.scrollTop = view.scrollHeight));
  await page.waitForSelector("text=pkg34/file699.py:25");
  await expectFewElements();
  for (const id of ["0000270f", "00003a97"]) { // the last of the long file, and of the long line
    await page.goto(url("large", `#mutant=${id}`));
    await page.waitForSelector(`.permalink >> text=${id}`);
    const box = await page.locator(".site.selected").boundingBox();
    const view = await page.locator("#view").boundingBox();
    assert.ok(box.y > view.y && box.y < view.y + view.height && box.x > 0 && box.x < view.width, JSON.stringify(box));
    await expectFewElements();
  }
});
