package golang

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/project"
)

// Layout tells production code from the rest.
func (Language) Layout() *project.Rules {
	return &project.Rules{
		Tests:         testSyntax,
		Manifests:     project.Names{"go.mod"},
		SettingsFiles: regexp.MustCompile(`(^|/)go\.mod$`),
		NeedsManifest: true,
		Declare:       declare,
		Built:         builtFiles,
		TestFiles:     project.Names{"*_test.go"},
		TestFolders: project.Names{
			"testdata", "tests", "testutil", "testutils", "testhelper", "testhelpers", "mock", "mocks", "fakes",
		},
		LikelyTestFolders: project.Names{"test", "e2e"},
		OtherFiles:        project.Names{"*.pb.go", "*.pb.gw.go", "zz_generated*.go"},
		OtherFolders:      project.Names{".*", "_*", "vendor", "third_party", "examples"},
		TopFolders:        project.Names{"example", "samples", "demo", "docs", "benchmarks", "hack"},
		DoubtfulFolders:   project.DoubtfulFolders,
		Import:            regexp.MustCompile(`(?m)^[ \t]*(?:import[ \t]+)?(?:[\w.]+[ \t]+)?"[\w./~-]+"[ \t]*(?://|\r?$)`),
		ToolFolders:       project.Names{"scripts", "tools"},
	}
}

// declare needs nothing from go.mod: every folder of a module is a package.
func declare(_ *project.Tree, dir string) project.Package {
	return project.Package{Dir: dir, Roots: []string{dir}}
}

// builtFiles keeps the files that `go test ./...` would compile in the sandbox.
func builtFiles(t *project.Tree, options *project.Options, files []string) []string {
	context, inWorkspace := goContext(t, options), builtByWorkspace(t, options)
	var built, otherBuilds, otherModules []string
	for _, name := range files {
		dir, base := path.Split(name)
		switch {
		case !strings.HasSuffix(base, ".go") || strings.HasPrefix(base, "_") || strings.HasPrefix(base, "."):
		case !isCandidate(name): // the layout passes over it, and a vendor folder is not worth reading
			built = append(built, name)
		case !inWorkspace(name):
			otherModules = append(otherModules, name)
		default:
			// A file whose head cannot be read is kept, and gets its own notice later.
			if matches, err := context.MatchFile(dir, base); err != nil || matches && (context.CgoEnabled || !slices.Contains(importsOf(t, name), "C")) {
				built = append(built, name)
			} else {
				otherBuilds = append(otherBuilds, name)
			}
		}
	}
	if len(otherBuilds) > 0 {
		t.Notice("Go files that are not built for %s/%s with the build tags in use are not mutated: %s",
			context.GOOS, context.GOARCH, project.SomeOf(otherBuilds))
	}
	if len(otherModules) > 0 {
		t.Notice("Go files of modules that go.work does not use are not mutated: %s", project.SomeOf(otherModules))
	}
	return built
}

// isCandidate is false for a test, and below the folders that `./...` does not enter.
func isCandidate(name string) bool {
	return !strings.HasSuffix(name, "_test.go") &&
		!slices.ContainsFunc(strings.Split(name, "/"), project.Names{".*", "_*", "vendor", "testdata"}.Match)
}
