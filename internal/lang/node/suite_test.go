package stack

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/internal/npm"
	"mutbox/internal/project"
	"mutbox/mutators"
)

func detectorOf(t *testing.T, files map[string]string) *detector {
	t.Helper()
	options := &project.Options{Root: t.TempDir()}
	for name, text := range files {
		name = filepath.Join(options.Root, name)
		if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", name)
		}
	}
	tree, err := project.Scan(options)
	if err != nil {
		t.Fatal(err)
	}
	return &detector{ctx: t.Context(), options: options, tree: tree, packages: npm.NewProject(tree)}
}

func TestMembersThatAreLoadedBuiltAreBuilt(t *testing.T) {
	d := detectorOf(t, map[string]string{
		"package.json":          `{"workspaces": ["p/*"], "scripts": {"pretest": "rimraf coverage", "test": "tsc --noEmit && npm test -ws"}}`,
		"p/app/package.json":    `{"scripts": {"test": "node --test dist"}, "dependencies": {"plain": "*"}, "peerDependencies": {"lib": "*"}}`,
		"p/lib/package.json":    `{"name": "lib", "main": "dist/index"}`,
		"p/plain/package.json":  `{"name": "plain", "main": "src/index"}`,
		"p/plain/src/index.js":  "",
		"p/unused/package.json": `{"name": "unused", "main": "dist/index.js"}`,
	})
	packages, _ := d.around(".")
	plan, _ := packages[0].Plan(nil)
	built, err := loadedBuilt(packages, plan, []project.Target{{Source: &mutators.Source{Path: "p/app/src/a.ts", Language: mutators.TypeScript}}})
	var dirs []string
	for _, p := range built {
		dirs = append(dirs, p.Dir)
	}
	if got := strings.Join(dirs, " "); err != nil || got != "p/lib p/app" {
		t.Errorf("builds %q, %v", got, err)
	}
}

func TestRubyHelpersAndFixturesAreNoTests(t *testing.T) {
	d := detectorOf(t, map[string]string{"test/spec_a.rb": "", "test/b_test.rb": "", "test/test_helper.rb": "", "test/fixtures/c_test.rb": ""})
	if got := strings.Join(d.rubyTests(".", "test"), " "); got != "./test/b_test.rb ./test/spec_a.rb" {
		t.Errorf("tests are %q", got)
	}
}
