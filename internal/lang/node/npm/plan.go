package npm

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxSteps bounds scripts that call each other without end. A long script counts as one step for each bytesPerStep.
const maxSteps, bytesPerStep = 2000, 100

// A role is what a step is for.
type role int

const (
	tests role = iota
	builds
	checks
)

// A Plan is a test command, sorted by what its steps are for.
type Plan struct {
	Build, Tests []Step
	// Checks are left out: a linter or a coverage floor would reject mutants that no test notices.
	Checks []Step

	// all has Build and Tests in their own order.
	all  []Step
	seen int
	err  error
}

var (
	checkers = []string{
		"eslint", "standard", "semistandard", "ts-standard", "xo", "jshint", "jscs", "tslint", "oxlint", "biome", "prettier", "dprint",
		"stylelint", "markdownlint", "remark", "tsd", "attw", "publint", "knip", "codecov", "coveralls", "size-limit", "dtslint",
		"jslint", "gts", "rome", "ts-prune", "oxfmt", "tstyche", "svelte-check", "type-coverage", "eclint", "editorconfig-checker", "cspell",
		"markdownlint-cli2", "commitlint", "lockfile-lint", "depcheck", "dependency-check", "installed-check", "ls-engines", "license-checker",
		"sherif", "bundlesize", "bundlewatch", "aud", "audit-ci", "better-npm-audit", "nsp", "snyk", "safe-publish-latest",
	}
	builders    = []string{"tsc", "tsgo", "vue-tsc", "babel", "swc", "esbuild", "tsup", "tsdown", "rollup", "webpack", "unbuild", "microbundle", "flow"}
	checkScript = regexp.MustCompile(`(^|:)(format|fmt|prettier|style)(:|$)|(^|[:_-])(pre|post|es)?lint([:_-]|$)`)
	buildScript = regexp.MustCompile(`(^|:)(pre|post)?(build|compile|bundle)([:_-]|$)`)
	managers    = []string{"npm", "pnpm", "yarn"}
	// frameworks are tried, in this order, for a package that has one installed and no test script.
	frameworks = []string{"vitest", "jest", "mocha", "jasmine"}
	runners    = slices.Concat(frameworks, []string{"_mocha", "karma", "ava", "tap", "tape", "uvu"})
)

// Plan returns what a command does in this package. With no command it is the test script, or else that of each member.
func (p *Package) Plan(command []string) (*Plan, error) {
	plan := &Plan{}
	members, err := p.Members()
	switch {
	case err != nil:
		return nil, err
	case command != nil:
		plan.add(Step{Package: p, Words: Quoted(command...)})
	case p.hasTestScript():
		plan.addTests(p)
	case slices.ContainsFunc(members, (*Package).hasTestScript):
		for _, member := range members {
			if member.hasTestScript() {
				plan.addTests(member)
			}
		}
	case p.HasTests():
		plan.addTests(p)
	default:
		for _, member := range members {
			plan.addTests(member)
		}
	}
	return plan, plan.err
}

// BuildPlan returns the steps of its build script.
func (p *Package) BuildPlan() ([]Step, error) {
	plan := &Plan{}
	for _, name := range []string{"build", "compile", "prepare"} {
		if p.Script(name) != "" && (name != "prepare" || strings.Contains(p.Script(name), "tsc")) {
			plan.addScript(Step{Package: p, role: builds}, name, nil)
			break
		}
	}
	return plan.all, plan.err
}

var compilesOnLoad = regexp.MustCompile(`jest|vitest|ts-node|ts-mocha|^tsx$|^tsm$|^tsimp$|^jiti$|^tap$|register|karma-|^esno$|^bun`)

// RunsTypeScript reports whether any of its tools lets tests load TypeScript without a build.
func (p *Package) RunsTypeScript() bool {
	return slices.ContainsFunc(p.Needs(), compilesOnLoad.MatchString) || strings.Contains(p.Script("test"), ".ts") || strings.Contains(p.Script("test"), "-types")
}

// HasTests reports whether the package itself says how it is tested.
func (p *Package) HasTests() bool { return p.hasTestScript() || p.framework() != "" }

func (p *Package) hasTestScript() bool {
	return p.Script("test") != "" && !strings.Contains(p.Script("test"), "no test specified")
}

// KarmaConfig returns the file that Karma would find by itself, or "".
func (p *Package) KarmaConfig() string {
	for _, name := range []string{"karma.conf.js", "karma.conf.cjs", ".config/karma.conf.js"} {
		if p.project.tree.Has(path.Join(p.Dir, name)) {
			return name
		}
	}
	return ""
}

func (p *Package) framework() string {
	if p.KarmaConfig() != "" {
		return "karma"
	}
	if at := slices.IndexFunc(frameworks, func(name string) bool { return slices.Contains(p.Needs(), name) }); at >= 0 {
		return frameworks[at]
	}
	return ""
}

