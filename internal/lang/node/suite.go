package node

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/lang/node/jstest"
	"mutbox/internal/lang/node/npm"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// around returns the packages from dir upwards.
func (d *detector) around(dir string) (packages []*npm.Package, err error) {
	for folder := range paths.Upwards(dir) {
		p, err := d.packages.Package(folder)
		if err != nil {
			return nil, err
		}
		if p != nil {
			packages = append(packages, p)
		}
	}
	return packages, nil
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

// SuiteOf takes a whole workspace for one suite, since one member's tests may catch another's mutants.
func (d *detector) SuiteOf(file string) (string, error) {
	packages, err := d.around(path.Dir(file))
	if err != nil || len(packages) == 0 {
		return ".", err
	}
	top, members, err := workspaceOf(packages)
	if err != nil {
		return "", err
	}
	if top != nil && paths.Within(top.Dir, cmp.Or(d.Options.Cwd, ".")) && (top.HasTests() || slices.ContainsFunc(members, (*npm.Package).HasTests)) {
		return top.Dir, nil
	}
	if at := slices.IndexFunc(packages, (*npm.Package).HasTests); at >= 0 {
		return packages[at].Dir, nil
	}
	return packages[0].Dir, nil
}

var importsNodeTest = regexp.MustCompile(`["']node:test["']`)

func (d *detector) testPlan(p *npm.Package) (*npm.Plan, error) {
	given := d.CommandOr()
	plan, err := p.Plan(given)
	if err != nil || len(plan.Tests) > 0 {
		return plan, err
	}
	if given == nil && slices.ContainsFunc(d.Tree.Files, func(name string) bool {
		return paths.Within(name, p.Dir) && strings.Contains(name, "test") && strings.HasSuffix(name, "js") && importsNodeTest.MatchString(d.Tree.Text(name))
	}) {
		return p.Plan([]string{"node", "--test"})
	}
	if given == nil && len(d.Options.Files) > 0 {
		return p.Plan([]string{"karma"})
	}
	if len(plan.Build)+len(plan.Checks) > 0 {
		return nil, lang.NoTests(fmt.Sprintf("the test command runs only %q and the like", slices.Concat(plan.Build, plan.Checks)[0]))
	}
	return nil, lang.NoTests(path.Join(p.Dir, "package.json") + " names no test script")
}

func (d *detector) installCommand(dir string) string {
	switch {
	case d.Tree.Nearest(dir, "pnpm-lock.yaml", "pnpm-workspace.yaml") != "":
		return "pnpm install"
	case d.Tree.Nearest(dir, "yarn.lock") != "":
		return "yarn install"
	}
	return "npm install"
}

// Suite describes the tests that start in a folder.
func (d *detector) Suite(dir string, targets []project.Target) (*lang.Suite, error) {
	packages, err := d.around(dir)
	if err != nil {
		return nil, err
	}
	if len(packages) == 0 || packages[0].Dir != dir {
		packages = slices.Insert(packages, 0, d.packages.Bare(dir))
	}
	plan, err := d.testPlan(packages[0])
	if err != nil {
		return nil, err
	}
	if d.Tree.Nearest(dir, ".pnp.cjs") != "" && len(d.Options.Command) == 0 && d.Options.Env != "build" {
		return nil, fault.Refuse("the project uses Yarn's Plug'n'Play, whose packages the sandbox cannot reach").
			WithHint("install them with YARN_NODE_LINKER=node-modules, or pass --env build")
	}
	found, err := d.findToolchain(dir)
	if err != nil {
		return nil, err
	}
	// Each step changes to its own package's folder.
	suite := d.NewSuite(found, "", d.Options.Command)
	suite.VersionCommand, suite.Runners = []string{"node", "--version"}, []lang.NewRunner{jstest.New(plan)}
	suite.Overlay, suite.Plain.Uninstalled, suite.Plain.Install = jstest.Overlay(), jstest.Uninstalled, d.installCommand(dir)
	if d.Options.Borrows() {
		maps.Copy(suite.Overlay, addPrograms(&suite.Toolchain, d.Options, plan.Programs()))
	}
	if slices.ContainsFunc(plan.Tests, jstest.UsesBrowser) {
		if err := addBrowser(&suite.Toolchain, d.Options); err != nil {
			return nil, err
		}
		suite.Overlay[jstest.BrowserFiles] = d.browserScripts(dir)
		if packages[0].KarmaConfig() == "" && !packages[0].HasTests() {
			suite.Plain.Install = "npm install karma karma-jasmine"
		}
	}
	for _, check := range plan.Checks {
		suite.Notices = append(suite.Notices, fmt.Sprintf("the test script's %.80q is left out, since it is no test", check))
	}
	notices, err := d.addBuilds(plan, packages, targets)
	suite.Notices, suite.Plain.Build, suite.Plain.Test = append(suite.Notices, notices...), npm.Shell(plan.Build, false), jstest.Test(plan.Tests)
	return suite, err
}
