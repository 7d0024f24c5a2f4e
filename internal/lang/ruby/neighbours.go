package ruby

import (
	"regexp"

	"mutbox/internal/around"
	"mutbox/internal/project"
)

var neighbours = around.Rules{Manifests: project.Names{"gemfile", "gems.rb"}, Read: readNeighbours}

var (
	// gemPath matches path: "..", :path => ".." and path ".." do.
	gemPath = regexp.MustCompile(`(?m)^[^#\n]*\bpath(?::|\s*=>|[ (])\s*["']([^"'#]+)["']`)
	// lockedPath also finds a folder whose name the Gemfile computes.
	lockedPath = regexp.MustCompile(`(?m)^PATH\r?\n\s+remote: (.*\S)`)
)

// readNeighbours takes the gems that Bundler loads from a folder.
func readNeighbours(s *around.Search, folder string) {
	take := func(pattern *regexp.Regexp, files ...string) {
		for _, file := range files {
			for _, match := range pattern.FindAllStringSubmatch(s.Text(folder, file), -1) {
				s.Package(folder, match[1], "*.gemspec")
			}
		}
	}
	take(gemPath, "Gemfile", "gems.rb")
	take(lockedPath, "Gemfile.lock", "gems.locked")
}
