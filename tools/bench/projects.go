//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// A project is a source package from PyPI, with what each peer needs in order to run on it.
type project struct {
	name, version string
	needs         []string
	// mutmut holds the lines of its section in setup.cfg, and irradiate its arguments.
	mutmut, irradiate []string
	// In another language, variables are for the contest's scripts, and peer has the arguments of its tool.
	variables, peer []string
}

var (
	installedEverywhere = []string{"pytest==9.2.0", "mutmut==3.8.1", "irradiate==0.4.3"}

	srcLayout = []string{"source_paths=src"}
	projects  = []project{
		{name: "markupsafe", version: "3.0.4", mutmut: srcLayout},
		{name: "itsdangerous", version: "2.2.0", needs: []string{"freezegun"}, mutmut: srcLayout},
		{
			name: "toolz", version: "1.2.0",
			mutmut: []string{
				"source_paths=toolz", "do_not_mutate=*/tests/*", "also_copy=tlz",
				// These tests see the names that mutmut adds to a module.
				"pytest_add_cli_args=-k not test_curried_operator and not test_curried_namespace",
			},
			irradiate: []string{"toolz", "--tests-dir", "toolz/tests", "--ignore", "*/tests/*"},
		},
		{
			name: "marshmallow", version: "4.4.0", needs: []string{"simplejson", "tzdata"},
			// The suite does not pass twice in one process.
			mutmut: []string{"source_paths=src", "process_isolation=forkserver"},
		},
		{
			name: "click", version: "8.5.1",
			// mutmut is built on click, which these tests notice.
			mutmut: []string{
				"source_paths=src", "process_isolation=forkserver",
				"pytest_add_cli_args=-k not test_global_context_object and not test_light_imports",
			},
		},
		// mutbox is not tuned on these two, so they show whether a gain carries over.
		{name: "hyperframe", version: "6.1.0", mutmut: srcLayout},
		{
			name: "inflection", version: "0.5.1",
			mutmut:    []string{"source_paths=inflection", "also_copy=test_inflection.py"},
			irradiate: []string{"inflection", "--tests-dir", "test_inflection.py"},
		},
	}
	django = project{name: "django", version: "6.1.4"}
)

// A checkout is a project on disk. Each run gets a new copy of clean at root, where its environment expects it.
type checkout struct {
	project
	root, clean, venv string
}

func (b *bench) checkout(p project) checkout {
	base := filepath.Join(b.dir, p.name+"-"+p.version)
	return checkout{p, filepath.Join(base, p.name), filepath.Join(base, "clean"), filepath.Join(base, "venv")}
}

// chosen returns the Python projects that -projects names.
func (b *bench) chosen() (all []checkout) {
	for _, p := range projects {
		if listed(b.projects, p.name) {
			all = append(all, b.checkout(p))
		}
	}
	return all
}

func projectNames() (all []string) {
	for _, p := range projects {
		all = append(all, p.name)
	}
	return all
}

func (b *bench) installChosen(ctx context.Context) (failures error) {
	if *otherProjects != "" {
		for _, k := range contests {
			for _, p := range k.chosen() {
				failures = errors.Join(failures, k.setUp(ctx, b, b.checkout(p)))
			}
		}
		return failures
	}
	for _, c := range b.chosen() {
		if err := c.install(ctx, b.python, true); err != nil {
			return err
		}
	}
	return nil
}

func (c checkout) program(name string) string { return filepath.Join(c.venv, "bin", name) }

// install fetches the project, unless that was done before. If editable, it gets an environment with all three tools.
func (c checkout) install(ctx context.Context, python string, editable bool) error {
	if _, err := os.Stat(c.clean); err == nil {
		return nil
	}
	base := filepath.Dir(c.root)
	steps := [][]string{
		{"rm", "-rf", base},
		{"mkdir", "-p", c.root},
		{python, "-m", "venv", c.venv},
		{c.program("pip"), "download", "--no-deps", "--no-binary", c.name, "--dest", base, c.name + "==" + c.version},
		{"tar", "-xf", filepath.Join(base, filepath.Base(base)+".tar.gz"), "-C", c.root, "--strip-components=1"},
	}
	if editable {
		steps = append(steps,
			slices.Concat([]string{c.program("pip"), "install", "-e", c.root}, installedEverywhere, c.needs),
			// pytest compiles its plugins on first use, which no tool should pay for.
			[]string{c.program("pytest"), "--help"})
	}
	return runAll(ctx, append(steps, []string{"mv", c.root, c.clean})...)
}

// reset leaves no tool's cache and no bytecode in the project.
func (c checkout) reset(ctx context.Context) error {
	return runAll(ctx, []string{"rm", "-rf", c.root}, []string{"cp", "-a", c.clean, c.root})
}

func runAll(ctx context.Context, commands ...[]string) error {
	for _, argv := range commands {
		command := exec.CommandContext(ctx, argv[0], argv[1:]...)
		command.Dir, command.Env = "/", append(os.Environ(), writesBytecode)
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%q: %w\n%s", argv, err, output)
		}
	}
	return nil
}
