package node

import (
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
)

func TestNarrowingIsMutatedIfTheTestsCheckNoTypes(t *testing.T) {
	const vitest = `{"scripts": {"test": "eslint . && vitest run"}, "devDependencies": {"vitest": "*", "ts-node": "*"}}`
	for name, c := range map[string]struct {
		manifest, config string
		change           func(*project.Options)
		want             bool
	}{
		"vitest":              {manifest: vitest, want: true},
		"jest with Babel":     {manifest: `{"devDependencies": {"jest": "*"}}`, want: true},
		"ts-jest":             {manifest: `{"devDependencies": {"jest": "*", "ts-jest": "*"}}`},
		"tsc first":           {manifest: `{"scripts": {"test": "tsc --noEmit && vitest run"}}`},
		"vitest's own check":  {manifest: `{"scripts": {"test": "vitest --typecheck"}}`},
		"the same in a file":  {manifest: vitest, config: "export default { test: { typecheck: { enabled: true } } }"},
		"tests of built code": {manifest: `{"scripts": {"test": "mocha", "build": "tsc"}}`},
		"--well-typed":        {manifest: vitest, change: func(o *project.Options) { o.WellTyped = true }},
		"--type-checker":      {manifest: vitest, change: func(o *project.Options) { o.TypeChecker = "tsc" }},
		"the user's command": {
			manifest: `{"scripts": {"test": "tsc && vitest"}}`, change: func(o *project.Options) { o.Command = []string{"npx", "vitest"} }, want: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			options := langtest.Plant(t, "", map[string]string{
				"package.json": c.manifest, "vitest.config.ts": c.config, "src/a.ts": "if (a) f(a);\nif (b > 1) f();\n",
			})
			if options.Operators = []string{"condition"}; c.change != nil {
				c.change(options)
			}
			targets, _, err := langtest.Scan(t, Language{}, options).Mutants(t.Context(), options)
			testkit.Must(t, err)
			if got := targets[0].Mutants; (len(got) == 4) != c.want {
				t.Errorf("got %+v", got)
			}
		})
	}
}
