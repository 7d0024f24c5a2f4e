package project

import "slices"

var pythonRules = rules{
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
}

// isPythonMigrations finds Alembic's and Django's migrations, but not a library that implements them.
func isPythonMigrations(name string, files []string) bool {
	return slices.Contains(files, "script.py.mako") ||
		name == "migrations" && slices.ContainsFunc(files, names{"[0-9]*", "env.py"}.match)
}
