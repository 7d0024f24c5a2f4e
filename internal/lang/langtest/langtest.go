// Package langtest makes small projects for the tests of one language.
package langtest

import (
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
)

// Plant is testkit.Plant with the options that name the project.
func Plant(t *testing.T, names string, contents map[string]string) *project.Options {
	t.Helper()
	return &project.Options{Root: testkit.Plant(t, names, contents)}
}

// Scan finds one language's code.
func Scan(t *testing.T, language lang.Language, options *project.Options) *project.Tree {
	t.Helper()
	tree, err := lang.Scan(options, language)
	testkit.Must(t, err)
	return tree
}

// Project plants files, and returns what a Detector starts from.
func Project(t *testing.T, language lang.Language, contents map[string]string) *lang.Project {
	t.Helper()
	options := Plant(t, "", contents)
	return &lang.Project{Context: t.Context(), Options: options, Tree: Scan(t, language, options)}
}
