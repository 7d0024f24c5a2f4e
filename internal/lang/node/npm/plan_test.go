package npm

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/internal/project"
)

func load(t *testing.T, files map[string]string) *Package {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	tree, err := project.Scan(&project.Options{Root: root}, nil)
	if err != nil {
		t.Fatal(err)
	}
	p, err := NewProject(tree).Package(".")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func scripts(pairs ...string) string {
	table := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		table[pairs[i]] = pairs[i+1]
	}
	text, _ := json.Marshal(map[string]any{"scripts": table})
	return string(text)
}

func describe(plan *Plan) string {
	var parts []string
	for _, steps := range [][]Step{plan.Build, plan.Tests, plan.Checks} {
		var texts []string
		for _, step := range steps {
			texts = append(texts, strings.TrimPrefix(strings.Join(append(step.Variables, step.Dir+":"+step.String()), " "), ".:"))
		}
		parts = append(parts, strings.Join(texts, ", "))
	}
	return strings.Join(parts, " | ")
}

func TestAScriptIsSortedIntoBuildTestsAndChecks(t *testing.T) {
	for want, manifest := range map[string]string{
		" | mocha 'test/*.js' | ":                                        scripts("test", "mocha 'test/*.js'"),
		"rimraf dist, tsc | node --test | eslint .":                      scripts("pretest", "rimraf dist && tsc", "test", "node --test", "posttest", "eslint ."),
		" | mocha spec -x | node check.js":                               scripts("test", "npm run lint && nyc -r text npm run unit -- -x", "lint", "node check.js", "unit", "mocha spec"),
		" | A=1 B=2 .:jest | c8 report":                                  scripts("test", "A=1 cross-env B=2 yarn unit && c8 report", "unit", "npx jest"),
		"node make.js | ava | xo":                                        scripts("test", "run-s build check unit", "build", "node make.js", "check", "xo", "unit", "ava"),
		" | nyc --require esm mocha | ":                                  scripts("test", "nyc --require esm mocha"),
		" | ng test | ng lint":                                           scripts("test", "ng lint && ng test"),
		" | cd test && mocha | ":                                         scripts("test", "cd test && mocha"),
		" | cd a && true && mocha | eslint .":                            scripts("test", "cd a && npx eslint . && mocha"),
		" | true; true 2>&1; ava | xo | snazzy, npm run lint":            scripts("test", "xo | snazzy; npm run lint 2>&1; ava"),
		" | cd a; prettier a >b; cat a | prettier; export A=$(biome) | ": scripts("test", "cd a; prettier a >b; cat a | prettier; export A=$(biome)"),
		" | tape test.js | tap-spec | ":                                  scripts("test", "tape test.js | tap-spec"),
		" | tape t.js | tap-spec | standard | snazzy":                    scripts("test", "standard | snazzy && tape t.js | tap-spec"),
		"tsc | cd test && mocha | xo":                                    scripts("test", "xo && tsc >/dev/null 2>&1 && cd test && mocha"),
		"tsc | jest -x | eslint .":                                       scripts("test", "yarn eslint . && npx --no-install tsc && yarn unit -x", "unit", "yarn run jest"),
		"node gen.js, tsc | mocha | ":                                    scripts("pretest", "node gen.js && tsc", "test", "mocha"),
		"node gen.js | ava | ":                                           scripts("test", "npm run build && ava", "build", "npm run gen", "gen", "node gen.js"),
		" | node serve.js &, mocha | ":                                   scripts("pretest", "node serve.js &", "test", "mocha"),
		"pnpm --filter core build | jest | ":                             scripts("test", "pnpm --filter core build && jest"),
		" | mocha format, jest build | xo":                               `{"scripts": {"test": "run-s test:*", "test:format": "mocha format", "test:x": "xo", "test:build": "jest build"}}`,
		` | A="b c" .:jest | `:                                           scripts("test", `cross-env "A=b c" jest`),
		" | vitest | ":                                                   "\ufeff{\r\n\"scripts\": {\"test\": \"echo no test specified\"}, \"devDependencies\": {\"vitest\": \"3\"}}",
		` | tape t.js | npm audit --production`:                          scripts("test", "tape t.js", "posttest", `npx npm@">= 10.2" audit --production`),
		" | mocha, node verify.js | some-badge, cat lcov.info | coveralls, yarn npm audit": scripts("test", "npx -y mocha@10",
			"posttest", "node verify.js && npx some-badge@2 && cat lcov.info | coveralls && yarn npm audit"),
		" | some-runner, jest -i | tstyche": scripts("test", "pnpm dlx some-runner && npm exec jest -- -i && tstyche"),
		" | mocha audit | ":                 scripts("test", "yarn audit", "audit", "mocha audit"),
		"tsc | vitest | xo":                 `{"scripts": {"test": "pnpm run \"/^test:.*/\"", "test:x": "xo", "test:types": "tsc", "test:spec": "vitest"}}`,
		" |  | ":                            `{"name": 1, "dependencies": [], "scripts": {"test": null}}`,
	} {
		plan, err := load(t, map[string]string{"package.json": manifest}).Plan(nil)
		if err != nil || describe(plan) != want {
			t.Errorf("%s\ngives %q, %v\n want %q", manifest, describe(plan), err, want)
		}
	}
}

