package project

import (
	"path"
	"slices"
	"strings"

	"mutbox/internal/paths"
	"mutbox/mutators"
)

// A Package is the project's own folder, or one below it with a manifest. Its paths are relative to the project.
type Package struct {
	Dir string
	// Name is the name under which it is installed, or "".
	Name string
	// Roots are the folders from which its code is imported.
	Roots []string

	// Modules are globs for the code that the manifest declares.
	Modules []string
	// Complete says that the package has no code but modules, even if that leaves none.
	Complete bool
	// TestPaths are globs for where the test runner looks.
	TestPaths []string
	// OtherDirs are the folders that the manifest shows to be no code, such as what its build writes.
	OtherDirs []string
	// Exposed are the paths that the manifest offers to its users, which may be those of built files.
	Exposed []string
}

// A layout is the guess at one language's production code.
type layout struct {
	*Rules
	testsDirs []string
	// files are all of the language, and code those of them that are production code.
	files, code []string
	// stray is what would be code if a manifest stood above it.
	stray    []string
	packages []Package
	// children lists the names of each folder's files, in lower case.
	children map[string][]string
	// declared are the folders that a manifest calls code, whatever their names suggest.
	declared    map[string]bool
	packageDirs map[string]bool
	// otherPaths caches isOtherDir, which is asked for every file of a folder. It also has the doubtful files that are no code.
	otherPaths map[string]bool
}

func newLayout(tree *Tree, r *Rules, options *Options) *layout {
	l := &layout{
		Rules: r, children: map[string][]string{}, otherPaths: map[string]bool{},
		declared: map[string]bool{}, packageDirs: map[string]bool{},
	}
	for _, dir := range options.TestsDirs {
		l.testsDirs = append(l.testsDirs, path.Clean(dir))
	}
	dirs := []string{"."}
	for _, name := range tree.SourceFiles {
		dir, base := path.Dir(name), strings.ToLower(path.Base(name))
		l.children[dir] = append(l.children[dir], base)
		if language, known := mutators.LanguageOf(name); known && slices.Contains(r.Languages, language) {
			l.files = append(l.files, name)
		}
		if r.Manifests.Match(base) {
			dirs = append(dirs, dir)
		}
	}
	if len(l.files) == 0 && r.NeedsManifest {
		return l
	}
	if r.Built != nil {
		l.files = r.Built(tree, options, l.files)
	}
	slices.SortFunc(dirs[1:], strings.Compare)
	for _, dir := range slices.Compact(dirs) {
		if dir == "." || !l.packageDirs[dir] && !l.isModule(dir) && !l.isOtherBelow(dir, ".") {
			declared := r.Declare(tree, dir)
			if max(len(Filter(declared.Modules, IsGlob)), len(Filter(declared.TestPaths, IsGlob))) > maxDeclaredGlobs {
				tree.Notice("a manifest in %s/ lists over %d globs, and the rest are not used to find the code", dir, maxDeclaredGlobs)
			}
			l.addPackage(declared)
		}
	}
	l.guess(tree)
	return l
}

func (l *layout) addPackage(p Package) {
	if p.Name != "" {
		l.declared[path.Join(p.Dir, moduleName(p.Name))] = true
	}
	for _, module := range p.Modules {
		// A manifest may well ship its tests and examples, so only a doubtful name is cleared.
		if base := path.Base(module); !l.TopFolders.Match(base) && !l.LikelyTestFolders.Match(base) {
			l.declared[module] = true
		}
	}
	for _, dir := range p.OtherDirs {
		l.otherPaths[dir] = true
	}
	l.packageDirs[p.Dir] = true
	l.packages = append(l.packages, p)
}

func moduleName(name string) string {
	return strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(name))
}

func (l *layout) guess(tree *Tree) {
	owned := map[string][]string{}
	for _, name := range l.files {
		if !l.isOther(name, ".") {
			dir := path.Dir(name)
			for !l.packageDirs[dir] {
				dir = path.Dir(dir)
			}
			owned[dir] = append(owned[dir], name)
		}
	}
	for i := range l.packages {
		p := &l.packages[i]
		code := l.withoutDoubtful(tree, p, l.withoutTestPaths(p, l.narrow(p, owned[p.Dir])))
		p.Roots = l.rootsOf(p, code)
		if l.NeedsManifest && !slices.ContainsFunc(l.children[p.Dir], l.Manifests.Match) {
			l.stray = code
		} else {
			l.code = append(l.code, code...)
		}
	}
	slices.Sort(l.code)
}

