package python

import (
	"regexp"
	"slices"

	"mutbox/internal/project"
)

// Layout tells production code from the rest.
func (Language) Layout() *project.Rules {
	excluded := &exclusions{}
	return &project.Rules{
		Built:             excluded.learn,
		BuildOf:           excluded.buildOf,
		Tests:             testSyntax,
		Manifests:         project.Names{"pyproject.toml", "setup.cfg", "setup.py"},
		Declare:           declare,
		SourceFolder:      "src",
		ModuleMarker:      "__init__.py",
		TestFiles:         project.Names{"test_*.py", "*_test.py", "*_tests.py", "tests.py", "conftest.py"},
		TestFolders:       project.Names{"tests", "_tests", "__tests__", "unittests", "unit_tests", "integration_tests", "functional_tests", "testdata"},
		LikelyTestFolders: project.Names{"test", "testing", "testsuite", "test_*", "tests_*", "*_tests", "e2e"},
		OtherFiles:        project.Names{".*", "*.pyi", "*_pb2.py", "*_pb2_grpc.py", "_version.py"},
		OtherFolders: project.Names{
			".*", "examples", "benchmarks", "site-packages", "*.egg", "generated", "_generated",
			"vendor", "_vendor", "vendored", "_vendored", "third_party", "thirdparty", "third-party",
		},
		LooseFiles: project.Names{
			"setup.py", "noxfile.py", "toxfile.py", "manage.py", "fabfile.py", "dodo.py", "pavement.py", "versioneer.py",
			"ez_setup.py", "hatch_build.py", "pdm_build.py", "runtests.py", "run_tests.py", "test.py",
		},
		TopFolders: project.Names{
			"doc", "docs", "docs_src", "documentation", "example", "sample", "samples", "demo", "demos",
			"bench", "benches", "benchmark", "asv_bench", "build", "_build", "dist", "htmlcov", "mutants", "migrations",
		},
		ToolFolders:     project.Names{"scripts", "tools", "bin", "ci", "notebooks"},
		DoubtfulFolders: append(project.Names{"typetests", "typesafety", "*-stubs"}, project.DoubtfulFolders...),
		DoubtfulFiles:   project.Names{"conf.py", "mocks.py", "stubs.py", "fixtures.py", "fuzz.py", "fuzz_*.py", "*_fuzz.py", "*_fuzzer.py"},
		Import:          regexp.MustCompile(`(?m)^[ \t]*(?:from|import)[ \t].*`),
		IsOtherFolder:   func(name string, files []string) bool { return isMigrations(name, files) || isSphinxSource(files) },
		Installed: project.Installed{
			Caches: []string{
				"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".pytype", ".pyre",
				".ipynb_checkpoints", ".tox", ".nox", ".eggs", ".pixi", "__pypackages__",
			},
			EnvironmentMarks: []string{"pyvenv.cfg", "conda-meta"}, EnvironmentParts: project.Names{"lib/python3*"},
		},
	}
}

// isMigrations finds Alembic's and Django's migrations, but not a library that implements them.
func isMigrations(name string, files []string) bool {
	return slices.Contains(files, "script.py.mako") ||
		name == "migrations" && slices.ContainsFunc(files, project.Names{"[0-9]*", "env.py"}.Match)
}

// isSphinxSource knows a folder of documents by its settings and its first page.
func isSphinxSource(files []string) bool {
	return slices.Contains(files, "conf.py") && !slices.Contains(files, "__init__.py") &&
		slices.ContainsFunc(files, project.Names{"index.rst", "index.md", "index.txt", "contents.rst"}.Match)
}
