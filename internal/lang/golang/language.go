// Package golang finds a Go project's code, toolchain and tests. The folder gotest runs go test, and goswitch
// rewrites a file so that one build holds all its mutants.
package golang

import (
	"regexp"

	"mutbox/internal/lang"
	"mutbox/mutators"

	_ "embed"
)

var (
	//go:embed untested.txt
	untested string
	//go:embed install.sh
	installScript string
)

// Language is Go.
type Language struct{}

// Info returns the facts that need no project.
func (Language) Info() lang.Info { return info }

var info = lang.Info{
	Dialects:      []lang.Dialect{{Name: mutators.Go, Alias: "golang", Untested: untested}},
	Programs:      regexp.MustCompile(`^go$`),
	Marks:         []string{"go.mod"},
	Workspaces:    []lang.Workspace{{Member: "go.mod", Top: "go.work", Says: regexp.MustCompile(`use`)}},
	Neighbours:    neighbours,
	InstallScript: installScript,
}

type detector struct{ *lang.Project }

// Detector starts to look for a project's suites.
func (Language) Detector(p *lang.Project) lang.Detector { return &detector{p} }
