package jstest

import (
	"fmt"
	"strings"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/lang/node/npm"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
)

func TestACommandThatCannotBeKeptWarmSaysWhy(t *testing.T) {
	for script, want := range map[string]string{
		"c8 --reporter=lcov mocha test/a.js": "", "nyc mocha": "", "node --test": "",
		"ava": `"ava" is no direct call`, "mocha a && mocha b": "2 test steps", "rollup -c && mocha": `the build step "rollup -c"`, "jest": "only jest 27 to 30",
	} {
		files := map[string]string{
			"package.json":                    fmt.Sprintf(`{"scripts": {"test": %q}}`, script),
			"node_modules/mocha/package.json": `{"version": "10.0.0"}`, "node_modules/jest/package.json": `{"version": "26.0.0"}`,
		}
		top, err := npm.NewProject(&project.Tree{Root: langtest.Plant(t, "", files).Root, Files: []string{"package.json"}}).Package(".")
		testkit.Must(t, err)
		plan, err := top.Plan(nil)
		testkit.Must(t, err)
		if serving, why := planWarm(plan); (serving != nil) != (want == "") || !strings.Contains(why, want) {
			t.Errorf("%s: served = %v, because %q", script, serving != nil, why)
		}
	}
}
