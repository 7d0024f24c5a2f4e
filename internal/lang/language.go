// Package lang says what mutbox needs from a language, and holds the parts that all languages share.
//
// Each folder below it is one language, and the folder all has the one list of them. Only the grammar lies elsewhere, in
// mutators. The languages name their files alike:
//
//   - language.go has the facts that need no project.
//   - layout.go tells production code from tests and the rest.
//   - suite.go finds the test suites, and lists the runners for them.
//   - neighbours.go finds what a project needs from outside its folder.
//   - toolchain.go finds the programs on this machine, and recipe.go says what an image must install instead.
//
// Detect leads from a scanned project to its suites. A Runner runs a suite's tests, and most build on PlainRunner.
package lang

import (
	"regexp"
	"slices"

	"mutbox/internal/around"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// A Language is a toolchain with the code that it runs. JavaScript and TypeScript are two dialects of one.
type Language interface {
	Info() Info
	// Layout returns the rules that tell production code from the rest, for one scan.
	Layout() *project.Rules
	// Detector starts to look for one project's test suites.
	Detector(*Project) Detector
	// Recipe says what a built environment installs for the tests that start in dir.
	Recipe(builder *RecipeBuilder, dir string)
}

// A Detector finds the test suites of one language in one project.
type Detector interface {
	// SuiteOf returns the folder whose suite tests a file.
	SuiteOf(file string) (dir string, err error)
	// Suite describes the tests that start in dir, and lists the runners that may serve them. The error is NoTests if there are none.
	Suite(dir string, targets []project.Target) (*Suite, error)
}

// Info holds the facts about a language that need no project.
type Info struct {
	// Dialects are the kinds of file that it runs. The first gives the language its name.
	Dialects []Dialect
	// Programs matches the commands that start nothing but its tests.
	Programs *regexp.Regexp
	// Marks are the names that stand in a project's top folder.
	Marks []string
	// Workspaces say how a package is found to be part of a larger project. A folder with one of Standalone never is.
	Workspaces []Workspace
	Standalone []string
	// Neighbours finds the packages and settings that a project needs from outside its folder.
	Neighbours around.Rules
	// SearchPaths are the variables that list the folders from which its code is loaded.
	SearchPaths []string
	// InstallScript installs a recipe's packages in an image. SetupScript, if any, fits each box's copy of the project to that image.
	InstallScript, SetupScript string
	// ConfigReader, if set, returns a suite whose Plain.Test prints, as JSON, the settings of a config file that is a program.
	ConfigReader func(p *Project, script string) (*Suite, error)
	// Watch and WatchLoad, if set, let mutbox show say why a mutant survived. A language has both or neither.
	Watch     Watcher
	WatchLoad LoadWatcher
	// PackageBins are the folders of a package that hold the programs of its dependencies, such as a type checker.
	PackageBins []string
	// TypeCheckers are those that --type-checker knows by name.
	TypeCheckers []TypeChecker
}

// A Dialect is one of the languages that mutators reads.
type Dialect struct {
	Name mutators.Language
	// Alias is another word that --lang takes for it.
	Alias string
	// Untested is a function for mutbox prove to add to a file, before EndOfCode if the file has that.
	Untested, EndOfCode string
}

// A Workspace pairs the manifest of a member with the file that stands at the top, and with what that file must say.
type Workspace struct {
	Member, Top string
	Says        *regexp.Regexp
}

// A TypeChecker is a shell script. It gets a folder that outlives each run as $0, and the production code as its arguments.
type TypeChecker struct {
	Name, Script string
	// Lints matches its errors about code that is only unused, unreachable or needless, and so runs all the same.
	Lints *regexp.Regexp
	// MaxStatus, unless 0, is the highest exit status of a run that has checked all files.
	MaxStatus int
}

// Name is that of the first dialect.
func (i Info) Name() mutators.Language { return i.Dialects[0].Name }

// Runs reports whether a kind of file is one of the dialects.
func (i Info) Runs(kind mutators.Language) bool {
	return slices.ContainsFunc(i.Dialects, func(d Dialect) bool { return d.Name == kind })
}

// Scan walks a project, and finds the production code of these languages.
func Scan(options *project.Options, languages ...Language) (*project.Tree, error) {
	return project.Scan(options, Layouts(languages))
}

// Layouts returns each language's rules for one scan.
func Layouts(languages []Language) (layouts []*project.Rules) {
	for _, language := range languages {
		rules := language.Layout()
		for _, dialect := range language.Info().Dialects {
			rules.Languages = append(rules.Languages, dialect.Name)
		}
		layouts = append(layouts, rules)
	}
	return layouts
}
