//go:build linux

package main

import (
	"context"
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

var leafEdits = []leafEdit{
	{projects[3], nil, "src/marshmallow/utils.py", "value.days * (24 * 3600) + value.seconds", "value.seconds + value.days * (24 * 3600)"},
	{golang.projects[0], &golang, "ordinals.go", `suffix := "th"`, `var suffix = "th"`},
	{node.projects[0], &node, "index.js", "return str.replace(", "return String(str).replace("},
}

// rerun times a whole run, and another after an edit to one function.
func (b *bench) rerun(ctx context.Context) error {
	t := newTable(os.Stdout, "Project", "First run, s", "After the edit, s", "Share of the first, %", "Mutants", "From the cache")
	for _, edit := range leafEdits {
		c := b.checkout(edit.project)
		if err := b.prepareForEdit(ctx, c, edit); err != nil {
			return err
		}
		var first, second samples
		for range b.runs {
			before, after, err := b.runAround(ctx, c, edit)
			if err != nil {
				return err
			}
			first, second = append(first, before), append(second, after)
		}
		report, err := readReport(b.reportPath(c, "edited"))
		if err != nil {
			return err
		}
		cached := 0
		for _, m := range report.All() {
			if m.Mutbox != nil && m.Mutbox.Cached {
				cached++
			}
		}
		t.row(c.name, first.spread(wall), second.spread(wall), whole(100*second.median(wall)/first.median(wall)), fmt.Sprint(len(report.All())), fmt.Sprint(cached))
	}
	return nil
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

func (b *bench) runAround(ctx context.Context, c checkout, edit leafEdit) (before, after sample, err error) {
	if err = c.reset(ctx); err != nil {
		return before, after, err
	}
	name := filepath.Join(c.root, edit.file)
	text, err := os.ReadFile(name)
	if err != nil || strings.Count(string(text), edit.old) != 1 {
		return before, after, errors.Join(err, fmt.Errorf("%s must have %q once", name, edit.old))
	}
	if before, err = b.runMutbox(ctx, c, b.usualRun("unedited")); err != nil {
		return before, after, err
	}
	if err = os.WriteFile(name, []byte(strings.Replace(string(text), edit.old, edit.new, 1)), 0o644); err == nil {
		after, err = b.runMutbox(ctx, c, b.usualRun("edited"))
	}
	return before, after, err
}
