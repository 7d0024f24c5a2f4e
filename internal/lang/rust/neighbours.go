package rust

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"mutbox/internal/around"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

var neighbours = around.Rules{Manifests: project.Names{"cargo.toml"}, Read: readNeighbours}

var inherits = regexp.MustCompile(`\bworkspace\s*=\s*true`)

// readNeighbours takes a crate's path dependencies and patches, its workspace, and Cargo's settings above it.
func readNeighbours(s *around.Search, folder string) {
	manifest := s.Settings(folder, "Cargo.toml")
	crates := slices.Concat(manifest.Words("workspace", "members"), manifest.Words("package", "workspace"))
	for _, key := range []string{"dependencies", "dev-dependencies", "build-dependencies", "target", "patch", "replace", "workspace"} {
		crates = append(crates, pathsIn(manifest.Table(key))...)
	}
	for _, crate := range append(crates, pathsIn(s.Settings(folder, ".cargo/config.toml").Table("patch"))...) {
		s.Package(folder, crate, "Cargo.toml")
	}
	s.Inherit(folder, ".cargo/config.toml", ".cargo/config")
	if manifest.At("workspace") != nil {
		return
	}
	// In the repository the workspace has the lock file. Elsewhere it is followed only if the crate cannot do without it.
	above := s.Above(folder)
	if inherits.MatchString(s.Text(folder, "Cargo.toml")) {
		above = slices.Collect(paths.Upwards(filepath.Dir(folder)))
	}
	for _, top := range above {
		if workspace := s.Settings(top, "Cargo.toml").Table("workspace"); workspace != nil {
			if inside, _ := paths.Inside(top, folder); !paths.WithinAny(inside, project.InFolder(".", workspace.Words("exclude"))) {
				s.Package(top, ".", "Cargo.toml")
			}
			return
		}
	}
}

// pathsIn returns the value of each key "path" in a table, at any depth.
func pathsIn(table project.Settings) (found []string) {
	if path := table.Text("path"); path != "" {
		found = append(found, path)
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		found = append(found, pathsIn(table.Table(key))...)
	}
	return found
}
