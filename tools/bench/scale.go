//go:build linux

package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The generated project repeats one function and its test, with NUMBER in their names.
var (
	//go:embed testdata/function.py
	generatedFunction string
	//go:embed testdata/test_function.py
	generatedTest string
)

const (
	mutantsInFunction = 46
	functionsInFile   = 25
)

// listDjango times the making of mutants alone.
func (b *bench) listDjango(ctx context.Context) error {
	c := b.checkout(django)
	if err := c.install(ctx, b.python, false); err != nil {
		return err
	}
	c.root = c.clean
	var runs samples
	for range b.runs {
		took, err := b.measure(ctx, c, launch{log: "list"}, b.mutbox, "list")
		if err != nil || took.Failed {
			return errors.Join(err, errors.New("mutbox list failed; see "+b.logPath(c, "list")))
		}
		runs = append(runs, sample{cost: took})
	}
	newTable(os.Stdout, "`mutbox list` on", "Wall, s").row("Django "+c.version, runs.spread(wall))
	return nil
}

// scaleUp runs two generated projects, one ten times the size of the other.
func (b *bench) scaleUp(ctx context.Context) error {
	host := b.checkout(projects[0])
	if err := errors.Join(host.install(ctx, b.python, true), b.warmUp(ctx, host, b.mutbox)); err != nil {
		return err
	}
	t := newTable(os.Stdout, "Mutants that ran tests", "Wall, s", "Against the first", "CPU of mutbox itself, %", "Memory of mutbox itself, MB")
	var runs samples
	for _, mutants := range []int{b.scale / 10, b.scale} {
		c := b.checkout(project{name: "generated", version: fmt.Sprint(mutants)})
		c.venv = host.venv
		if err := errors.Join(generate(c.clean, mutants/mutantsInFunction), c.reset(ctx)); err != nil {
			return err
		}
		s, err := b.runMutbox(ctx, c, b.usualRun(c.version))
		if err != nil {
			return err
		}
		runs = append(runs, s)
		t.row(fmt.Sprint(s.Tested), samples{s}.spread(wall), times(s.Wall/runs[0].Wall), samples{s}.spread(ownShare), whole(s.OwnMemory))
	}
	return nil
}

func generate(root string, functions int) error {
	err := errors.Join(os.RemoveAll(root), os.MkdirAll(filepath.Join(root, "src"), 0o755), os.MkdirAll(filepath.Join(root, "tests"), 0o755))
	for first := 0; first < functions && err == nil; first += functionsInFile {
		module := fmt.Sprint("part", first)
		source, tests := new(bytes.Buffer), bytes.NewBufferString("import "+module+" as part\n")
		for number := first; number < min(first+functionsInFile, functions); number++ {
			source.WriteString(strings.ReplaceAll(generatedFunction, "NUMBER", fmt.Sprint(number)))
			tests.WriteString(strings.ReplaceAll(generatedTest, "NUMBER", fmt.Sprint(number)))
		}
		err = errors.Join(
			os.WriteFile(filepath.Join(root, "src", module+".py"), source.Bytes(), 0o644),
			os.WriteFile(filepath.Join(root, "tests", "test_"+module+".py"), tests.Bytes(), 0o644))
	}
	return err
}
