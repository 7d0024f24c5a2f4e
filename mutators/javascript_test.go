package mutators

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"mutbox/internal/testkit"
)

func scriptFixtures() (sources []*Source) {
	for _, path := range must(filepath.Glob("testdata/*script/*/*.txtar")) {
		file := must(txtar.ParseFile(path)).Files[0]
		sources = append(sources, must(Decode(file.Name, file.Data)))
	}
	return sources
}

func TestEveryScriptMutantParsesAgain(t *testing.T) {
	for _, s := range scriptFixtures() {
		for _, m := range must(Mutate(s, only("all"))) {
			if _, _, err := s.grammar().Read(string(s.Apply(m)), Build{}); err != nil {
				t.Errorf("%s: %v", describe(s, m), err)
			}
		}
	}
}

// tree-sitter takes much that JavaScript does not, such as `a ?? b && c`, and cannot tell that two lines were joined.
func TestTypeScriptsParserAcceptsEveryScriptMutant(t *testing.T) {
	var input bytes.Buffer
	for _, s := range scriptFixtures() {
		for _, m := range must(Mutate(s, only("all"))) {
			mutant := map[string]string{"path": s.Path, "original": s.Text, "mutated": string(s.Apply(m)), "operator": m.Operator, "label": describe(s, m)}
			input.Write(append(must(json.Marshal(mutant)), '\n'))
		}
	}
	check := exec.Command("node", "testdata/check_mutants.cjs", filepath.Join(testkit.NodeModules(t), "typescript"))
	check.Stdin = &input
	if faults, err := check.CombinedOutput(); err != nil || len(faults) > 0 {
		t.Errorf("%v\n%s", err, faults)
	}
}

func TestScriptsWithCRLFAndABOMGiveTheSameIDs(t *testing.T) {
	sameID := func(a, b Mutant) bool { return a.ID == b.ID && a.Ignored == b.Ignored }
	for _, s := range scriptFixtures() {
		windows := must(Decode(s.Path, []byte(byteOrderMark+strings.ReplaceAll(s.Text, "\n", "\r\n"))))
		if !slices.EqualFunc(must(Mutate(s, only("all"))), must(Mutate(windows, only("all"))), sameID) {
			t.Errorf("the mutants differ for\n%s", s.Text)
		}
	}
}

func TestScriptFunctionsHaveQualifiedNames(t *testing.T) {
	for text, want := range map[string]string{
		"x = 0": "",
		"function a() { function* b() { [0].map(c => c) } }":       "a.b",
		"function a() { b(() => 0) }":                              "a",
		"class A { @b static async #c() { 0 } }":                   "A.#c",
		"namespace N { export class A { b = () => 0 } }":           "N.A.b",
		"const a = { 'b c': () => 0 }":                             "b c",
		"A.prototype.b = function () { 0 }":                        "A.b",
		"module.exports.a = function named() { 0 }":                "a",
		"module.exports = class A { b() { 0 } }":                   "A.b",
		"module.exports = function a() { 0 }":                      "a",
		"module.exports = function () { 0 }":                       "exports",
		"export default function () { 0 }":                         "default",
		"const A = class { [Symbol.iterator]() { return f(0) } };": "A.[Symbol.iterator]",
	} {
		if got := must(Mutate(must(Decode("a.ts", []byte(text))), only("number")))[0].Function; got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestTheNameOfAnExportedClassIsNotInItsIDs(t *testing.T) {
	id := func(name string) string {
		text := "module.exports = class " + name + " {\n  b() {\n    return 0\n  }\n}\n"
		return must(Mutate(must(Decode("a.js", []byte(text))), only("number")))[0].ID
	}
	if named, bare := id("A"), id(""); named != bare {
		t.Errorf("the ID is %s with a name, and %s without", named, bare)
	}
}

func TestBadScriptsAreRefused(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"a.js", "f()\nlet a: number = 1\n", "does not parse at line 2"},
		{"a.ts", "x = <a>b</a>\n", "does not parse at line 1"},
		{"a.TSX", "x = <T>a\n", "does not parse"},
		{"a.mjs", "#!/usr/bin/env node\n// @generated\nf()\n", "is generated"},
	} {
		if _, err := Mutate(must(Decode(c.path, []byte(c.text))), Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func FuzzMutateScript(f *testing.F) {
	for _, s := range scriptFixtures() {
		f.Add(s.Text, uint8(slices.Index([]string{"source.ts", "source.tsx"}, s.Path)+1))
	}
	f.Fuzz(func(t *testing.T, text string, kind uint8) {
		s, err := Decode([]string{"a.js", "a.ts", "a.tsx"}[kind%3], []byte(text))
		if err != nil {
			return
		}
		mutants, _ := Mutate(s, only("all"))
		for _, m := range mutants {
			if string(s.Apply(m)) == text {
				t.Errorf("%s changes nothing", describe(s, m))
			}
		}
	})
}
