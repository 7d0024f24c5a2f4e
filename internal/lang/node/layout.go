package node

import (
	"path"
	"regexp"
	"strings"

	"mutbox/internal/project"
)

var scriptTools = project.Names{"scripts", "script", "tools", "tooling", "tasks", "ci", "config", "public", "static"}

// Layout tells production code from the rest.
func (Language) Layout() *project.Rules {
	checking := &typeChecking{}
	return &project.Rules{
		Tests:         testSyntax,
		Manifests:     project.Names{"package.json"},
		SettingsFiles: regexp.MustCompile(`(^|/)(package\.json|tsconfig\.json|jest\.config\.json|\.mocharc\.\w+)$`),
		Installed:     project.Installed{Caches: []string{"node_modules"}, Dependencies: []string{"node_modules"}},
		NeedsManifest: true,
		Declare:       declare,
		Built:         checking.files,
		BuildOf:       checking.buildOf,
		TestFiles: project.Names{
			"*.test.*", "*.spec.*", "*.tests.*", "*.test-d.*", "*.e2e.*", "*.e2e-spec.*", "*.cy.*",
			"*-test.*", "*_test.*", "*_spec.*", "test-*", "test_*", "test.*", "tests.*", "setuptests.*",
			"*.tst.*", "*.spec-d.*", "*.test-types.*", "*.typetest.*", "*.typetests.*", "*.type-tests.*",
		},
		TestFolders: project.Names{
			"tests", "__*test*__", "__mock*__", "__fixture*__", "__stub*__", "__fuzz*__", "__snapshots__", "__stories__", "__benchmarks__",
			"testdata", "cypress", "test-utils", "test-helpers", "test-d", "test-dts", "typetests", "type-tests", "dtslint",
		},
		LikelyTestFolders: project.Names{"test", "spec", "specs", "testing", "e2e", "fixtures", "mocks", "test-*", "test_*", "*-tests", "*_tests"},
		OtherFiles: project.Names{
			".*", "*.d.ts", "*.d.mts", "*.d.cts", "*.d.*.ts", "*.min.js", "*-min.js", "*.min.mjs", "*.bundle.js", "*.umd.js",
			"*.config.*", "*.conf.*", "gruntfile.*", "gulpfile.*", "jest.*", "vitest.*", "webpack.*.js",
			"*.stories.*", "*.story.*", "*.bench.*", "*.generated.*", "*.gen.ts", "*_pb.js", "*_pb.ts",
		},
		TopFiles: project.Names{
			"build.*", "esbuild.*", "jakefile.*", "dangerfile.*", "knexfile.*", "wallaby.*", "ember-cli-build.js", "testem.js",
			"bench.*", "benchmark.*", "example.*", "demo.*",
		},
		OtherFolders: project.Names{
			".*", "node_modules", "bower_components", "jspm_packages", "dist", "examples", "benchmarks", "generated", "__generated__",
			"vendor", "vendored", "third_party", "third-party", "flow-typed", "storybook-static",
		},
		TopFolders: project.Names{
			"build", "out", "dist-*", "coverage", "htmlcov", "_site", "target", "doc", "docs", "website", "example", "sample", "samples",
			"demo", "demos", "playground", "bench", "benchmark", "perf", "stories", "typings", "migrations",
		},
		ToolFolders:     scriptTools,
		DoubtfulFolders: project.DoubtfulFolders,
		DoubtfulFiles: project.Names{
			"*.mock.*", "*.mocks.*", "*.stub.*", "*.stubs.*", "*.fake.*", "*.fixture.*", "*.fixtures.*", "*.fuzz.*",
			"mocks.*", "stubs.*", "fixtures.*", "fuzz.*",
		},
		Import: regexp.MustCompile(`\b(?:from|import|require)\s*\(?\s*["'\x60][^"'\x60\n]+`),
	}
}

// compiledFrom lists the extensions of the files that tsc turns into one with another.
var compiledFrom = map[string][]string{".js": {".ts", ".tsx"}, ".jsx": {".tsx"}, ".mjs": {".mts"}, ".cjs": {".cts"}}

// withoutCompiledScripts drops the JavaScript that tsc writes beside its source when it has no outDir.
func withoutCompiledScripts(t *project.Tree, _ *project.Options, files []string) []string {
	return project.Filter(files, func(name string) bool {
		for _, extension := range compiledFrom[path.Ext(name)] {
			if t.Has(withoutExtension(name) + extension) {
				return false
			}
		}
		return true
	})
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
