import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv";
import { schema } from "mutation-testing-report-schema";

const validate = new Ajv({ strict: false, validateFormats: false }).compile(schema);
const sample = (name) => JSON.parse(readFileSync(`${process.env.SAMPLES}/${name}.json`, "utf8"));

for (const name of ["shop", "hostile", "foreign", "empty"]) {
  test(`${name} is valid`, () => assert.ok(validate(sample(name)), JSON.stringify(validate.errors)));
}

test("the validator rejects a null list", () => {
  const report = sample("shop");
  report.files["tool.go"].mutants = null;
  assert.equal(validate(report), false);
});
