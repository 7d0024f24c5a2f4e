// Prints, as the last line, the settings that a Stryker configuration gives.

import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const exported = await (await import(pathToFileURL(resolve(process.argv[2])).href)).default;
let settings = exported;
if (typeof exported === "function") {
  const config = { set: (/** @type {object} */ more) => Object.assign(config, more) };
  settings = (await exported(config)) ?? config;
}
process.stdout.write(`\n${JSON.stringify(settings)}\n`, () => process.exit(0));
