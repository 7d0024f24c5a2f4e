package project

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mutbox/mutators"
)

var goRules = rules{
	language:      mutators.Go,
	manifests:     names{"go.mod"},
	needsManifest: true,
	declare:       declareGo,
	built:         builtGo,
	testFiles:     names{"*_test.go"},
	testFolders: names{
		"testdata", "tests", "testutil", "testutils", "testhelper", "testhelpers", "mock", "mocks", "fakes",
	},
	likelyTestFolders: names{"test", "e2e"},
	otherFiles:        names{"*.pb.go", "*.pb.gw.go", "zz_generated*.go"},
	otherFolders:      names{".*", "_*", "vendor", "third_party", "examples"},
	topFolders:        names{"example", "samples", "demo", "docs", "benchmarks", "hack"},
	toolFolders:       names{"scripts", "tools"},
}

// maxNamedFiles bounds the files that one notice names.
const maxNamedFiles = 3

// declareGo needs nothing from go.mod: every folder of a module is a package.
func declareGo(_ *Tree, dir string) Package { return Package{Dir: dir, Roots: []string{dir}} }

// builtGo keeps the files that `go test ./...` would compile in the sandbox.
func builtGo(t *Tree, options *Options, files []string) []string {
	context, modules := goContext(t, options), newGoModules(t, options)
	var built, otherBuilds, otherModules []string
	for _, name := range files {
		dir, base := path.Split(name)
		switch {
		case !strings.HasSuffix(base, ".go") || strings.HasPrefix(base, "_") || strings.HasPrefix(base, "."):
		case !isGoCandidate(name): // the layout passes over it, and a vendor folder is not worth reading
			built = append(built, name)
		case !modules.builds(name):
			otherModules = append(otherModules, name)
		default:
			// A file whose head cannot be read is kept, and gets its own notice later.
			if matches, err := context.MatchFile(dir, base); err != nil || matches && (context.CgoEnabled || !importsC(t, name)) {
				built = append(built, name)
			} else {
				otherBuilds = append(otherBuilds, name)
			}
		}
	}
	if len(otherBuilds) > 0 {
		t.notice("Go files that are not built for %s/%s with the build tags in use are not mutated: %s",
			context.GOOS, context.GOARCH, someOf(otherBuilds))
	}
	if len(otherModules) > 0 {
		t.notice("Go files of modules that go.work does not use are not mutated: %s", someOf(otherModules))
	}
	return built
}

// isGoCandidate is false for a test, and below the folders that `./...` does not enter.
func isGoCandidate(name string) bool {
	return !strings.HasSuffix(name, "_test.go") &&
		!slices.ContainsFunc(strings.Split(name, "/"), names{".*", "_*", "vendor", "testdata"}.match)
}

func someOf(files []string) string {
	if len(files) <= maxNamedFiles {
		return strings.Join(files, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(files[:maxNamedFiles], ", "), len(files)-maxNamedFiles)
}
