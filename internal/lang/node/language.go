// Package node finds the code, toolchain and tests of a JavaScript or TypeScript project. The folder npm reads
// what a package's scripts do, and jstest runs the test frameworks.
package node

import (
	"regexp"

	"mutbox/internal/lang"
	"mutbox/internal/lang/node/jstest"
	"mutbox/internal/lang/node/npm"
	"mutbox/mutators"

	_ "embed"
)

var (
	//go:embed untested-javascript.txt
	untestedJavaScript string
	//go:embed untested-typescript.txt
	untestedTypeScript string
	//go:embed install.sh
	installScript string
	//go:embed setup.sh
	setupScript string
)

// Language is JavaScript and TypeScript.
type Language struct{}

// Info returns the facts that need no project.
func (Language) Info() lang.Info { return info }

var info = lang.Info{
	Dialects: []lang.Dialect{
		{Name: mutators.JavaScript, Alias: "js", Untested: untestedJavaScript},
		{Name: mutators.TypeScript, Alias: "ts", Untested: untestedTypeScript},
	},
	Programs: regexp.MustCompile(`^(node|npm|npx|pnpm|yarn|jest|vitest|mocha|jasmine|karma)$`),
	Marks:    []string{"package.json"},
	Workspaces: []lang.Workspace{
		{Member: "package.json", Top: "pnpm-workspace.yaml", Says: regexp.MustCompile(`packages`)},
		{Member: "package.json", Top: "package.json", Says: regexp.MustCompile(`"workspaces"\s*:`)},
	},
	Neighbours: neighbours, SearchPaths: []string{"NODE_PATH"},
	InstallScript: installScript, SetupScript: setupScript,
	ConfigReader: configReader, PackageBins: []string{packageBins},
	Watch: jstest.Watch, WatchLoad: jstest.WatchLoad,
	TypeCheckers: []lang.TypeChecker{{
		Name: "tsc", Script: `tsc --noEmit --pretty false --incremental --tsBuildInfoFile "$0/tsc"`,
		Lints: jstest.LintError,
	}},
}

type detector struct {
	*lang.Project
	packages *npm.Project
}

// Detector starts to look for a project's suites.
func (Language) Detector(p *lang.Project) lang.Detector {
	packages := npm.NewProject(p.Tree)
	packages.Uninstalled = !p.Options.Borrows()
	return &detector{p, packages}
}
