package ruby

import (
	"embed"
	"path"
	"slices"
	"strings"

	"mutbox/internal/lang"
)

//go:embed shim
var shimFiles embed.FS

// shimFolder is where the overlay has the shim.
const shimFolder = "ruby"

// addShim puts the shim into the overlay, with the lists of the files that have mutants and of all production code.
func addShim(s *lang.Suite) {
	for name, text := range lang.Embedded(shimFiles) {
		s.Overlay[path.Join(shimFolder, strings.TrimPrefix(name, "shim/"))] = text
	}
	var targets []string
	for _, target := range s.Targets {
		targets = append(targets, target.Source.Path)
	}
	s.Overlay[path.Join(shimFolder, "targets")] = []byte(strings.Join(targets, "\x00"))
	s.Overlay[path.Join(shimFolder, "code")] = []byte(strings.Join(slices.Concat(targets, s.Project.Tree.Code), "\x00"))
}

// shimEnv returns the variables that load the shim.
func (r *runner) shimEnv(box lang.Box, asked lang.RunOptions) []string {
	paths, usual := box.Paths(), r.Env(box)
	// RUBYOPT cannot quote a path.
	library := usual.Prepend("RUBYLIB", paths.Root, path.Join(paths.Tools, shimFolder)).Get("RUBYLIB")
	options := strings.TrimSpace("-rmutbox_shim " + usual.Get("RUBYOPT"))
	return append(lang.ReporterEnv(box, asked), "RUBYLIB="+library, "RUBYOPT="+options)
}

// obstacleIn says why a fork server cannot stand for a suite's command. A server never ends, so nothing may come after the tests.
func obstacleIn(s *lang.Suite) string {
	if s.Plain.Build != nil {
		return "the build step must run for each mutant"
	}
	argv := s.Command
	for len(argv) > 1 && (programOf(argv) == "env" || strings.Contains(argv[0], "=")) {
		argv = argv[1:]
	}
	if len(argv) > 2 && programOf(argv) == "bundle" && argv[1] == "exec" {
		argv = argv[2:]
	}
	if len(s.Project.Options.Command) == 0 && argv[0] == "sh" {
		return "the project has both an RSpec and a Minitest suite"
	}
	if !slices.Contains([]string{"rspec", "rake", "rails", "ruby"}, programOf(argv)) {
		return "the test command is not rspec, rake, rails or ruby"
	}
	return ""
}

// programOf returns a command's program without its folder or its version, as in ruby3.1.
func programOf(argv []string) string { return strings.TrimRight(path.Base(argv[0]), "0123456789.") }
