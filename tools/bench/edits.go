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

// vestUtils has a test file for each of its 40 or so helpers, under vitest. Its package leaves out the tools of its repository.
var (
	vestUtils = project{name: "vest-utils", version: "2.0.17"}
	onVitest  = contest{fetch: `npm pack "$NAME@$VERSION" && tar -xf ./*.tgz && mv package "$PROJECT" && cd "$PROJECT" && rm -r dist types && ` +
		`sed -i /setupFiles/d vitest.config.ts && npm pkg set "scripts.test=vitest run" && ` +
		`npm install -D --ignore-scripts vitest@3.2.4 vite@6 @faker-js/faker@9.9.0 lodash@4.17.21`}
)

var leafEdits = []leafEdit{
	{projects[3], nil, "src/marshmallow/utils.py", "value.days * (24 * 3600) + value.seconds", "value.seconds + value.days * (24 * 3600)"},
	{golang.projects[0], &golang, "ordinals.go", `suffix := "th"`, `var suffix = "th"`},
	{gods, &golang, "trees/avltree/avltree.go", "func rotate(c int8, s *Node) *Node {\n\ta := (c + 1)", "func rotate(c int8, s *Node) *Node {\n\ta := (1 + c)"},
	{node.projects[0], &node, "index.js", "return str.replace(", "return String(str).replace("},
	{vestUtils, &onVitest, "src/mapFirst.ts", "if (broke) {", "if (broke === true) {"},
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
