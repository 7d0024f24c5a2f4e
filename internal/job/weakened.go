package job

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// weakenedTests returns a test of whether some edits may have weakened a test of this list, given by its ID.
// The ID "" stands for a failure that names no test, such as one while the tests load.
func weakenedTests(edits []project.TestEdit, tests []model.Test) func(id string) bool {
	weakened := map[string]bool{}
	for _, edit := range edits {
		found, known := testsOf(edit, tests)
		if !known {
			return func(string) bool { return true }
		}
		for _, test := range found {
			weakened[test.ID], weakened[""] = true, true
		}
	}
	return func(id string) bool { return weakened[id] }
}

// testsOf returns the tests that an edit may have weakened. If it cannot tell them, it takes a coarser unit: the file,
// and then the suite, for which known is false.
func testsOf(edit project.TestEdit, tests []model.Test) (found []model.Test, known bool) {
	switch edit.Reach {
	case project.NoTest, project.DeselectedTests:
		return nil, true
	case project.AnyTest:
		return nil, false
	case project.NamedTests:
		if found, known = testsNamed(edit.Tests, tests); known {
			return found, true
		}
	}
	namesFiles := slices.ContainsFunc(tests, func(test model.Test) bool { _, isSource := mutators.LanguageOf(test.File); return isSource })
	// A runner may name the file from another folder, or name what it was compiled to.
	stem := func(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
	return slices.DeleteFunc(slices.Clone(tests), func(test model.Test) bool { return stem(test.File) != stem(edit.File) }), namesFiles && edit.Standalone
}

var separators = regexp.MustCompile(`[^\pL\pN]+`)

// testsNamed returns the tests whose names hold one of those in the source, and reports whether each of those has a test.
func testsNamed(names []string, tests []model.Test) (found []model.Test, complete bool) {
	bare := func(name string) string { return strings.ToLower(separators.ReplaceAllString(name, "")) }
	spelled := make([]string, len(tests))
	for i, test := range tests {
		spelled[i] = bare(test.Name)
	}
	for _, name := range names {
		name, before := bare(name), len(found)
		for i, test := range tests {
			if strings.Contains(spelled[i], name) {
				found = append(found, test)
			}
		}
		if len(found) == before {
			return nil, false
		}
	}
	return found, true
}
