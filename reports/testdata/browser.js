import { after } from "node:test";
import { chromium } from "playwright-core";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

// Opens an offline tab that records errors, policy violations and requests in page.problems.
export async function newPage(t, options = {}) {
  const context = await browser.newContext({ offline: true, viewport: { width: 1280, height: 720 }, ...options });
  t.after(() => context.close());
  const page = await context.newPage();
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || page.problems.push(request.url()));
  return page;
}