// narrow takes the first of these that finds code: what the manifest declares, the source folder, all but tools, all.
func (l *layout) narrow(p *Package, files []string) []string {
	if declared := Filter(files, newPathSet(p.Modules).holds); len(declared) > 0 || p.Complete {
		return declared
	}
	top := func(name string) string {
		first, _, _ := strings.Cut(strings.TrimPrefix(name, p.Dir+"/"), "/")
		return path.Join(p.Dir, first)
	}
	roots := p.Roots
	if len(roots) == 0 {
		roots = []string{path.Join(p.Dir, l.SourceFolder)}
	}
	if !slices.Contains(roots, p.Dir) && slices.ContainsFunc(files, func(name string) bool { return paths.WithinAny(name, roots) }) {
		return Filter(files, func(name string) bool {
			return paths.WithinAny(name, roots) || len(p.Roots) == 0 && l.isModule(top(name))
		})
	}
	code := Filter(files, func(name string) bool {
		return !l.ToolFolders.Match(path.Base(top(name))) || l.isModule(top(name))
	})
	if len(code) > 0 {
		return code
	}
	return files
}

// withoutTestPaths drops the folders in which the runner looks for tests, unless they hold the code itself.
func (l *layout) withoutTestPaths(p *Package, code []string) []string {
	testPaths, testDirs := newPathSet(p.TestPaths), newPathSet(nil)
	seen := map[string]bool{".": true}
	for _, name := range code {
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			testDirs.paths[dir] = testPaths.has(dir) && !l.holdsCode(p, dir)
		}
	}
	if rest := Filter(code, func(name string) bool { return !testDirs.holds(name) }); len(rest) > 0 {
		return rest
	}
	return code
}

// holdsCode knows a test path with code in it by its name, by having no test file (doctests),
// by a tests folder of its own, or by a test that lies beside its module.
func (l *layout) holdsCode(p *Package, dir string) bool {
	if dir == p.Dir || l.declared[dir] || slices.Contains(p.Roots, dir) || path.Base(path.Dir(dir)) == l.SourceFolder {
		return true
	}
	hasTests := false
	for _, name := range paths.Below(l.files, dir) {
		base := strings.ToLower(path.Base(name))
		if !l.TestFiles.Match(base) {
			continue
		}
		hasTests = true
		subject := strings.NewReplacer("test_", "", "_test", "").Replace(base)
		if l.isOtherBelow(path.Dir(name), dir) || subject != base && slices.Contains(l.children[path.Dir(name)], subject) {
			return true
		}
	}
	return !hasTests
}

// rootsOf returns the folders from which this code is imported.
func (l *layout) rootsOf(p *Package, code []string) []string {
	candidates := slices.Clone(p.Roots)
	if source := path.Join(p.Dir, l.SourceFolder); !l.isModule(source) {
		candidates = append(candidates, source)
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return len(b) - len(a) })
	candidates = append(candidates, p.Dir)
	var roots []string
	for _, name := range code {
		root := candidates[slices.IndexFunc(candidates, func(dir string) bool { return paths.Within(name, dir) })]
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

func (l *layout) isModule(dir string) bool { return slices.Contains(l.children[dir], l.ModuleMarker) }

func (l *layout) isTestFile(name string) bool {
	return l.TestFiles.Match(strings.ToLower(path.Base(name)))
}

// isOther reports whether the part of a file's path below base shows that it is no production code.
func (l *layout) isOther(name, base string) bool {
	dir, file := path.Dir(name), strings.ToLower(path.Base(name))
	return l.TestFiles.Match(file) || l.OtherFiles.Match(file) || l.packageDirs[dir] && l.TopFiles.Match(file) ||
		l.LooseFiles.Match(file) && (l.packageDirs[dir] || !l.isModule(dir)) ||
		l.otherPaths[name] || l.isOtherBelow(dir, base)
}

func (l *layout) isOtherBelow(dir, base string) bool {
	for ; dir != base && dir != "."; dir = path.Dir(dir) {
		other, known := l.otherPaths[dir]
		if !known {
			other = l.isOtherDir(dir)
			l.otherPaths[dir] = other
		}
		if other {
			return true
		}
	}
	return false
}

func (l *layout) isOtherDir(dir string) bool {
	name, atTop := strings.ToLower(path.Base(dir)), l.packageDirs[path.Dir(dir)]
	switch {
	case slices.Contains(l.testsDirs, dir), l.TestFolders.Match(name), l.OtherFolders.Match(name),
		l.IsOtherFolder != nil && l.IsOtherFolder(name, l.children[dir]):
		return true
	case l.declared[dir]:
		return false
	case l.LikelyTestFolders.Match(name):
		return atTop || slices.ContainsFunc(l.children[dir], l.TestFiles.Match)
	}
	return atTop && l.TopFolders.Match(name)
}

// Filter returns a new list of the names that keep accepts.
func Filter(list []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(list), func(name string) bool { return !keep(name) })
}
