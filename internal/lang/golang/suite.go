package golang

import (
	_ "embed"
	"path"
	"slices"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/gotest"
	"mutbox/internal/project"
)

//go:embed prepare.sh
var prepareScript string

// keptBuilds is the part of a box's cache through which one run hands its build cache to the next.
const keptBuilds = "go-builds"

// SuiteOf takes a whole workspace for one suite, since one module's tests may catch another's mutants.
func (d *detector) SuiteOf(file string) (string, error) {
	module := d.Tree.Nearest(path.Dir(file), "go.mod")
	if top := d.Tree.Nearest(path.Dir(file), "go.work"); top != "" && d.Options.Cwd == "" {
		used, _ := usedModules(d.Tree, top) // the scan has given a notice
		if slices.ContainsFunc(used, func(dir string) bool { return path.Join(top, dir) == module }) {
			return top, nil
		}
	}
	return d.Narrowed(module), nil
}

// Suite describes the tests that start in a folder.
func (d *detector) Suite(dir string, _ []project.Target) (*lang.Suite, error) {
	inModule := d.Tree.Nearest(dir, "go.mod", "go.work") != ""
	if len(d.Options.Command) == 0 && !inModule {
		return nil, lang.NoTests("it has no go.mod")
	}
	found, err := d.findToolchain(dir)
	if err != nil {
		return nil, err
	}
	call, known := gotest.Recognise(d.Options.Command)
	if !known {
		call = gotest.Command{Packages: d.allPackages(dir)}
	}
	suite := d.NewSuite(found, dir, d.CommandOr(append([]string{"go", "test"}, call.Packages...)...))
	suite.VersionCommand, suite.Runners = []string{"go", "version"}, []lang.NewRunner{gotest.New}
	plain := suite.Plain
	plain.Uninstalled, plain.Install = gotest.Uninstalled, "go mod download"
	if plain.Build == nil && inModule {
		plain.Build, plain.BuildOnlyChecks = call.Build(), true
	}
	plain.Prepare = append([]string{"sh", "-c", prepareScript, "sh"}, plain.Build...)
	// Only a traced baseline saves it.
	if call, known := gotest.Recognise(suite.Command); known && call.CanSwitch() && plain.BuildOnlyChecks && !d.mayIncludeFiles() {
		suite.BuildCache = keptBuilds
	}
	return suite, nil
}

// mayIncludeFiles reports whether there may be C or assembly. Go's build cache misses an edit to a file that they include from another folder.
func (d *detector) mayIncludeFiles() bool {
	return d.HasNeighbours() || slices.ContainsFunc(d.Tree.Files, func(name string) bool {
		return path.Ext(name) == ".s" || path.Ext(name) == ".go" && slices.Contains(importsOf(d.Tree, name), "C")
	})
}

// allPackages returns the patterns for every package of the workspace or module in dir.
func (d *detector) allPackages(dir string) (patterns []string) {
	used, _ := usedModules(d.Tree, dir) // with no go.work, the folder is one module
	if len(used) == 0 {
		return []string{"./..."}
	}
	for _, module := range used {
		patterns = append(patterns, "./"+module+"/...")
	}
	return patterns
}
