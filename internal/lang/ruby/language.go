// Package ruby finds a Ruby project's code, toolchain and tests. Whatever command starts them loads the Ruby code
// in shim/, which names the tests of RSpec and Minitest and can serve their mutants from forks. runner.go drives it.
package ruby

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

// Language is Ruby.
type Language struct{}

// Info returns the facts that need no project.
func (Language) Info() lang.Info { return info }

var info = lang.Info{
	Dialects:      []lang.Dialect{{Name: mutators.Ruby, Alias: "rb", Untested: untested, EndOfCode: "\n__END__"}},
	Programs:      regexp.MustCompile(`^(ruby|bundle|rspec|rails)$`),
	Marks:         []string{"Gemfile"},
	Neighbours:    neighbours,
	SearchPaths:   []string{"RUBYLIB"},
	InstallScript: installScript,
}

type detector struct{ *lang.Project }

// Detector starts to look for a project's suites.
func (Language) Detector(p *lang.Project) lang.Detector { return &detector{p} }
