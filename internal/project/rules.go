package project

import (
	"path"
	"regexp"
	"slices"

	"mutbox/internal/changes"
	"mutbox/mutators"
)

// Names are globs for the name of one file or folder, in lower case.
type Names []string

// Match reports whether any of the globs fits.
func (n Names) Match(name string) bool {
	return slices.ContainsFunc(n, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// Installed names what a language's tools put into a project. None of it goes into the snapshot.
type Installed struct {
	// Caches are the names of folders, and Dependencies the ends of the paths of folders that hold packages.
	Caches, Dependencies []string
	// A folder that holds one of EnvironmentMarks is a virtual environment. If that is the project's own folder, only
	// the folders that match EnvironmentParts are left out.
	EnvironmentMarks []string
	EnvironmentParts Names
}

// Rules hold all that tells one language's production code from the rest.
type Rules struct {
	// Languages are those of the files that the rules are for. The first names them all, as JavaScript does TypeScript.
	Languages []mutators.Language
	// Manifests mark the folder of a package, which Declare then describes.
	Manifests Names
	Declare   func(t *Tree, dir string) Package
	// SettingsFiles matches the paths of the manifests and test settings that verdicts depend on, beyond TOML and INI files.
	SettingsFiles *regexp.Regexp
	Installed     Installed
	// SourceFolder holds the code of a package that declares nothing, if it holds any.
	SourceFolder string
	// ModuleMarker is the file that makes a folder a part of the code's own namespace.
	ModuleMarker string

	Tests                  changes.TestSyntax
	TestFiles, TestFolders Names
	// LikelyTestFolders hold tests if they stand beside the manifest or have a test file in them.
	LikelyTestFolders Names
	// OtherFiles and OtherFolders are never code; LooseFiles are none outside a module.
	OtherFiles, OtherFolders, LooseFiles Names
	// TopFiles and TopFolders are no code when they stand beside the manifest.
	TopFiles, TopFolders Names
	// ToolFolders beside the manifest are code only if they are modules, or all there is.
	ToolFolders Names
	// DoubtfulFiles and DoubtfulFolders are code only on other evidence than their names.
	// Import must be set with them. It matches the part of an import that names what it loads.
	DoubtfulFiles, DoubtfulFolders Names
	Import                         *regexp.Regexp
	// IsOtherFolder knows a folder by its files.
	IsOtherFolder func(name string, files []string) bool
	// NeedsManifest says that files outside any package are no code, unless the project has nothing else.
	NeedsManifest bool
	// Built drops the files that this platform's build leaves out. Those are not mutated even if they are named.
	Built func(t *Tree, options *Options, files []string) []string
	// BuildOf, if set, tells the mutators how a file is built and measured. Built runs first, and may learn that.
	BuildOf func(name string) mutators.Build
}
