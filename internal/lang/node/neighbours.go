package node

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/around"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

var neighbours = around.Rules{Manifests: project.Names{"package.json"}, Read: readNeighbours}

var (
	// localSpecifier matches a dependency that is installed from a folder.
	localSpecifier = regexp.MustCompile(`^(?:(?:file|link|portal):(.+)|(?:workspace:)?(\.\.?/.*))$`)
	// inheritedSettings are those that tools look for above a package.
	inheritedSettings = []string{
		"package.json", "pnpm-workspace.yaml", "tsconfig.json", "jsconfig.json", "babel.config.*", ".babelrc*", ".swcrc", ".browserslistrc",
		".mocharc.*", "postcss.config.*", "vite.config.*", "vitest.config.*",
	}
)

// readNeighbours takes the packages that are linked in from a folder, and the workspace's settings above a package.
func readNeighbours(s *around.Search, folder string) {
	manifest := s.Settings(folder, "package.json")
	for _, kind := range []string{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"} {
		for _, name := range slices.Sorted(maps.Keys(manifest.Table(kind))) {
			if match := localSpecifier.FindStringSubmatch(manifest.Text(kind, name)); match != nil && !strings.HasSuffix(match[0], "gz") {
				s.Package(folder, match[1]+match[2], "package.json")
			} else if linked := linkedPackage(folder, name); linked != "" {
				s.Package(folder, linked, "package.json")
			}
		}
	}
	s.Inherit(folder, inheritedSettings...)
	for _, above := range s.Above(folder) {
		s.AddInstalled(filepath.Join(above, "node_modules"))
	}
}

// linkedPackage returns the folder that a dependency resolves to, if that is a workspace's member or comes from npm link.
func linkedPackage(folder, name string) string {
	if !filepath.IsLocal(name) {
		return ""
	}
	for above := range paths.Upwards(folder) {
		if real, err := filepath.EvalSymlinks(filepath.Join(above, "node_modules", name)); err == nil {
			if strings.Contains(real, "/node_modules/") {
				return ""
			}
			return real
		}
	}
	return ""
}
