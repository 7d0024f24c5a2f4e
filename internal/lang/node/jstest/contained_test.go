package jstest

import (
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/project"
)

func TestOnlyAContainedProjectDoesWithoutColdRuns(t *testing.T) {
	staying := residue{Packages: []string{"mocha", "should"}, Globals: []string{"should"}}
	for name, c := range map[string]struct {
		code, test, other, settings string
		want                        bool
	}{
		"plain code":                 {code: "exports.f = (a) => a + 1;", test: `require("chai"); require("node:fs"); it("should add", () => f(1).should.eql(2));`, want: true},
		"a variable":                 {code: `if (typeof process !== "undefined" && process.env.DEBUG) require("util");`, want: true},
		"prose":                      {code: "// We process each item.\n", want: true},
		"a tool that no one imports": {other: "process.exit(1);", want: true},
		"a listener":                 {code: `process.on("x", f);`},
		"a patched function":         {code: "process.cwd = f;"},
		"the process in a test":      {test: "install(process);"},
		"a library":                  {code: `import x from "@a/b/c";`},
		"files":                      {code: `const fs = require("node:fs/promises");`},
		"a server in a test":         {test: `import "http";`},
		"an unknown module":          {test: `require("node:later");`},
		"a computed import":          {code: `require("./" + name);`},
		"a hook on require":          {code: `require.extensions[".x"] = f;`},
		"a symbol on a module":       {code: `require("util")[Symbol.for("x")] = 1;`},
		"an imported tool":           {test: `require("../tools");`, other: "process.title = 'x';"},
		"a tool behind an alias":     {test: `require("@/tools");`, other: "process.title = 'x';"},
		"a tool in the settings":     {settings: "require: tools/index.js", other: "process.title = 'x';"},
		"the process in a cast":      {code: `(process as any).on("x", f);`},
		"a symbol on a lent class":   {code: "URL.prototype[util.inspect.custom] = f;"},
		"all of mocha":               {test: `install(require("mocha"));`},
		"mocha's own functions":      {test: `const { it } = require("mocha"); import { describe } from "mocha"; import "mocha";`, want: true},
		"a package that stays":       {test: `require("should/as-function").use(f);`},
		"a global that stays":        {test: "plugin(should);"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"src/a.js": c.code, "test/a.js": c.test, "tools/index.js": c.other, ".mocharc.yml": c.settings}
			tree := &project.Tree{Root: langtest.Plant(t, "", files).Root, Code: []string{"src/a.js"}, SourceFiles: []string{"src/a.js", "test/a.js", "tools/index.js"}}
			tree.Files = append([]string{".mocharc.yml"}, tree.SourceFiles...)
			if got := findContainment(tree, nil).holdsBeside(staying); got != c.want {
				t.Errorf("contained = %v", got)
			}
		})
	}
}

func TestCodeThatNoTestLoadsCountsOnlyIfItIsImported(t *testing.T) {
	for code, want := range map[string]bool{"": true, `exports.f = () => require("./cli");`: false} {
		files := map[string]string{"src/a.js": code, "src/cli.js": "process.exit(1);"}
		tree := &project.Tree{Root: langtest.Plant(t, "", files).Root, Code: []string{"src/a.js", "src/cli.js"}}
		if tree.SourceFiles = tree.Code; findContainment(tree, map[string]bool{"src/cli.js": true}).holds != want || findContainment(tree, nil).holds {
			t.Errorf("%q: want contained = %v, but only while the other file stays unloaded", code, want)
		}
	}
}

func TestAHeadDeclaresItsResultOnlyAfterItsParameters(t *testing.T) {
	for head, want := range map[string]bool{
		"function f(a: string): number ": true, "(a)\n  : (b) => void => ": true, "@log() f(): void ": true,
		"function f(a: { g(): void }) ": false, "f<T extends { g(): T }>(a: T) ": false, "(a = b ? g() : 1) => ": false,
	} {
		if got := declaresResult(head); got != want {
			t.Errorf("declaresResult(%q) = %v", head, got)
		}
	}
}
