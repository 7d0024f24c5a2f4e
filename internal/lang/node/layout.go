package project

import (
	"path"
	"strings"
)

var scriptTools = names{"scripts", "script", "tools", "tooling", "tasks", "ci", "config", "public", "static"}

var javascriptRules = rules{
	language:      "javascript",
	dialect:       "typescript",
	manifests:     names{"package.json"},
	needsManifest: true,
	declare:       declareJavaScript,
	built:         withoutCompiledScripts,
	testFiles: names{
		"*.test.*", "*.spec.*", "*.tests.*", "*.test-d.*", "*.e2e.*", "*.e2e-spec.*", "*.cy.*",
		"*-test.*", "*_test.*", "*_spec.*", "test-*", "test_*", "test.*", "tests.*", "setuptests.*",
	},
	testFolders: names{
		"tests", "__tests__", "__test__", "__mocks__", "__fixtures__", "__snapshots__", "testdata", "cypress", "test-utils", "test-helpers",
	},
	likelyTestFolders: names{"test", "spec", "specs", "testing", "e2e", "fixtures", "mocks", "test-*", "test_*", "*-tests", "*_tests"},
	otherFiles: names{
		".*", "*.d.ts", "*.d.mts", "*.d.cts", "*.d.*.ts", "*.min.js", "*-min.js", "*.min.mjs", "*.bundle.js", "*.umd.js",
		"*.config.*", "*.conf.*", "gruntfile.*", "gulpfile.*", "jest.*", "vitest.*", "webpack.*.js",
		"*.stories.*", "*.bench.*", "*.generated.*", "*.gen.ts", "*_pb.js", "*_pb.ts",
	},
	topFiles: names{
		"build.*", "esbuild.*", "jakefile.*", "dangerfile.*", "knexfile.*", "wallaby.*", "ember-cli-build.js", "testem.js",
		"bench.*", "benchmark.*", "example.*", "demo.*",
	},
	otherFolders: names{
		".*", "node_modules", "bower_components", "jspm_packages", "dist", "examples", "benchmarks", "generated", "__generated__",
		"vendor", "vendored", "third_party", "third-party", "flow-typed", "storybook-static",
	},
	topFolders: names{
		"build", "out", "dist-*", "coverage", "htmlcov", "_site", "target", "doc", "docs", "website", "example", "sample", "samples",
		"demo", "demos", "playground", "bench", "benchmark", "perf", "stories", "typings", "migrations",
	},
	toolFolders: scriptTools,
}

// compiledFrom lists the extensions of the files that tsc turns into one with another.
var compiledFrom = map[string][]string{".js": {".ts", ".tsx"}, ".jsx": {".tsx"}, ".mjs": {".mts"}, ".cjs": {".cts"}}

// withoutCompiledScripts drops the JavaScript that tsc writes beside its source when it has no outDir.
func withoutCompiledScripts(t *Tree, _ *Options, files []string) []string {
	return filter(files, func(name string) bool {
		for _, extension := range compiledFrom[path.Ext(name)] {
			if t.Has(withoutExtension(name) + extension) {
				return false
			}
		}
		return true
	})
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
