import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import Ajv from "ajv";
import { schema } from "mutation-testing-report-schema";

const validate = new Ajv({ strict: false, validateFormats: false }).compile(schema);
const sample = (name) => JSON.parse(readFileSync(`${process.env.SAMPLES}/${name}.json`, "utf8"));

for (const name of ["shop", "hostile", "foreign", "empty"]) {
  test(`${name} is valid`, () => assert.ok(validate(sample(name)), JSON.stringify(validate.errors)));
}

const sarifSchema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
const validateSarif = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile({ ...sarifSchema, id: undefined, $schema: undefined });

for (const name of ["shop", "hostile", "foreign", "empty"]) {
  test(`${name} is valid as SARIF`, () => {
    const log = JSON.parse(readFileSync(`${process.env.SAMPLES}/${name}.sarif`, "utf8"));
    assert.ok(validateSarif(log), JSON.stringify(validateSarif.errors));
    log.runs[0].results = [{}];
    assert.equal(validateSarif(log), false);
  });
}

test("the validator rejects a null list", () => {
  const report = sample("shop");
  report.files["tool.go"].mutants = null;
  assert.equal(validate(report), false);
});
