package jstest

import (
	"path"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/lang/langtest"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

const sampleCode = "// Shop.\nconst LIMIT = 1;\nfunction f(a = 2) { return 3; }\nconst g = (n) => n + 4;\nfunction strict() { 'use strict'; return 5; }\n"

func TestAnEditChangesOnlyItsOwnUnits(t *testing.T) {
	const test = "const shop = require('./shop');\ndescribe('a', () => {\n  beforeEach(() => shop.reset(6));\n  it('b', () => { check(7); });\n" +
		"  it(name, () => check(8));\n  it('c', (t) => t.test('d', () => check(9)));\n});\n"
	const typed = "import type { U } from './x';\nexport type T = U | 1;\n/** @param n - a size */\nexport function f(n: T) {}\n"
	const module = "import { a } from './x';\nimport { c } from './y';\nexport class A {\n  m() { return a(b); }\n}\nexport { c };\n"
	const elided = "import { U } from './x';\nexport function f(u: U) { return 0; }\n"
	split := func(name string, raw []byte) (string, []lang.Unit) {
		if name == "shop.js" || path.Ext(name) == ".ts" && name != "jest.ts" {
			return splitCode(name, raw, name == "erased.ts")
		}
		return splitTests(name, raw, name == "mocha.js")
	}
	langtest.CheckUnits(t, split, []langtest.Edit{
		{File: "shop.js", Text: sampleCode, Old: "3", New: "0", Changes: "f"},
		{File: "shop.js", Text: sampleCode, Old: "const g", New: "function h() {}\nconst g", Changes: "h"},
		{File: "shop.js", Text: sampleCode, Old: "const g", New: "export function h() {}\nconst g", Changes: "h"},
		{File: "shop.js", Text: sampleCode, Old: "const g", New: "export default function h() {}\nconst g", Changes: "frame h"},
		{File: "shop.js", Text: sampleCode, Old: "4", New: "0", Changes: "g"},
		{File: "shop.js", Text: sampleCode, Old: "Shop.", New: "A shop.", Changes: ""},
		{File: "shop.js", Text: sampleCode, Old: "Shop.", New: "@ts-nocheck", Changes: "frame"},
		{File: "shop.js", Text: sampleCode, Old: "1", New: "0", Changes: "LIMIT"},
		{File: "shop.js", Text: sampleCode + "module.exports = { LIMIT };", Old: "1", New: "0", Changes: "frame"},
		{File: "shop.js", Text: sampleCode + "module.exports = { f };", Old: "f }", New: "f, g }", Changes: "g"},
		{File: "shop.js", Text: sampleCode, Old: "const g", New: "export const h = () => 1;\nconst g", Changes: "h"},
		{File: "shop.js", Text: sampleCode + "module.exports = { f, ...a };", Old: "f, ...a", New: "...a, f", Changes: "frame"},
		{File: "shop.js", Text: sampleCode, Old: "Shop.", New: "See #12.", Changes: ""},
		{File: "shop.js", Text: module, Old: "{ a }", New: "{ a, b }", Changes: "A.m"},
		{File: "shop.js", Text: module, Old: "{ a }", New: "{ a, c as b }", Changes: "frame"},
		{File: "shop.js", Text: module, Old: "{ a } from './x';\nimport { c }", New: "{ c } from './x';\nimport { a }", Changes: "A.m c"},
		{File: "shop.js", Text: module, Old: "'./y'", New: "'./z'", Changes: "c frame"},
		{File: "shop.js", Text: module, Old: "m()", New: "m(n)", Changes: "A.m"},
		{File: "shop.js", Text: module, Old: "m()", New: "static n() {}\n  m()", Changes: "A.n"},
		{File: "shop.js", Text: module, Old: "m()", New: "toJSON() {}\n  m()", Changes: "A.toJSON class.A"},
		{File: "shop.js", Text: module, Old: "m()", New: "@route n() {}\n  m()", Changes: "A A.n class.A frame"},
		{File: "shop.js", Text: module, Old: "export {", New: "export class B extends Error { o; }\nexport {", Changes: "B class.B"},
		{File: "shop.js", Text: module, Old: "export {", New: "class B extends A {}\nexport {", Changes: "frame"},
		{File: "shop.js", Text: module, Old: "export {", New: "class B { static n = 1; }\nexport {", Changes: "frame"},
		{File: "shop.js", Text: module, Old: "export {", New: "class B { static { add(); } }\nexport {", Changes: "frame"},
		{File: "shop.js", Text: module, Old: "export {", New: "class B { [add()]; }\nexport {", Changes: "frame"},
		{File: "shop.js", Text: module, Old: "export {", New: "export default class B {}\nexport {", Changes: "frame"},
		{File: "erased.ts", Text: elided, Old: "0", New: "new U()", Changes: "f frame"},
		{File: "erased.ts", Text: elided, Old: "0", New: "0 as typeof U | U.V", Changes: "f"},
		{File: "erased.ts", Text: elided + "const g = (U) => U;", Old: "0", New: "new U()", Changes: "f frame"},
		{File: "erased.ts", Text: "import { g as U } from './x';\nfunction f() { return g(0); }", Old: "0", New: "U", Changes: "f frame"},
		{File: "checked.ts", Text: elided + "export type { U };", Old: "0", New: "new U()", Changes: "f frame"},
		{File: "shop.js", Text: "class B {}\nmodule.exports = { a };", Old: "a }", New: "a, B }", Changes: "B"},
		{File: "jest.ts", Text: "import { U } from './x';\nit('b', (u: U) => 0);\n", Old: "0", New: "U", Changes: "jest.ts jest.ts::b"},
		{File: "jest.js", Text: "const { a } = require('./shop');\nit('b', () => b());\n", Old: "{ a }", New: "{ a, b }", Changes: "jest.js::b"},
		{File: "shop.js", Text: sampleCode, Old: "5", New: "0", Changes: "frame"},
		{File: "checked.ts", Text: typed, Old: "1", New: "0", Changes: "T"},
		{File: "checked.ts", Text: typed, Old: "./x", New: "./y", Changes: "T frame"},
		{File: "checked.ts", Text: typed, Old: "n -", New: "m -", Changes: "frame"},
		{File: "erased.ts", Text: typed, Old: "1", New: "0", Changes: ""},
		{File: "erased.ts", Text: typed, Old: "./x", New: "./y", Changes: ""},
		{File: "erased.ts", Text: typed, Old: "n -", New: "m -", Changes: ""},
		{File: "erased.ts", Text: typed, Old: "import type", New: "import", Changes: "frame"},
		{File: "mocha.js", Text: test, Old: "7", New: "0", Changes: "mocha.js::a b"},
		{File: "mocha.js", Text: test, Old: "  it('b'", New: "  it('e', () => {});\n  it('b'", Changes: "mocha.js::a e"},
		{File: "mocha.js", Text: test, Old: "6", New: "0", Changes: "mocha.js"},
		{File: "mocha.js", Text: test, Old: "8", New: "0", Changes: "mocha.js"},
		{File: "mocha.js", Text: test, Old: "9", New: "0", Changes: "mocha.js"},
		{File: "mocha.js", Text: test, Old: "describe", New: "shop.limit = 0;\ndescribe", Changes: "frame mocha.js"},
		{File: "mocha.js", Text: test, Old: "describe", New: "beforeEach(() => {});\ndescribe", Changes: "frame mocha.js"},
		{File: "jest.js", Text: test, Old: "describe", New: "shop.limit = 0;\ndescribe", Changes: "jest.js"},
		{File: "helper.js", Text: "exports.check = () => /a/.test(1);", Old: "1", New: "0", Changes: "frame"},
	})
}

func TestEachMutantFitsAmongTheProbesOfCalls(t *testing.T) {
	for _, name := range []string{"shop.js", "shop.ts"} {
		source, err := mutators.Decode(name, []byte(sampleCode+"class A { m() {} n = async () => ({ a: 1 }); get o() { return () => !this.m(); } }\n"))
		testkit.Must(t, err)
		mutants, err := mutators.Mutate(source, mutators.Options{})
		testkit.Must(t, err)
		calls := &callMap{functions: map[*mutators.Source][]probedFunction{}}
		calls.addFunctions(name, source.Text, source)
		if got := strings.Join(calls.names, " "); got != "f g A.m A.n A.o" || len(mutants) < 10 {
			t.Fatalf("%s has %d mutants and probes in %s", name, len(mutants), got)
		}
		for _, m := range mutants {
			text := calls.probed(source, &model.Mutant{Mutant: m, Source: source})
			if lang.ReadOutline(name, text) == nil || strings.Count(string(text), "mutboxCall(") < 4 || !strings.Contains(string(text), m.Replacement) {
				t.Errorf("%+v gives\n%s", m, text)
			}
		}
	}
}