func TestAWorkspaceRunsEachMemberAfterThoseThatItNeeds(t *testing.T) {
	for _, top := range []string{"", "pnpm -r test", "npm test --workspaces --if-present", "yarn workspaces run test", "turbo run test"} {
		plan, err := load(t, map[string]string{
			"package.json":        fmt.Sprintf(`{"scripts": {"test": %q}, "devDependencies": {"jest": "*"}}`, top),
			"pnpm-workspace.yaml": "packages: [p/*, '!p/old']",
			"p/app/package.json":  `{"scripts": {"test": "jest"}, "dependencies": {"lib": "*"}}`,
			"p/lib/package.json":  `{"name": "lib", "scripts": {"test": "mocha"}}`,
			"p/old/package.json":  scripts("test", "ava"),
			"p/docs/package.json": `{}`,
		}).Plan(nil)
		if err != nil || describe(plan) != " | p/lib:mocha, p/app:jest | " {
			t.Errorf("%q gives %q, %v", top, describe(plan), err)
		}
	}
}

func TestAFilterChoosesMembersOrIsLeftToThePackageManager(t *testing.T) {
	for top, want := range map[string]string{
		`pnpm --color --filter "@shop/*" run test`: "p/lib:mocha, p/app:jest",
		"pnpm -F ./p/app test":                     "p/app:jest",
		"npm test --workspace=@shop/lib":           "p/lib:mocha",
		"yarn workspace @shop/app test":            "p/app:jest",
		"pnpm --filter @shop/app... test":          "pnpm --filter @shop/app... test",
		"pnpm --filter gone test":                  "pnpm --filter gone test",
		"pnpm --filter @shop/app jest":             "pnpm --filter @shop/app jest",
	} {
		plan, err := load(t, map[string]string{
			"package.json":        scripts("test", top),
			"pnpm-workspace.yaml": "packages: [p/*]",
			"p/app/package.json":  `{"name": "@shop/app", "scripts": {"test": "jest"}, "dependencies": {"@shop/lib": "*"}}`,
			"p/lib/package.json":  `{"name": "@shop/lib", "scripts": {"test": "mocha"}}`,
			"p/old/package.json":  `{"name": "old", "scripts": {"test": "ava"}}`,
		}).Plan(nil)
		if err != nil || describe(plan) != " | "+want+" | " {
			t.Errorf("%q gives %q, %v", top, describe(plan), err)
		}
	}
}

func TestScriptsThatCallEachOtherAreRefused(t *testing.T) {
	for _, script := range []string{"npm test && npm test", strings.Repeat("(", 1<<20)} {
		if _, err := load(t, map[string]string{"package.json": scripts("test", script)}).Plan(nil); err == nil {
			t.Errorf("no error for %.30q", script)
		}
	}
}

func TestTheShellTakesNamesAsText(t *testing.T) {
	const name = `a b'$(echo c)`
	p := load(t, map[string]string{"package.json": fmt.Sprintf(`{"name": %q, "scripts": {"test": "false && printenv npm_package_name"}}`, name)})
	plan, _ := p.Plan(nil)
	for keepGoing, want := range map[bool]string{false: "", true: name + "\n"} {
		argv := Shell(plan.Tests, keepGoing)
		if output, err := exec.Command(argv[0], argv[1:]...).Output(); err == nil || string(output) != want {
			t.Errorf("keepGoing %v: %q, %v", keepGoing, output, err)
		}
	}
}

func TestAPreloadOutlastsTheScriptsOwnNodeOptions(t *testing.T) {
	const preload = `--require "/a b/c'$d.cjs" `
	for script, want := range map[string]string{
		"printenv NODE_OPTIONS":                                           "--passed",
		"NODE_OPTIONS=--own printenv NODE_OPTIONS":                        "--own",
		`cross-env "NODE_OPTIONS=--a --b" printenv NODE_OPTIONS`:          "--a --b",
		"cd . && NODE_OPTIONS='--own' printenv NODE_OPTIONS":              "--own",
		"export NODE_OPTIONS=--own; printenv NODE_OPTIONS":                "--own",
		"cd . && env MY_NODE_OPTIONS=--other printenv NODE_OPTIONS | cat": "--passed",
	} {
		plan, _ := load(t, map[string]string{"package.json": scripts("test", script)}).Plan(nil)
		argv := Shell([]Step{plan.Tests[0].Preloading("/a b/c'$d.cjs")}, false)
		command := exec.Command(argv[0], argv[1:]...)
		command.Env = append(os.Environ(), "NODE_OPTIONS=--passed")
		if output, err := command.Output(); err != nil || string(output) != preload+want+"\n" {
			t.Errorf("%s gives %q, %v", script, output, err)
		}
	}
}
