package jstest

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/project"
	"mutbox/mutators"
)

// No probe shows that a test reads a source as text, or finds a file that another has left. This file looks for those that could.

// readsFiles matches the means to see a file without loading it.
var readsFiles = regexp.MustCompile(`['"](node:)?(fs|fs-extra|graceful-fs|glob|globby|fast-glob|tinyglobby|eslint|prettier|typescript|ts-morph|tsd|madge)['"/]|` +
	`\?raw\b|import\.meta\.glob`)

// readers are the files that have such means.
type readers struct {
	// tests has the test files, with those whose helpers have them, and code the production files.
	tests map[string]bool
	code  []string
	// isAny says that any test may.
	isAny bool
}

func findReaders(tree *project.Tree, testFiles map[string]bool) readers {
	found, importers := readers{tests: map[string]bool{}}, map[string][]string{}
	var open []string
	settings := settingsOf(tree)
	isSetUp := func(name string) bool {
		return strings.Contains(settings, withoutExtension(name)) || strings.Contains(name, "__mocks__/")
	}
	for _, name := range tree.SourceFiles {
		if kind, _ := mutators.LanguageOf(name); kind != mutators.JavaScript && kind != mutators.TypeScript || settingsFile.MatchString(name) {
			continue
		}
		text := tree.Text(name)
		if _, isCode := slices.BinarySearch(tree.Code, name); isCode {
			if found.isAny = found.isAny || escapes.MatchString(text); readsFiles.MatchString(text) {
				found.code = append(found.code, name)
			}
			continue
		}
		for _, match := range anyImport.FindAllStringSubmatch(text, -1) {
			stem := stemOf(path.Join(path.Dir(name), match[1]))
			importers[stem] = append(importers[stem], name)
		}
		if escapes.MatchString(text) || readsFiles.MatchString(text) {
			open = append(open, name)
		}
	}
	for ; len(open) > 0; open = open[1:] {
		if name := open[0]; testFiles[name] {
			found.tests[name] = true
		} else {
			found.isAny = found.isAny || isSetUp(name)
		}
		stem := stemOf(open[0])
		open = append(open, importers[stem]...)
		delete(importers, stem)
	}
	return found
}
