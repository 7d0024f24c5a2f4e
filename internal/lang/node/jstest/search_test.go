package jstest

import (
	"strings"
	"testing"

	"mutbox/internal/lang/node/npm"
)

func TestAStepIsNarrowedToOneFile(t *testing.T) {
	for line, want := range map[string]string{
		"node --test a.js b.js":                  "node --test test/new.js",
		"node --test --import ./setup.js test":   "node --test --import ./setup.js test/new.js",
		"jest --projects a b":                    `jest test/new\\.js --projects a b`,
		"node --flag node_modules/.bin/jest --i": `node --flag node_modules/.bin/jest test/new\\.js --i`,
		"vitest run":                             "vitest run test/new.js",
		"mocha --grep slow --invert":             "mocha",
		"mocha test/old.js":                      "mocha test/old.js test/new.js",
	} {
		step := npm.Step{Package: &npm.Package{Dir: "web"}, Words: npm.Quoted(strings.Fields(line)...)}
		if got := narrowed(step, []string{"web/test/new.js"}, nil).String(); got != want {
			t.Errorf("%s becomes %s", line, got)
		}
	}
}
