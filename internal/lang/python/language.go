// Package python finds a Python project's code and tests. The folder interpreter finds the
// toolchain, testcommand the command that starts the tests, and runner runs them through pyshim.
package python

import (
	"regexp"

	"mutbox/internal/lang"
	"mutbox/internal/lang/python/runner"
	"mutbox/mutators"

	_ "embed"
)

var (
	//go:embed untested.txt
	untested string
	//go:embed install.sh
	installScript string
	//go:embed setup.sh
	setupScript string
)

// Language is Python.
type Language struct{}

// Info returns the facts that need no project.
func (Language) Info() lang.Info { return info }

var info = lang.Info{
	Dialects:      []lang.Dialect{{Name: mutators.Python, Alias: "py", Untested: untested}},
	Programs:      regexp.MustCompile(`^(python[\d.]*|pytest|py\.test)$`),
	Marks:         []string{".venv", "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "manage.py", "Pipfile"},
	Standalone:    []string{"pyproject.toml", "setup.py"},
	Neighbours:    neighbours,
	SearchPaths:   []string{"PYTHONPATH"},
	InstallScript: installScript, SetupScript: setupScript,
	Watch: runner.Watch, WatchLoad: runner.WatchLoad,
	TypeCheckers: []lang.TypeChecker{{
		Name: "mypy", Script: `mypy --cache-dir "$0/mypy" --no-pretty --no-color-output --hide-error-context --soft-error-limit -1 "$@"`,
		MaxStatus: 1,
		Lints:     regexp.MustCompile(`\[(unreachable|unused-ignore|redundant-cast|redundant-expr|truthy-bool|truthy-iterable)\]\s*$`),
	}, {
		Name: "pyright", Script: `pyright "$@"`,
		Lints: regexp.MustCompile(`\(report(Unused(Import|Class|Function|Variable|Expression|CallResult|Except)|Unnecessary\w+|Unreachable)\)\s*$`),
	}, {
		Name: "ty", Script: `ty check --output-format concise --color never "$@"`,
		Lints: regexp.MustCompile(`^error\[(unused-(type-)?ignore-comment|redundant-cast)\]`),
	}},
}

type detector struct{ *lang.Project }

// Detector starts to look for a project's suites.
func (Language) Detector(p *lang.Project) lang.Detector { return &detector{p} }
