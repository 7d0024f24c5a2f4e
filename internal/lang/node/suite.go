package stack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/npm"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/internal/runner"
	"mutbox/internal/runner/command"
	"mutbox/internal/runner/node"
	"mutbox/internal/toolchain"
	"mutbox/mutators"
)

// around returns the packages from dir upwards.
func (d *detector) around(dir string) (packages []*npm.Package, err error) {
	for ; ; dir = path.Dir(dir) {
		p, err := d.packages.Package(dir)
		if err != nil {
			return nil, err
		}
		if p != nil {
			packages = append(packages, p)
		}
		if dir == "." {
			return packages, nil
		}
	}
}

// workspaceOf returns the top and the members of the workspace that the first of these packages belongs to, if any.
func workspaceOf(packages []*npm.Package) (top *npm.Package, members []*npm.Package, err error) {
	for _, top := range packages {
		members, err := top.Members()
		if err != nil || len(members) > 0 && (top == packages[0] || slices.Contains(members, packages[0])) {
			return top, members, err
		}
	}
	return nil, nil, nil
}

// nodeSuiteOf takes a whole workspace for one suite, since one member's tests may catch another's mutants.
func nodeSuiteOf(d *detector, file string) (string, error) {
	packages, err := d.around(path.Dir(file))
	if err != nil || len(packages) == 0 {
		return ".", err
	}
	top, members, err := workspaceOf(packages)
	if err != nil {
		return "", err
	}
	if top != nil && paths.Within(top.Dir, cmp.Or(d.options.Cwd, ".")) && (top.HasTests() || slices.ContainsFunc(members, (*npm.Package).HasTests)) {
		return top.Dir, nil
	}
	if at := slices.IndexFunc(packages, (*npm.Package).HasTests); at >= 0 {
		return packages[at].Dir, nil
	}
	return packages[0].Dir, nil
}

var importsNodeTest = regexp.MustCompile(`["']node:test["']`)

func (d *detector) nodePlan(p *npm.Package) (*npm.Plan, error) {
	var given []string
	if len(d.options.Command) > 0 {
		given = d.options.Command
	}
	plan, err := p.Plan(given)
	if err != nil || len(plan.Tests) > 0 {
		return plan, err
	}
	if given == nil && slices.ContainsFunc(d.tree.Files, func(name string) bool {
		return paths.Within(name, p.Dir) && strings.Contains(name, "test") && strings.HasSuffix(name, "js") && importsNodeTest.MatchString(d.text(".", name))
	}) {
		return p.Plan([]string{"node", "--test"})
	}
	if given == nil && len(d.options.Files) > 0 {
		return p.Plan([]string{"karma"})
	}
	if len(plan.Build)+len(plan.Checks) > 0 {
		return nil, noTests(fmt.Sprintf("the test command runs only %q and the like", slices.Concat(plan.Build, plan.Checks)[0]))
	}
	return nil, noTests(path.Join(p.Dir, "package.json") + " names no test script")
}

// loadedBuilt returns the packages that the tests load in built form and do not build: the members of a workspace that
// others import, or a package in TypeScript whose tests cannot read that.
func loadedBuilt(packages []*npm.Package, plan *npm.Plan, targets []project.Target) ([]*npm.Package, error) {
	top, members, err := workspaceOf(packages)
	builds := func(p *npm.Package) bool {
		return slices.ContainsFunc(plan.Build, func(step npm.Step) bool { return step.Package == p && step.Emits() })
	}
	// needsBuild is true for a package in TypeScript whose own tests cannot read that.
	needsBuild := func(p *npm.Package) bool {
		has := func(language mutators.Language) bool {
			return slices.ContainsFunc(targets, func(target project.Target) bool {
				return paths.Within(target.Source.Path, p.Dir) && target.Source.Language == language
			})
		}
		return !p.RunsTypeScript() && has(mutators.TypeScript) && !has(mutators.JavaScript)
	}
	if top == nil {
		if builds(packages[0]) || !needsBuild(packages[0]) {
			return nil, err
		}
		return packages[:1], err
	}
	needed := top.Needs()
	for _, member := range members {
		needed = append(needed, member.Needs()...)
	}
	return slices.DeleteFunc(slices.Clone(members), func(member *npm.Package) bool {
		name, _ := member.Name.(string)
		isLoaded := slices.Contains(needed, name) && member.LoadsBuilt() || needsBuild(member) && !top.RunsTypeScript()
		return builds(top) || builds(member) || !isLoaded
	}), err
}