func (plan *Plan) addTests(p *Package) {
	if p.hasTestScript() {
		plan.addScript(Step{Package: p}, "test", nil)
	} else if name := p.framework(); name != "" {
		plan.add(Step{Package: p, Words: Quoted(name)})
	}
}

// addScript follows a call of a script, with its pre and post scripts.
func (plan *Plan) addScript(caller Step, name string, args []Word) {
	for _, script := range []string{"pre" + name, name, "post" + name} {
		text := caller.Package.Script(script)
		if text == "" {
			continue
		}
		if script == name {
			text = strings.TrimSpace(text + " " + Step{Words: args}.String())
		}
		if plan.seen += len(text) / bytesPerStep; plan.seen > maxSteps {
			plan.err = errEndless
			return
		}
		in := Step{Package: caller.Package, Script: script, Variables: caller.Variables, role: max(caller.role, roleOfScript(script))}
		for _, step := range parse(in, text) {
			plan.add(step)
		}
	}
}

func (plan *Plan) add(step Step) {
	if plan.seen++; plan.seen > maxSteps {
		plan.err = errEndless
		return
	}
	step = unwrap(step)
	if plan.follow(step) {
		return
	}
	role := roleOf(step)
	if role != checks {
		var removed []Step
		step, removed = withoutCheckers(step)
		plan.Checks = append(plan.Checks, removed...)
	}
	switch role {
	case checks:
		plan.Checks = append(plan.Checks, step)
	case builds:
		// What comes before a build, such as a clean-up, belongs to it.
		for len(plan.Tests) > 0 && (plan.Tests[0].CleansUp() || plan.Tests[0].program() == "cp") {
			plan.Build, plan.Tests = append(plan.Build, plan.Tests[0]), plan.Tests[1:]
		}
		plan.Build, plan.all = append(plan.Build, step), append(plan.all, step)
	case tests:
		plan.Tests, plan.all = append(plan.Tests, step), append(plan.all, step)
	}
}

func roleOfScript(name string) role {
	switch {
	case checkScript.MatchString(name):
		return checks
	case buildScript.MatchString(name), strings.HasPrefix(name, "pretest"):
		return builds
	}
	return tests
}

// background matches shell code that leaves a process for the tests, which a build cannot.
var background = regexp.MustCompile(`[^&>]&(\s|$)`)

// roleOf trusts the program before the script's name: test:format may well be the tests of a formatter.
func roleOf(step Step) role {
	switch program := step.program(); {
	case slices.Contains(runners, program), step.Has("--test"):
		return tests
	case slices.Contains(checkers, program), isCoverageReport(step), isLintCommand(step), asksRegistry(step), step.role == checks,
		step.downloads && strings.HasPrefix(step.Script, "post"):
		return checks
	case slices.Contains(builders, program), program == "vite" && step.Has("build"):
		return builds
	case callsScripts(program) && !slices.ContainsFunc(step.Words, func(word Word) bool { return strings.HasPrefix(word.Value, "test") }):
		// A call that cannot be followed, such as pnpm --filter core build.
		for _, word := range step.Words {
			step.role = max(step.role, roleOfScript(word.Value))
		}
	case background.MatchString(step.Code):
		return tests
	}
	return step.role
}

// Emits reports whether a step of the build plainly writes what the tests load, unlike a check of types or a clean-up.
func (s Step) Emits() bool {
	program := s.program()
	isBuild := slices.Contains(builders, program) || program == "vite" || callsScripts(program) || buildScript.MatchString(s.Script)
	return isBuild && !s.Has("--noEmit") && program != "flow"
}

// CleansUp reports whether a step only makes room for a build.
func (s Step) CleansUp() bool {
	return slices.Contains([]string{"rm", "rimraf", "del", "mkdir"}, s.program())
}

// coverageUpload matches the end of such as `cat lcov.info | coveralls`.
var coverageUpload = regexp.MustCompile(`\|\s*(npx\s+|\S*/)?(coveralls|codecov|codacy-coverage|codeclimate-test-reporter)(\.js)?(\s[^|;&]*)?$`)

var registryCommand = regexp.MustCompile(`^\S+\s+(npm\s+|-\S+\s+)*(audit|outdated|dedupe)(\s|$)`)

// asksRegistry is true for a package manager's own checks, such as npm audit.
func asksRegistry(step Step) bool {
	return slices.Contains(managers, step.program()) && registryCommand.MatchString(step.String())
}

func isCoverageReport(step Step) bool {
	return step.head == "cat" && coverageUpload.MatchString(step.Code) || slices.Contains([]string{"nyc", "c8", "istanbul"}, step.program()) && len(step.Words) > 1 &&
		slices.Contains([]string{"report", "check-coverage"}, step.Words[1].Value)
}

// isLintCommand is true for a toolkit's own linter, such as ng lint or vue-cli-service lint.
func isLintCommand(step Step) bool {
	return len(step.Words) > 1 && step.Words[1].Value == "lint" && step.program() != "node"
}
