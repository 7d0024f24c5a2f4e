package node

import (
	"strings"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/project"
	"mutbox/mutators"
)

func TestMembersThatAreLoadedBuiltAreBuilt(t *testing.T) {
	d := Language{}.Detector(langtest.Project(t, Language{}, map[string]string{
		"package.json":          `{"workspaces": ["p/*"], "scripts": {"pretest": "rimraf coverage", "test": "tsc --noEmit && npm test -ws"}}`,
		"p/app/package.json":    `{"scripts": {"test": "node --test dist"}, "dependencies": {"plain": "*"}, "peerDependencies": {"lib": "*"}}`,
		"p/lib/package.json":    `{"name": "lib", "main": "dist/index"}`,
		"p/plain/package.json":  `{"name": "plain", "main": "src/index"}`,
		"p/plain/src/index.js":  "",
		"p/unused/package.json": `{"name": "unused", "main": "dist/index.js"}`,
	})).(*detector)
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
