package suggest

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

func runNode(t *testing.T, input []byte, args ...string) string {
	t.Helper()
	testkit.NodeModules(t)
	node := exec.CommandContext(t.Context(), "node", args...)
	node.Stdin = bytes.NewReader(input)
	output, err := node.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func TestATermGivesItsValueBack(t *testing.T) { runNode(t, nil, "testdata/roundtrip.cjs") }

const awkwardSource = `const LIMIT = 2 + 3
const scale = (by = 2) => (value) => value * by
function isStrict() { "use strict"; return this === undefined }
class Base { size = 1 + 1; constructor(name) { this.name = name + "!" } }
class Box extends Base { constructor({ name = "a" }) { super(name); this.size++ } get twice() { return this.size * 2 } }
function pick(items) {
  let kept = items.filter(item => item > LIMIT)
  if (kept.length > 1) { return later(kept) }
  function later(all) {return all.map(each=>({ each, next: each + 1 }))}
}
function results() { return [scale()(4), isStrict(), new Box({}), new Box({ name: "b" }).twice, pick([5, 6, 7]), pick([9])] }
`

func mutantsOf(t *testing.T, name, text string) (mutants []*model.Mutant) {
	t.Helper()
	source, err := mutators.Decode(name, []byte(text))
	testkit.Must(t, err)
	operators, err := mutators.Select([]string{"all"}, nil)
	testkit.Must(t, err)
	found, err := mutators.Mutate(source, mutators.Options{Operators: operators})
	testkit.Must(t, err)
	for _, m := range found {
		mutants = append(mutants, &model.Mutant{Mutant: m, Source: source})
	}
	return mutants
}

func TestASwitchedMutantDoesWhatAWrittenOneDoes(t *testing.T) {
	mutants := mutantsOf(t, "a.js", awkwardSource)
	files, places := Switched(mutants)
	written := map[string]string{"": awkwardSource}
	for _, place := range places {
		for _, m := range place.mutants {
			written[m.ID] = string(m.Source.Apply(m.Mutant))
		}
	}
	if len(written) < len(mutants)*9/10 || len(mutants) < 50 {
		t.Fatalf("only %d of %d mutants have a switch", len(written), len(mutants))
	}
	input, err := json.Marshal(map[string]any{"switched": string(files["a.js"]), "written": written})
	testkit.Must(t, err)
	runNode(t, input, "testdata/compare.cjs")
}

func TestTypesGetNoProbes(t *testing.T) {
	const types = "type U<T> = T extends string ? 1 : 2\ninterface Row { [KEYS.id]: string; [KEYS.id](): void }\n"
	files, _ := Switched(mutantsOf(t, "a.ts", "const KEYS = { id: 'id' } as const\n"+types+"export const isBig = (size: number) => size > 1\n"))
	if got := string(files["a.ts"]); !strings.Contains(got, types) {
		t.Errorf("the file is\n%s", got)
	}
}

func TestATrialStopsALoopThatAwaits(t *testing.T) {
	mutants := mutantsOf(t, "a.js", "async function count(end) { let done = 0; while (done !== end) { await null; done++ } return done }")
	files, _ := Switched(mutants)
	backwards := slices.IndexFunc(mutants, func(m *model.Mutant) bool { return strings.Contains(m.Replacement, "--") })
	runNode(t, files["a.js"], "testdata/trials.cjs", "loops", mutants[backwards].ID)
}

func TestATrialChangesNoFileAndStartsNoProgram(t *testing.T) {
	runNode(t, nil, "testdata/trials.cjs", "effects", t.TempDir())
}

func TestATrialLeavesThePrototypesAlone(t *testing.T) {
	runNode(t, nil, "testdata/trials.cjs", "prototypes")
}

func TestADigestReadsOnlyTheStartOfALargeBuffer(t *testing.T) {
	runNode(t, nil, "testdata/trials.cjs", "digests")
}

func testsOf(name, text, framework string) *Tests {
	return NewTests(name, lang.ReadOutline(name, []byte(text)), framework, func(module string) bool { return !strings.HasPrefix(module, ".") })
}

func TestARecordedFileDoesWhatItDid(t *testing.T) {
	const text = `#!/usr/bin/env node
"use strict"
const { Cart } = require("./cart.cjs")
const none = undefined, curry = (a) => (b) => a + b
class Mine extends Cart { add(item) { return super.add(item) } }
function strictly() { return(function () { return this })() }
const cart = new Cart("mine",)
cart.add(...[1]).add({ pen: 2 })
console.log(cart.items, none?.add(1).b, curry(1)(2), strictly(), new Mine().add(3).items, String.raw` + "`a`" + `)
`
	root := t.TempDir()
	testkit.PlantFiles(t, root, map[string]string{"cart.cjs": "exports.Cart = class { items = []; add(item) { this.items.push(item); return this } }"})
	recorder, err := filepath.Abs("../reporters/search/recorder.cjs")
	testkit.Must(t, err)
	log := filepath.Join(root, "log")
	recorded := testsOf("a.cjs", text, "node").Recording(`require("`+recorder+`")`, `"`+log+`"`, nil)["a.cjs"]
	testkit.PlantFiles(t, root, map[string]string{"plain.cjs": text, "recorded.cjs": string(recorded)})
	if want, got := runNode(t, nil, filepath.Join(root, "plain.cjs")), runNode(t, nil, filepath.Join(root, "recorded.cjs")); got != want {
		t.Errorf("it prints %q in place of %q", got, want)
	}
	const lastCall = `const { programOf } = require("../reporters/search/scenario.cjs");
		const { lines, call } = programOf(JSON.parse(fs.readFileSync(process.argv[1], "utf8").trim().split("\n").pop()), {}, () => false);
		[...lines, call].join("; ")`
	if got := runNode(t, nil, "-p", lastCall, log); got != `const cart = new Cart("mine"); cart.add(1); cart.add({ pen: 2 })`+"\n" {
		t.Errorf("the last call is %s", got)
	}
}

func TestNewTestsImportAsTheModelDoes(t *testing.T) {
	tests := testsOf("test/a.ts", `// @vitest-environment jsdom
import { expect, it, vi } from 'vitest'
import main, { type Kind, Shape, parse as read } from '../src'
import type { Other } from '../src/other'
it('a', () => expect(read(main as Shape)).toBe(1))
`, "vitest")
	const deeper = `import * as main from "../../src/util"; import { help } from "./help"; main.go(help);`
	tests.Add("test/deep/b.ts", lang.ReadOutline("b.ts", []byte(deeper)))
	tests.Add("test/c.js", lang.ReadOutline("c.js", []byte(`const old = require("../old"); old();`)))
	const want = `/** @vitest-environment jsdom */
import { it, expect } from 'vitest'
import main from '../src'
import { parse as read } from '../src'
import * as main2 from '../src/util'
import { help } from './deep/help'

code
`
	if _, got := tests.TestFile(strings.Fields("main read main2 help old Shape Kind Other"), []string{"code"}); got != want {
		t.Errorf("the file is\n%s", got)
	}
}

func TestAModuleMayBeRequiredAnywhereButInATest(t *testing.T) {
	tests := testsOf("test/a.js", `(function () {
  var lib = null
  if (typeof module !== 'undefined') lib = require('../lib')
  describe('a', () => {
    const { parse } = require('../parse')
    it('fails', () => { const broken = require('../broken'); broken(lib, parse) })
  })
})()
`, "mocha")
	_, got := tests.TestFile(strings.Fields("lib parse broken"), nil)
	if !strings.Contains(got, "const lib = require('../lib')\nconst { parse } = require('../parse')\n") || strings.Contains(got, "broken") {
		t.Errorf("the file is\n%s", got)
	}
}

func TestTheSearchImportsOnlyWhatWasCalled(t *testing.T) {
	tests := testsOf("test/a.js", "let lib\nif (process.env.DIST) lib = require('../dist')\nelse lib = require('../src')\nit('a', () => lib.go())\n", "mocha")
	if _, got := tests.SearchFile("load", "task", `{"subject":{"kind":"code","text":"lib2","needs":"lib2"}}`); strings.Contains(got, "../dist") || !strings.Contains(got, "../src") {
		t.Errorf("the file is\n%s", got)
	}
}

func TestAGlobalOfAHelperComesWithThatHelper(t *testing.T) {
	tests := testsOf("test/unit/a.js", `describe('a', () => it('b', () => Shop.open()))`, "mocha")
	tests.AddHelper("test/helper.js", "assert = require('assert')\nShop = require('../shop')\nglobal.cart = require('../cart')\n")
	_, got := tests.TestFile(strings.Fields("Shop cart"), nil)
	if strings.Count(got, "\nrequire('../helper.js')\n") != 1 || strings.Contains(got, "Shop") || len(tests.Files[0].own) != 2 {
		t.Errorf("the calls of %v are recorded, and the file is\n%s", tests.Files[0].own, got)
	}
}

func TestAnImportMakesWayForTheVariablesOfATest(t *testing.T) {
	tests := testsOf("test/a.js", "const { input } = require('../form')\nit('a', () => input([]))\n", "mocha")
	if _, got := tests.TestFile([]string{"inputImport"}, nil); !strings.Contains(got, "const { input: inputImport } = ") || tests.Files[0].own["inputImport"] != "input" {
		t.Errorf("the calls of %v are recorded, and the file is\n%s", tests.Files[0].own, got)
	}
}

func TestNewTestsAreNamedLikeTheModel(t *testing.T) {
	for model, want := range map[string]string{
		"a/b.service.spec.ts": "a/%.spec.ts", "test/b_test.ts": "test/%_test.ts", "test/test-b.js": "test/test-%.js", "tests/b.mjs": "tests/%.mjs",
		"test.js": "%.test.js", "spec/bSpec.js": "spec/%Spec.js", "b.unit.test.tsx": "%.unit.test.tsx", "test/latest.js": "test/%.js",
	} {
		if got := besides(model); got != strings.ReplaceAll(want, "%", lang.SuggestedTests) {
			t.Errorf("%s gives %s", model, got)
		}
	}
}
