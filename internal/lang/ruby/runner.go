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

// overlay holds the files that every Ruby process loads first.
var overlay = map[string][]byte{"ruby/mutbox_reporter.rb": reporter, "ruby/mutbox_only_tests.rb": onlyTests}

// uninstalled matches what Bundler, RubyGems and the shell say of a missing gem.
var uninstalled = regexp.MustCompile(`.*(Could not find .* in (locally installed gems|any of the|the gems|rubygems)|` +
	`Gem::MissingSpec|cannot load such file|(rspec|rake|bundle): (command )?not found).*`)

// withReporter starts a command with the reporter in every Ruby process. Another framework leaves it a plain command.
func withReporter(argv []string, env func(lang.Box) lang.Env) func(lang.Box, lang.RunOptions) lang.Launch {
	return func(box lang.Box, asked lang.RunOptions) lang.Launch {
		paths, usual := box.Paths(), env(box)
		// RUBYOPT cannot quote a path.
		library := usual.Prepend("RUBYLIB", paths.Root, path.Join(paths.Tools, "ruby")).Get("RUBYLIB")
		options := strings.TrimSpace("-rmutbox_reporter -rmutbox_only_tests " + usual.Get("RUBYOPT"))
		return lang.Launch{
			Argv: argv, Env: append(lang.ReporterEnv(box, asked), "RUBYLIB="+library, "RUBYOPT="+options),
			Read: func(result sandbox.Result) lang.RunReport { return lang.ReadEvents(result.Report) },
		}
	}
}
