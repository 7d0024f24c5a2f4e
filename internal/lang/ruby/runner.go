package ruby

import (
	_ "embed"
	"path"
	"regexp"
	"strings"

	"mutbox/internal/lang"
	"mutbox/sandbox"
)

//go:embed reporter.rb
var reporter []byte

//go:embed only_tests.rb
var onlyTests []byte

// uninstalled matches what Bundler, RubyGems and the shell say of a missing gem.
var uninstalled = regexp.MustCompile(`.*(Could not find .* in (locally installed gems|any of the|the gems|rubygems)|` +
	`Gem::MissingSpec|cannot load such file -- [^./]|(rspec|rake|bundle): (command )?not found).*`)

// withReporter serves any command. Every Ruby process loads the reporter, which names the tests of RSpec and Minitest.
func withReporter(s *lang.Suite) lang.Runner {
	s.Overlay["ruby/mutbox_reporter.rb"], s.Overlay["ruby/mutbox_only_tests.rb"] = reporter, onlyTests
	s.Units = units
	s.Plain.Test = func(box lang.Box, asked lang.RunOptions) lang.Launch {
		paths, usual := box.Paths(), s.Plain.Env(box)
		// RUBYOPT cannot quote a path.
		library := usual.Prepend("RUBYLIB", paths.Root, path.Join(paths.Tools, "ruby")).Get("RUBYLIB")
		options := strings.TrimSpace("-rmutbox_reporter -rmutbox_only_tests " + usual.Get("RUBYOPT"))
		return lang.Launch{
			Argv: s.Command, Env: append(lang.ReporterEnv(box, asked), "RUBYLIB="+library, "RUBYOPT="+options),
			Read: func(result sandbox.Result) lang.RunReport { return lang.ReadEvents(result.Report) },
		}
	}
	return s.Plain
}
