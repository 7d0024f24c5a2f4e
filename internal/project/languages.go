package project

import (
	"path"
	"slices"

	"mutbox/mutators"
)

// names are globs for the name of one file or folder, in lower case.
type names []string

func (n names) match(name string) bool {
	return slices.ContainsFunc(n, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// rules hold all that tells one language's production code from the rest.
type rules struct {
	language mutators.Language
	// manifests mark the folder of a package, which declare then describes.
	manifests names
	declare   func(t *Tree, dir string) Package
	// sourceFolder holds the code of a package that declares nothing, if it holds any.
	sourceFolder string
	// moduleMarker is the file that makes a folder a part of the code's own namespace.
	moduleMarker string

	testFiles, testFolders names
	// likelyTestFolders hold tests if they stand beside the manifest or have a test file in them.
	likelyTestFolders names
	// otherFiles and otherFolders are never code; looseFiles are none outside a module.
	otherFiles, otherFolders, looseFiles names
	// topFolders are no code when they stand beside the manifest.
	topFolders names
	// toolFolders beside the manifest are code only if they are modules, or all there is.
	toolFolders names
	// isOtherFolder knows a folder by its files.
	isOtherFolder func(name string, files []string) bool
}

var languages = []*rules{{
	language:          "python",
	manifests:         names{"pyproject.toml", "setup.cfg", "setup.py"},
	declare:           declarePython,
	sourceFolder:      "src",
	moduleMarker:      "__init__.py",
	testFiles:         names{"test_*.py", "*_test.py", "*_tests.py", "tests.py", "conftest.py"},
	testFolders:       names{"tests", "_tests", "__tests__", "unittests", "unit_tests", "integration_tests", "functional_tests", "testdata"},
	likelyTestFolders: names{"test", "testing", "testsuite", "test_*", "tests_*", "*_tests", "e2e"},
	otherFiles:        names{".*", "*.pyi", "*_pb2.py", "*_pb2_grpc.py", "_version.py"},
	otherFolders: names{
		".*", "examples", "benchmarks", "site-packages", "*.egg", "generated", "_generated",
		"vendor", "_vendor", "vendored", "_vendored", "third_party", "thirdparty", "third-party",
	},
	looseFiles: names{
		"setup.py", "noxfile.py", "toxfile.py", "manage.py", "fabfile.py", "dodo.py", "pavement.py", "versioneer.py",
		"ez_setup.py", "hatch_build.py", "pdm_build.py", "runtests.py", "run_tests.py", "test.py",
	},
	topFolders: names{
		"doc", "docs", "docs_src", "documentation", "example", "sample", "samples", "demo", "demos",
		"bench", "benches", "benchmark", "asv_bench", "build", "_build", "dist", "htmlcov", "mutants", "migrations",
	},
	toolFolders:   names{"scripts", "tools", "bin", "ci", "notebooks"},
	isOtherFolder: isPythonMigrations,
}}

// isPythonMigrations finds Alembic's and Django's migrations, but not a library that implements them.
func isPythonMigrations(name string, files []string) bool {
	return slices.Contains(files, "script.py.mako") ||
		name == "migrations" && slices.ContainsFunc(files, names{"[0-9]*", "env.py"}.match)
}
