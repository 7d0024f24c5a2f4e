package jstest

import (
	"maps"
	"slices"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/project"
)

func TestWhichTestsMayReadWhatNoProbeShows(t *testing.T) {
	const reads = `const fs = require("node:fs");`
	for name, c := range map[string]struct {
		code, test, helper, settings string
		isReader, isAny, codeReads   bool
	}{
		"none":                         {test: `require("./helper");`},
		"a test":                       {test: reads, isReader: true},
		"its helper":                   {test: `require("./helper");`, helper: reads, isReader: true},
		"a helper that no one imports": {helper: reads},
		"a helper in the settings":     {helper: reads, settings: `{"setupFiles": ["test/helper.js"]}`, isAny: true},
		"code that starts a program":   {code: `require("child_process");`, isAny: true},
		"code that reads files":        {code: reads, codeReads: true},
	} {
		files := map[string]string{"src/a.js": c.code, "test/a.js": c.test, "test/helper.js": c.helper, "jest.config.json": c.settings}
		tree := &project.Tree{Root: langtest.Plant(t, "", files).Root, Code: []string{"src/a.js"}, Files: slices.Sorted(maps.Keys(files))}
		tree.SourceFiles = tree.Files[1:]
		if got := findReaders(tree, map[string]bool{"test/a.js": true}); got.tests["test/a.js"] != c.isReader || got.isAny != c.isAny || (len(got.code) > 0) != c.codeReads {
			t.Errorf("with %s, got %+v", name, got)
		}
	}
}
