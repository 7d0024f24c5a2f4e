// Package rust finds a Rust project's code, toolchain and tests. To know which files Cargo compiles, it resolves
// the features (features.go) and follows each `mod` (modules.go, strays.go). The folder cargo runs cargo test.
package rust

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

// Language is Rust.
type Language struct{}

// Info returns the facts that need no project.
func (Language) Info() lang.Info { return info }

var info = lang.Info{
	Dialects:      []lang.Dialect{{Name: mutators.Rust, Alias: "rs", Untested: untested}},
	Programs:      regexp.MustCompile(`^cargo$`),
	Marks:         []string{"Cargo.toml"},
	Workspaces:    []lang.Workspace{{Member: "Cargo.toml", Top: "Cargo.toml", Says: regexp.MustCompile(`(?m)^[\s\x{feff}]*\[workspace[].]`)}},
	Neighbours:    neighbours,
	InstallScript: installScript,
}

type detector struct{ *lang.Project }

// Detector starts to look for a project's suites.
func (Language) Detector(p *lang.Project) lang.Detector { return &detector{p} }
