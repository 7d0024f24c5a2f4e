package project

import (
	"path"
	"slices"

	"mutbox/mutators"
)

// names are globs for the name of one file or folder, in lower case.
type names []string

func (n names) match(name string) bool {
	return slices.ContainsFunc(n, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// rules hold all that tells one language's production code from the rest.
type rules struct {
	// language names the toolchain, which also runs the files of its dialect.
	language, dialect mutators.Language
	// manifests mark the folder of a package, which declare then describes.
	manifests names
	declare   func(t *Tree, dir string) Package
	// sourceFolder holds the code of a package that declares nothing, if it holds any.
	sourceFolder string
	// moduleMarker is the file that makes a folder a part of the code's own namespace.
	moduleMarker string

	testFiles, testFolders names
	// likelyTestFolders hold tests if they stand beside the manifest or have a test file in them.
	likelyTestFolders names
	// otherFiles and otherFolders are never code; looseFiles are none outside a module.
	otherFiles, otherFolders, looseFiles names
	// topFiles and topFolders are no code when they stand beside the manifest.
	topFiles, topFolders names
	// toolFolders beside the manifest are code only if they are modules, or all there is.
	toolFolders names
	// isOtherFolder knows a folder by its files.
	isOtherFolder func(name string, files []string) bool
	// needsManifest says that files outside any package are no code, unless the project has nothing else.
	needsManifest bool
	// built drops the files that this platform's build leaves out. Those are not mutated even if they are named.
	built func(t *Tree, options *Options, files []string) []string
}

var languages = []*rules{
	&pythonRules,
	&javascriptRules,
	&goRules,
	&rubyRules,
	&rustRules,
}
