import assert from "node:assert/strict";
import { test } from "node:test";
import { highlight, tokenClasses } from "../internal/page/assets/highlight.js";

function tokens(source, language) {
  const found = [];
  highlight(source, language).forEach((kind, at, kinds) => {
    if (kind && kind === kinds[at - 1]) found[found.length - 1] += source[at];
    else if (kind) found.push(`${tokenClasses[kind]} ${source[at]}`);
  });
  return found;
}

const cases = [
  ["python", `@a.b\ndef f(x1=None): return rb'#\\'' + """"\nif""" # 1`,
    ["meta @a.b", "keyword def", "call f", "literal None", "keyword return", "string rb'#\\''", 'string """"\nif"""', "comment # 1"]],
  ["python", "a = 'open\nif 1.5", ["string 'open", "keyword if", "number 1.5"]],
  ["javascript", "const a = /'/g, b = c / 2 / `\n//`; /* if\n*/", ["keyword const", "string /'/g", "number 2", "string `\n//`", "comment /* if\n*/"]],
  ["TypeScript", "interface A { b: null } // c", ["keyword interface", "literal null", "comment // c"]],
  ["go", "func f() { return `\\`, nil, '\"' }", ["keyword func", "call f", "keyword return", "string `\\`", "literal nil", "string '\"'"]],
  ["ruby", "=begin\nif\n=end\nA::B.c :d unless @e # f", ["comment =begin\nif\n=end", "meta :d", "keyword unless", "meta @e", "comment # f"]],
  ["rust", `#[test] fn f<'a>() { ('"', r#"""#) }`, ["meta #[test]", "keyword fn", "meta 'a", "string '\"'", 'string r#"""#']],
  ["cobol", "if 1", []],
];

for (const [language, source, want] of cases) {
  test(language, () => assert.deepEqual(tokens(source, language), want));
}

test("a huge unclosed string is one token", () => {
  for (const opener of ['"', '"""']) assert.equal(highlight(opener + "a".repeat(1_900_000), "python").at(-1), tokenClasses.indexOf("string"));
});
