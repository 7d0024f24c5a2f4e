//go:build linux

package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A leafEdit rewrites a function that calls no other of its project, and leaves its results as they were.
type leafEdit struct {
	project
	// contest is nil for a Python project.
	contest        *contest
	file, old, new string
}

// gods has 23 packages with tests, of which an edit concerns few.
var gods = project{name: "gods", version: "v1.18.1", variables: []string{"OWNER=github.com/emirpasic"}}

var leafEdits = []leafEdit{
	{projects[3], nil, "src/marshmallow/utils.py", "value.days * (24 * 3600) + value.seconds", "value.seconds + value.days * (24 * 3600)"},
	{golang.projects[0], &golang, "ordinals.go", `suffix := "th"`, `var suffix = "th"`},
	{gods, &golang, "trees/avltree/avltree.go", "func rotate(c int8, s *Node) *Node {\n\ta := (c + 1)", "func rotate(c int8, s *Node) *Node {\n\ta := (1 + c)"},
	{node.projects[0], &node, "index.js", "return str.replace(", "return String(str).replace("},
}

func editedNames() (all []string) {
	for _, edit := range leafEdits {
		all = append(all, edit.name)
	}
	return all
}

func (b *bench) prepareForEdit(ctx context.Context, c checkout, edit leafEdit) (err error) {
	if edit.contest == nil {
		err = c.install(ctx, b.python, true)
	} else {
		err = edit.contest.fetchOnce(ctx, b, c)
	}
	if err != nil {
		return err
	}
	return b.warmUp(ctx, c, b.mutbox)
}

func (e leafEdit) apply(c checkout) error {
	name := filepath.Join(c.root, e.file)
	text, err := os.ReadFile(name)
	if err != nil || strings.Count(string(text), e.old) != 1 {
		return errors.Join(err, fmt.Errorf("%s must have %q once", name, e.old))
	}
	return os.WriteFile(name, []byte(strings.Replace(string(text), e.old, e.new, 1)), 0o644)
}

// savedTests has an archive for each of those projects, whose one file is a new test that kills a survivor.
//
//go:embed saved
var savedTests embed.FS
