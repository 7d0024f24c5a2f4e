package node

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang/node/npm"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// loadedBuilt returns the packages that the tests load in built form and do not build: the members of a workspace that
// others import, a package in TypeScript whose tests cannot read that, or one whose tests import none of its sources.
func (d *detector) loadedBuilt(packages []*npm.Package, plan *npm.Plan, targets []project.Target) ([]*npm.Package, error) {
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
		if builds(packages[0]) || !needsBuild(packages[0]) && !d.testsImportOnlyBuilt(packages[0]) {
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
		isLoaded := slices.Contains(needed, name) && member.LoadsBuilt() || needsBuild(member) && !top.RunsTypeScript() || d.testsImportOnlyBuilt(member)
		return builds(top) || builds(member) || !isLoaded
	}), err
}

// addBuilds puts first what must be built before the tests can see a mutant.
func (d *detector) addBuilds(plan *npm.Plan, packages []*npm.Package, targets []project.Target) (notices []string, err error) {
	if d.Options.Build != "" {
		plan.Build = slices.Insert(plan.Build, 0, npm.Step{Package: packages[0], Code: d.Options.Build})
		return nil, nil
	}
	built, err := d.loadedBuilt(packages, plan, targets)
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

var (
	importedPath = regexp.MustCompile(`\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)`)
	// sourceAlias matches the usual short names for a package's own sources.
	sourceAlias = regexp.MustCompile(`^([@~]/|[#$]|src(/|$))`)
	// aliasSettings are the files in which a package's own name may be pointed at its sources.
	aliasSettings = project.Names{"tsconfig*.json", "jsconfig.json", "jest.config.*", "vite.config.*", "vitest.*", "babel.config.*", ".babelrc*"}
)

// testsImportOnlyBuilt reports whether a package's tests import what its build writes, and none of its sources.
// Their owner builds by hand before testing, and without that step no test would see a mutant.
func (d *detector) testsImportOnlyBuilt(p *npm.Package) bool {
	sources, built := p.Entries()
	if len(built) == 0 {
		return false
	}
	name, _ := p.Name.(string)
	loadsBuilt := false
	for _, test := range d.Tree.TestSources(mutators.JavaScript, p.Dir) {
		for _, match := range importedPath.FindAllStringSubmatch(d.Tree.Text(test), -1) {
			isRelative, target := strings.HasPrefix(match[1], "."), path.Join(path.Dir(test), match[1])
			switch {
			case isRelative && target == p.Dir, name != "" && paths.Within(match[1], name):
				if len(sources) > 0 || !isRelative && !loadsBuilt && d.mayAlias(p.Dir, name) {
					return false
				}
				loadsBuilt = true
			case isRelative && d.isSource(target), sourceAlias.MatchString(match[1]):
				return false
			case isRelative && slices.ContainsFunc(built, func(entry string) bool { return isBuiltWith(target, entry, p.Dir) }):
				loadsBuilt = true
			}
		}
	}
	return loadsBuilt
}

// isSource reports whether an import leads to production code. It may lack the extension, or have that of the compiled file.
func (d *detector) isSource(target string) bool {
	return len(paths.StartingWith(d.Tree.Code, withoutExtension(target)+"."))+len(paths.Below(d.Tree.Code, target)) > 0
}

// isBuiltWith reports whether an import leads to a built entry of the package in dir, or into that entry's top folder.
func isBuiltWith(target, entry, dir string) bool {
	top, _, _ := strings.Cut(path.Clean(entry), "/")
	return paths.Within(withoutExtension(target), path.Join(dir, withoutExtension(top)))
}

// mayAlias reports whether the settings of the package in dir, or of one above it, may point a name elsewhere.
func (d *detector) mayAlias(dir, name string) bool {
	for folder := range paths.Upwards(dir) {
		if strings.Contains(d.Tree.Text(folder, "package.json"), "moduleNameMapper") {
			return true
		}
	}
	return slices.ContainsFunc(d.Tree.SourceFiles, func(file string) bool {
		if !paths.Within(dir, path.Dir(file)) || !aliasSettings.Match(path.Base(file)) {
			return false
		}
		text := d.Tree.Text(file)
		return strings.Contains(text, name) || strings.Contains(text, "alias") || strings.Contains(text, "moduleNameMapper")
	})
}
