package project

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mutbox/internal/changes"
	"mutbox/internal/paths"
)

// A gitView is how git sees the folder that the walk has reached.
type gitView struct {
	*changes.Checkout
	// dir is the folder of the project that the Checkout describes: the root, or a repository inside it.
	dir   string
	rules ignoreRules
	// ignored is true in an ignored folder, and onlyTracked in one that is too large to come along whole.
	ignored, onlyTracked bool
}

// viewOf starts at the project's root, or at a repository inside it.
func (w walker) viewOf(dir string) (view gitView, err error) {
	view.dir = dir
	if view.Checkout, err = changes.CheckoutOf(w.hostPath(dir)); err != nil {
		return view, err
	}
	// A repository further up that tracks nothing here, such as one of dotfiles, has no say.
	if view.Checkout == nil || view.Inside != "." && len(view.Tracked) == 0 {
		view.Checkout = &changes.Checkout{Top: w.hostPath(dir), Inside: "."}
	}
	for _, file := range view.ExcludeFiles {
		if view.rules, err = w.withPatterns(view.rules, file, ""); err != nil {
			return view, err
		}
	}
	for above, names := ".", strings.Split(view.Inside, "/"); above != view.Inside && !view.ignored; names = names[1:] {
		if view.rules, err = w.withGitignore(view.rules, view.Top, above); err != nil {
			return view, err
		}
		above = path.Join(above, names[0])
		view.ignored = view.rules.ignore(above, true)
	}
	return view, nil
}

// key turns a path of the project into one of the Checkout.
func (v gitView) key(name string) string {
	if name == v.dir {
		return "."
	}
	return strings.TrimPrefix(name, v.dir+"/")
}

func (v gitView) fromTop(name string) string { return path.Join(v.Inside, v.key(name)) }

// matches reports whether a pattern takes in the path. Git ignores it unless it is tracked.
func (v gitView) matches(name string, isFolder bool) bool {
	return v.ignored || v.rules.ignore(v.fromTop(name), isFolder)
}

// tracks reports whether git tracks the path, or any path below it.
func (v gitView) tracks(name string) bool { return v.Tracked[v.key(name)] || v.Folders[v.key(name)] }

// isRepository reports whether git stops at a folder, since it is a submodule, a clone or a linked working tree.
func (w walker) isRepository(dir string, view gitView) bool {
	return view.Submodules[view.key(dir)] || !view.Folders[view.key(dir)] && changes.IsTop(w.hostPath(dir))
}

// repositoryOf returns the innermost other repository that holds a file, or "".
func (t *Tree) repositoryOf(name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if t.repositories[dir] {
			return dir
		}
	}
	return ""
}

func (t *Tree) isOwn(name string) bool { return t.repositoryOf(name) == "" }

// withoutOtherRepositories drops the files of each repository inside the project. Without --diff one stays
// if the user named it, or if the project is only a folder of repositories.
func (t *Tree) withoutOtherRepositories(files []string, options *Options, mutate globs) (kept, notices []string) {
	hasOwnCode, told := slices.ContainsFunc(t.Code, t.isOwn), map[string]bool{}
	for _, name := range files {
		repository := t.repositoryOf(name)
		isIn := func(given string) bool { return paths.Within(given, repository) }
		isNamed := repository != "" && (slices.ContainsFunc(options.Paths, isIn) || isIn(options.Cwd) || mutate.spells(repository))
		switch hasDiff := options.Choice.Diff != ""; {
		case repository == "", !hasDiff && (isNamed || !hasOwnCode):
			kept = append(kept, name)
		case told[repository]:
		case !hasDiff:
			notices = append(notices, fmt.Sprintf("%s/ is another git repository, so it is not mutated; name it as a path if it should be", repository))
		case isNamed:
			notices = append(notices, fmt.Sprintf("%s/ is another git repository, so it is no part of the change; -C takes it as the project", repository))
		}
		told[repository] = true
	}
	return kept, notices
}