// addBuilds puts first what must be built before the tests can see a mutant.
func (d *detector) addBuilds(plan *npm.Plan, packages []*npm.Package, targets []project.Target) (notices []string, err error) {
	if d.options.Build != "" {
		plan.Build = slices.Insert(plan.Build, 0, npm.Step{Package: packages[0], Code: d.options.Build})
		return nil, nil
	}
	built, err := loadedBuilt(packages, plan, targets)
	for _, p := range slices.Backward(built) {
		steps, err := p.BuildPlan()
		if err != nil {
			return nil, err
		}
		if plan.Build = append(steps, plan.Build...); len(steps) > 0 {
			notices = append(notices, fmt.Sprintf("the tests load what %s builds, so each mutant is built with %.80q; --build names another step",
				path.Join(p.Dir, "package.json"), steps[len(steps)-1]))
		}
	}
	return notices, err
}

func (d *detector) installCommand(dir string) string {
	switch {
	case d.tree.Nearest(dir, "pnpm-lock.yaml", "pnpm-workspace.yaml") != "":
		return "pnpm install"
	case d.tree.Nearest(dir, "yarn.lock") != "":
		return "yarn install"
	}
	return "npm install"
}

func detectNode(d *detector, dir string, targets []project.Target) (*Stack, error) {
	packages, err := d.around(dir)
	if err != nil {
		return nil, err
	}
	if len(packages) == 0 || packages[0].Dir != dir {
		packages = slices.Insert(packages, 0, d.packages.Bare(dir))
	}
	plan, err := d.nodePlan(packages[0])
	if err != nil {
		return nil, err
	}
	if d.tree.Nearest(dir, ".pnp.cjs") != "" && len(d.options.Command) == 0 && d.options.Env != "build" {
		return nil, fault.Refuse("the project uses Yarn's Plug'n'Play, whose packages the sandbox cannot reach").
			WithHint("install them with YARN_NODE_LINKER=node-modules, or pass --env build")
	}
	found, err := toolchain.Node(d.ctx, d.options, d.tree, dir)
	if err != nil {
		return nil, err
	}
	overlay, err := node.Overlay()
	if err == nil && slices.ContainsFunc(plan.Tests, node.UsesBrowser) {
		scripts := slices.DeleteFunc(d.tree.InOrder(d.options.Files), func(name string) bool { return path.Ext(name) != ".js" })
		for i, name := range scripts {
			scripts[i] = path.Join(strings.Repeat("../", len(strings.Split(path.Join("top", dir), "/"))-1), name)
		}
		overlay[node.BrowserFiles], err = json.Marshal(scripts)
		err = cmp.Or(err, found.AddBrowser(d.options))
	}
	if err != nil {
		return nil, err
	}
	stack := newStack(found, "node", "--version")
	stack.Overlay = overlay
	for _, check := range plan.Checks {
		stack.Notices = append(stack.Notices, fmt.Sprintf("the test script's %.80q is left out, since it is no test", check))
	}
	notices, err := d.addBuilds(plan, packages, targets)
	if err != nil {
		return nil, err
	}
	stack.Notices = append(stack.Notices, notices...)
	install := d.installCommand(dir)
	if slices.ContainsFunc(plan.Tests, node.UsesBrowser) && packages[0].KarmaConfig() == "" && !packages[0].HasTests() {
		install = "npm install karma karma-jasmine"
	}
	serving, notice := node.Warm(plan)
	if notice != "" {
		stack.Notices = append(stack.Notices, notice)
	}
	stack.Runner = func(passed []string) runner.Runner {
		env := stack.environment(passed)
		plain := node.Cold{Runner: &command.Runner{
			Env:   func(box runner.Box) runner.Env { return env(box).WithDefaults([]string{node.IgnoredByTSNode}) },
			Build: npm.Shell(plan.Build, false), Test: node.Test(plan.Tests), Uninstalled: node.Uninstalled, Install: install,
		}}
		if serving == nil {
			return plain
		}
		sources := make([]*mutators.Source, len(targets))
		for i, target := range targets {
			sources[i] = target.Source
		}
		return &node.Runner{Cold: plain, Serving: *serving, Probes: node.NewProbes(sources)}
	}
	return stack, nil
}

// BareNode returns Node.js with the project's packages, and no tests.
func BareNode(ctx context.Context, options *project.Options, tree *project.Tree) (*Stack, error) {
	found, err := toolchain.Node(ctx, options, tree, ".")
	if err != nil {
		return nil, err
	}
	stack := newStack(found)
	stack.Name, stack.Language = string(mutators.JavaScript), mutators.JavaScript
	stack.Runner = func(passed []string) runner.Runner { return &command.Runner{Env: stack.environment(passed)} }
	stack.Overlay, err = node.Overlay()
	return stack, err
}
