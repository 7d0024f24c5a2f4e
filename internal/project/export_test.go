package project

import (
	"testing"

	"mutbox/internal/testkit"
)

// Layouts is set by layouts_test.go, which stands outside the package because the languages import it.
var Layouts func() []*Rules

func plant(t *testing.T, names string, contents map[string]string) *Options {
	t.Helper()
	return &Options{Root: testkit.Plant(t, names, contents)}
}

func scan(t *testing.T, options *Options) *Tree {
	t.Helper()
	tree, err := Scan(options, Layouts())
	testkit.Must(t, err)
	return tree
}
