package node

import (
	"path"
	"regexp"
	"slices"

	"mutbox/internal/lang/node/npm"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// A typeChecking knows the folders whose TypeScript runs without a check of its types. A wrong guess costs only some
// mutants that do not compile, or some too few.
type typeChecking struct {
	// unchecked has an entry for each folder that holds TypeScript.
	unchecked map[string]bool
}

// files learns how the tests load the code, and drops the files that are compiled from others.
func (c *typeChecking) files(t *project.Tree, options *project.Options, files []string) []string {
	c.unchecked = map[string]bool{}
	files = withoutCompiledScripts(t, options, files)
	if options.WellTyped || options.TypeChecker != "" || options.Build != "" {
		return files
	}
	d := &detector{packages: npm.NewProject(t)}
	for _, name := range files {
		language, _ := mutators.LanguageOf(name)
		if _, known := c.unchecked[path.Dir(name)]; !known && (language == mutators.TypeScript || mutators.IsComponent(name)) {
			packages, err := d.around(path.Dir(name))
			c.unchecked[path.Dir(name)] = err == nil && skipsTypes(t, packages, options.Command)
		}
	}
	return files
}

func (c *typeChecking) buildOf(name string) mutators.Build {
	return mutators.Build{Unchecked: c.unchecked[path.Dir(name)]}
}

var (
	// checksOnLoad matches the tools that check types as they load a file.
	checksOnLoad = regexp.MustCompile(`^(ts-jest|ts-node|ts-mocha|ts-loader|tsimp|tap|karma-typescript|jest-preset-angular)$`)
	// vitestChecks matches the setting that has vitest run tsc.
	vitestChecks = regexp.MustCompile(`typecheck:\s*\{[^}]*enabled:\s*true`)
)

// skipsTypes takes the packages around a file, nearest first.
func skipsTypes(t *project.Tree, packages []*npm.Package, command []string) bool {
	at := max(0, slices.IndexFunc(packages, (*npm.Package).HasTests))
	if len(packages) == 0 || len(packages) > 1 && packages[0].LoadsBuilt() {
		return false
	}
	if len(command) == 0 {
		command = nil
	}
	plan, err := packages[at].Plan(command)
	if err != nil || len(plan.Build) > 0 || len(plan.Tests) == 0 {
		return false
	}
	if !slices.ContainsFunc(plan.Tests, func(step npm.Step) bool { return !step.Has("vitest") }) {
		configs := paths.StartingWith(t.Files, path.Join(packages[at].Dir, "vite"))
		return !slices.ContainsFunc(plan.Tests, func(step npm.Step) bool { return step.Has("--typecheck", "--typecheck.enabled") }) &&
			!slices.ContainsFunc(configs, func(name string) bool { return vitestChecks.MatchString(t.Text(name)) })
	}
	return slices.ContainsFunc(packages, (*npm.Package).RunsTypeScript) &&
		!slices.ContainsFunc(packages, func(p *npm.Package) bool { return slices.ContainsFunc(p.Needs(), checksOnLoad.MatchString) })
}
