package npm

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxSteps bounds scripts that call each other without end.
const maxSteps = 2000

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
	}
	builders    = []string{"tsc", "tsgo", "vue-tsc", "babel", "swc", "esbuild", "tsup", "tsdown", "rollup", "webpack", "unbuild", "microbundle", "flow"}
	checkScript = regexp.MustCompile(`(^|:)(lint|eslint|format|fmt|prettier|style)(:|$)`)
	buildScript = regexp.MustCompile(`(^|:)(pre|post)?(build|compile|bundle)(:|$)`)
	managers    = []string{"npm", "pnpm", "yarn"}
	// frameworks are tried, in this order, for a package that has one installed and no test script.
	frameworks = []string{"vitest", "jest", "mocha", "jasmine"}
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
			plan.addScript(Step{Package: p}, name, nil)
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
		for _, step := range parse(Step{Package: caller.Package, Script: script, Variables: caller.Variables}, text) {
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
	switch program := step.program(); {
	case slices.Contains(checkers, program), checkScript.MatchString(step.Script), isCoverageReport(step):
		plan.Checks = append(plan.Checks, step)
	case plan.follow(step):
	case slices.Contains(builders, program), buildScript.MatchString(step.Script), program == "vite" && step.Has("build"):
		// What comes before a build, such as a clean-up, belongs to it.
		isPreparation := func(earlier Step) bool {
			return slices.Contains([]string{"rm", "rimraf", "del", "mkdir", "cp"}, earlier.program())
		}
		for len(plan.Tests) > 0 && isPreparation(plan.Tests[0]) {
			plan.Build, plan.Tests = append(plan.Build, plan.Tests[0]), plan.Tests[1:]
		}
		plan.Build, plan.all = append(plan.Build, step), append(plan.all, step)
	default:
		plan.Tests, plan.all = append(plan.Tests, step), append(plan.all, step)
	}
}

func isCoverageReport(step Step) bool {
	return slices.Contains([]string{"nyc", "c8", "istanbul"}, step.program()) && len(step.Words) > 1 &&
		slices.Contains([]string{"report", "check-coverage"}, step.Words[1].Value)
}

var (
	assignment = regexp.MustCompile(`^\w+=`)
	wrapped    = slices.Concat(frameworks, managers, []string{"_mocha", "karma", "node", "ava", "tape", "uvu", "tsx"})
)

// unwrap drops what only starts another program, or measures its coverage.
func unwrap(step Step) Step {
	for len(step.Words) > 1 {
		rest, second := step.Words[1:], step.Words[1].Value
		switch program := step.program(); {
		case program == "cross-env" || program == "env" && !strings.HasPrefix(second, "-"):
			for step.Variables = slices.Clone(step.Variables); len(rest) > 1 && assignment.MatchString(rest[0].Text); rest = rest[1:] {
				step.Variables = append(step.Variables, rest[0].Text)
			}
		case program == "npx" && !strings.HasPrefix(second, "-"):
		case program == "pnpm" && second == "exec" && len(rest) > 1:
			rest = rest[1:]
		case program == "c8" || program == "nyc" && !loadsForTests(step):
			at := slices.IndexFunc(rest, func(word Word) bool { return slices.Contains(wrapped, path.Base(word.Value)) })
			if at < 0 {
				return step
			}
			rest = rest[at:]
		default:
			return step
		}
		step.Words = rest
	}
	return step
}

// loadsForTests reports whether nyc is asked to load a module that the tests may need, such as a compiler.
func loadsForTests(step Step) bool {
	settings, _ := step.Nyc.(map[string]any)
	for _, word := range step.Words[1:] {
		if slices.Contains(wrapped, path.Base(word.Value)) {
			break
		}
		if word.Value == "-i" || strings.HasPrefix(word.Value, "--require") {
			return true
		}
	}
	return settings["require"] != nil || slices.ContainsFunc([]string{".nycrc", ".nycrc.json", ".nycrc.yml", ".nycrc.yaml"}, func(name string) bool {
		return strings.Contains(step.project.text(path.Join(step.Dir, name)), "require")
	})
}
