// Package project finds what a project holds: the files of its snapshot, its production code and their mutants.
// It only reads files, and trusts none of them.
//
// Scan lists the files (walk.go) and applies each language's Rules to them (layout.go). Tree.Mutants then chooses the
// files in scope (scope.go), mutates them, and narrows the mutants to a diff, a sample or a shard.
package project

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/mutators"
	"mutbox/reports"
)

// A Tree is a scanned project. Its paths are sorted, slash-separated and relative to Root.
type Tree struct {
	Root string
	// Files are what the snapshot holds: regular files, symlinks and empty folders.
	Files []string
	// Ignored are those of Files that git ignores and does not track.
	Ignored []string
	// Code is the production code, whatever the scope flags say.
	Code []string
	// Environments are the virtual and conda environments that were left out.
	Environments []string
	// Dependencies are the folders of installed packages and gems that were left out.
	Dependencies []string
	// Packages describes each installable part of the project, by language.
	Packages map[mutators.Language][]Package
	Notices  []string
	// Around is what comes along from outside the project. It is nil if nothing may.
	Around Surroundings
	// Unjudged is the code in scope that Mutants had to skip. Generated files are not in scope.
	Unjudged []reports.Unjudged
	// Sample describes the sample that Mutants drew, if any.
	Sample *reports.Sample
	// Sources is a digest that is equal for all shards of one run. Mutants sets it for a shard.
	Sources string

	// SourceFiles are the regular files that git does not ignore.
	SourceFiles []string
	// unreadable says why a file is among SourceFiles but not among Files.
	unreadable map[string]error
	// repositories are the folders of submodules, clones and linked working trees.
	repositories map[string]bool
	layouts      []*layout
	planted      map[string][]byte
}

// Surroundings are the files outside a project that its sandbox gets. Their paths are absolute.
type Surroundings interface {
	// Offer adds a folder if the project may have it, and reports whether it does.
	Offer(folder string) bool
	Files() []string
}

// List finds the files that a snapshot of a folder would hold, and no code.
func List(root string, languages []*Rules) (*Tree, error) {
	tree := &Tree{Root: root}
	return tree, walk(tree, nil, languages...)
}

// Scan walks the project. It finds the code of each language by its rules, follows no symlink and runs no program.
func Scan(options *Options, languages []*Rules) (*Tree, error) {
	files, err := parseGlobs("--files", options.Files)
	if err != nil {
		return nil, err
	}
	tree := &Tree{Root: options.Root, Packages: map[mutators.Language][]Package{}}
	if err := walk(tree, files, languages...); err != nil {
		return nil, err
	}
	tree.plant(options.Planted)
	if len(tree.Files) == 0 && len(files) > 0 {
		return nil, fault.Refuse("--files matches nothing in %s", options.Root).
			WithHint("write globs from the project's folder, like 'src/**'")
	}
	for _, rules := range languages {
		found := newLayout(tree, rules, options)
		tree.layouts = append(tree.layouts, found)
		tree.Code = append(tree.Code, found.code...)
		tree.Packages[rules.Languages[0]] = found.packages
	}
	// Files with no manifest above them count only in a project that has no other code of its own.
	var strays []string
	if !slices.ContainsFunc(tree.Code, tree.isOwn) {
		for _, found := range tree.layouts {
			stray := Filter(found.stray, func(name string) bool { return len(tree.Code) == 0 || tree.isOwn(name) })
			found.code, strays = slices.Concat(found.code, stray), append(strays, stray...)
		}
	}
	tree.Code = append(tree.Code, strays...)
	slices.Sort(tree.Code)
	tree.Notices = capNotices(tree.Notices)
	return tree, nil
}

// LeaveUnjudged notes the files that would have had a mutant to judge, so that no gate passes over them.
func (t *Tree) LeaveUnjudged(targets []Target, reason string) {
	for _, target := range targets {
		if slices.ContainsFunc(target.Mutants, func(m mutators.Mutant) bool { return m.Ignored == "" }) {
			t.Unjudged = append(t.Unjudged, reports.Unjudged{File: target.Source.Path, Reason: reason})
		}
	}
}

// Has reports whether the snapshot holds this file.
func (t *Tree) Has(name string) bool {
	_, found := slices.BinarySearch(t.Files, name)
	return found
}

func (t *Tree) isIgnored(name string) bool {
	_, found := slices.BinarySearch(t.Ignored, name)
	return found
}

// Text returns a file of the project, or "" if it cannot be read. The project's own tools will say what is wrong with it.
func (t *Tree) Text(name ...string) string {
	file := path.Join(name...)
	text, err := ReadText(t.Root, file)
	// A manifest is read as it is now, so that the environment stays the same.
	if raw, planted := t.planted[file]; planted && (err != nil || t.layoutOf(file) != nil) {
		return strings.TrimPrefix(string(raw), "\ufeff")
	}
	return text
}

// NearestFile returns the path of the first of these files in dir, or in the nearest folder above it that has one, or "".
func (t *Tree) NearestFile(dir string, names ...string) string {
	for folder := range paths.Upwards(dir) {
		for _, name := range names {
			if file := path.Join(folder, name); t.Has(file) {
				return file
			}
		}
	}
	return ""
}

// Nearest returns the folder of NearestFile, or "".
func (t *Tree) Nearest(dir string, names ...string) string {
	if file := t.NearestFile(dir, names...); file != "" {
		return path.Dir(file)
	}
	return ""
}

// InOrder returns the snapshot's files by the first of the globs that matches each.
func (t *Tree) InOrder(patterns []string) (ordered []string) {
	all, _ := parseGlobs("--files", patterns) // Scan has checked them
	placed := map[string]bool{}
	for _, g := range all {
		for _, name := range t.Files {
			if !g.negated && !placed[name] && g.matches(name) {
				ordered, placed[name] = append(ordered, name), true
			}
		}
	}
	return ordered
}

// Notice adds something to tell the user about the scan.
func (t *Tree) Notice(format string, args ...any) {
	t.Notices = append(t.Notices, fmt.Sprintf(format, args...))
}

// NoticeUnusable tells the user that a manifest cannot be read.
func (t *Tree) NoticeUnusable(name string, err error) {
	t.Notice("%s is not used to find the code: %v", name, fault.Cause(err))
}

// MaxNotices bounds the notices of one step; the rest are counted.
const MaxNotices = 100

func capNotices(notices []string) []string {
	if len(notices) <= MaxNotices {
		return notices
	}
	return append(notices[:MaxNotices], fmt.Sprintf("and %d more files are left out or skipped", len(notices)-MaxNotices))
}

// maxNamedFiles bounds the files that one notice names.
const maxNamedFiles = 3

// SomeOf names the first few files, for a notice.
func SomeOf(files []string) string {
	if len(files) <= maxNamedFiles {
		return strings.Join(files, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(files[:maxNamedFiles], ", "), len(files)-maxNamedFiles)
}
