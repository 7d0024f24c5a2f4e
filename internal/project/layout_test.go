package project

import (
	"strings"
	"testing"

	"mutbox/internal/testkit"
)

func TestScopeFlags(t *testing.T) {
	const all = "src/p/a.py src/p/sub/b.py src/p/qa/h.py"
	cases := []struct{ paths, mutate, ignore, testsDirs, extensions, want, notice string }{
		{want: all},
		{paths: ".", want: all},
		{paths: "src/p src/p/sub", want: all},
		{paths: "src/p/sub", want: "src/p/sub/b.py"},
		{paths: "examples", want: "examples/e.py"},
		{paths: "setup.py src/p/tests/test_a.py", want: "setup.py src/p/tests/test_a.py"},
		{paths: "src/p/gen.py", notice: "git-ignored"},
		{paths: "README.md", notice: "no file in a language"},
		{paths: "node_modules", notice: "left out of the snapshot"},
		{mutate: "**/*.py", want: all},
		{mutate: "examples/*.py b.py", want: "examples/e.py src/p/sub/b.py"},
		{mutate: "e.py", want: "examples/e.py"},
		{mutate: "src/** !**/sub", want: "src/p/a.py src/p/qa/h.py"},
		{mutate: "!a.py", want: "src/p/sub/b.py src/p/qa/h.py"},
		{mutate: "src/**", paths: "src/p/sub", want: "src/p/sub/b.py"},
		{mutate: "a.py typo/**", want: "src/p/a.py", notice: "matches no file"},
		{ignore: "sub h.py", want: "src/p/a.py"},
		{testsDirs: "src/p/qa", want: "src/p/a.py src/p/sub/b.py"},
		{extensions: ".go"},
	}
	options := plant(t, all+" src/p/gen.py src/p/tests/test_a.py examples/e.py examples/test_e.py setup.py README.md node_modules/n.py",
		map[string]string{".gitignore": "gen.py"})
	for _, c := range cases {
		options.Paths, options.Mutate, options.Ignore = strings.Fields(c.paths), strings.Fields(c.mutate), strings.Fields(c.ignore)
		options.TestsDirs, options.Extensions = strings.Fields(c.testsDirs), strings.Fields(c.extensions)
		t.Run(c.paths+c.mutate+c.ignore+c.testsDirs+c.extensions, func(t *testing.T) {
			files, notices, err := scan(t, options).inScope(options)
			testkit.Must(t, err)
			testkit.WantNames(t, files, c.want)
			if c.notice == "" {
				testkit.WantNotices(t, notices)
			} else {
				testkit.WantNotices(t, notices, c.notice)
			}
		})
	}
}

func TestAFileThatNoBuildIncludesIsLeftOutEvenIfNamed(t *testing.T) {
	options := plant(t, "go.mod", map[string]string{"on.go": "package a", "off.go": "//go:build never\n\npackage a"})
	options.Paths = []string{"on.go", "off.go"}
	files, _, err := scan(t, options).inScope(options)
	testkit.Must(t, err)
	testkit.WantNames(t, files, "on.go")
}

func TestFilesWithNoManifestAreNoCodeBesideAnotherLanguage(t *testing.T) {
	testkit.WantNames(t, scan(t, plant(t, "shop/__init__.py shop/static/a.js Formula/a.rb", nil)).Code, "shop/__init__.py")
}
