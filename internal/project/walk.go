package project

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"golang.org/x/sys/unix"

	"mutbox/internal/changes"
	"mutbox/internal/fault"
	"mutbox/internal/paths"
)

const (
	// maxFiles bounds the entries of a snapshot.
	maxFiles = 500_000
	// maxDepth bounds how deeply folders nest.
	maxDepth = 100
	// maxIgnoreRules bounds the .gitignore patterns that apply to one folder.
	maxIgnoreRules = 10_000
	// maxIgnoredFiles and maxIgnoredFolderSize bound a git-ignored folder that comes along.
	maxIgnoredFiles      = 5_000
	maxIgnoredFolderSize = 50 << 20
	// maxIgnoredLooseSize bounds the git-ignored files of a folder that is not ignored itself.
	// It is higher because built extensions lie there.
	maxIgnoredLooseSize = 256 << 20
)

// neverCopied stay out whatever --files says: history can hold credentials, and .mutbox changes with each run.
var neverCopied = []string{".git", ".hg", ".svn", ".jj", ".bzr", ".mutbox"}

// A walker lists a project's files. It leaves out what any language has installed.
type walker struct {
	Installed
	tree  *Tree
	files globs
}

func walk(tree *Tree, files globs, languages ...*Rules) error {
	w := walker{Installed{Caches: []string{".cache", ".direnv"}}, tree, files}
	for _, rules := range languages {
		own := rules.Installed
		w.Caches, w.Dependencies = append(w.Caches, own.Caches...), append(w.Dependencies, own.Dependencies...)
		w.EnvironmentMarks, w.EnvironmentParts = append(w.EnvironmentMarks, own.EnvironmentMarks...), append(w.EnvironmentParts, own.EnvironmentParts...)
	}
	tree.repositories, tree.unreadable = map[string]bool{}, map[string]error{}
	view, err := w.viewOf(".")
	if err != nil {
		return err
	}
	if err := w.folder(".", view); err != nil {
		return err
	}
	tree.addUnreadable()
	slices.Sort(tree.Files)
	slices.Sort(tree.Ignored)
	slices.Sort(tree.SourceFiles)
	return nil
}

func (w walker) hostPath(name string) string { return filepath.Join(w.tree.Root, name) }

func (w walker) folder(dir string, view gitView) error {
	if strings.Count(dir, "/") >= maxDepth {
		return fault.Refuse("%s nests more than %d folders deep", dir, maxDepth).
			WithHint("leave it out with --files '!FOLDER'")
	}
	entries, err := os.ReadDir(w.hostPath(dir))
	switch {
	case err != nil && dir == ".":
		return fault.Refuse("the project cannot be read: %w", err)
	case err != nil:
		w.leaveOut(dir, path.Join(dir, anyFile), view.tracks(dir) || !view.ignored, fault.Cause(err))
		return nil
	}
	if !view.ignored {
		if view.rules, err = w.withGitignore(view.rules, view.Top, view.fromTop(dir)); err != nil {
			return err
		}
	}
	before := len(w.tree.Files)
	var loose []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case slices.Contains(neverCopied, entry.Name()), view.onlyTracked && !view.tracks(name):
		case entry.IsDir():
			err = w.subfolder(name, view)
		case !w.files.selects(name) || !w.canCopy(name, entry, view):
		case view.tracks(name) || !view.matches(name, false):
			w.add(name, entry.Type().IsRegular(), false)
		case view.ignored || w.files.spells(name):
			w.add(name, false, true)
		default:
			loose = append(loose, name)
		}
		if err != nil {
			return err
		}
	}
	w.addLoose(dir, loose)
	if len(w.tree.Files) == before && dir != "." && w.files.selects(dir) {
		w.tree.Files = append(w.tree.Files, dir)
	}
	if len(w.tree.Files) > maxFiles {
		return fault.Refuse("the project holds more than %d files", maxFiles).
			WithHint("leave folders out with --files '!FOLDER', or name the project with -C")
	}
	return nil
}

func (w walker) add(name string, regular, ignored bool) {
	w.tree.Files = append(w.tree.Files, name)
	if ignored {
		w.tree.Ignored = append(w.tree.Ignored, name)
	} else if regular {
		w.tree.SourceFiles = append(w.tree.SourceFiles, name)
	}
}

// addLoose adds the git-ignored files of one folder, as a rule like data/* leaves them.
func (w walker) addLoose(dir string, names []string) {
	var size int64
	for _, name := range names {
		if info, err := os.Lstat(w.hostPath(name)); err == nil {
			size += info.Size()
		}
	}
	if (len(names) > maxIgnoredFiles || size > maxIgnoredLooseSize) && !w.files.spells(dir) {
		w.tree.Notice("the git-ignored files in %s/ are large, so they are left out of the snapshot; if the tests need one, add --files '**' --files %s", dir, shellquote.Join("./"+names[0]))
		return
	}
	for _, name := range names {
		w.add(name, false, true)
	}
}

// subfolder takes the view of the folder above it.
func (w walker) subfolder(dir string, view gitView) (err error) {
	if !w.enters(dir) {
		return nil
	}
	// A folder below an ignored one was measured with that, unless it is the project's own.
	isMeasured := view.ignored && path.Dir(dir) != "."
	view.ignored = view.matches(dir, true)
	// Another repository has an index and patterns of its own.
	if w.isRepository(dir, view) && (view.tracks(dir) || !view.ignored) {
		if w.tree.repositories[dir] = true; changes.IsTop(w.hostPath(dir)) {
			if view, err = w.viewOf(dir); err != nil {
				return err
			}
		}
	}
	if view.ignored && !isMeasured && !w.files.spells(dir) && w.isLarge(w.hostPath(dir)) {
		w.tree.Notice("%s/ is git-ignored and large, so what git does not track of it is left out of the snapshot; if the tests need it, add --files '**' --files %s", dir, shellquote.Join("./"+dir))
		if view.onlyTracked = true; !view.tracks(dir) {
			return nil
		}
	}
	return w.folder(dir, view)
}

func (w walker) enters(dir string) bool {
	switch host := w.hostPath(dir); {
	case w.files.spells(dir):
		return true
	case w.isEnvironment(host):
		w.tree.Environments = append(w.tree.Environments, dir)
		return false
	case slices.ContainsFunc(w.Dependencies, func(end string) bool { return strings.HasSuffix("/"+dir, "/"+end) }):
		w.tree.Dependencies = append(w.tree.Dependencies, dir)
		return false
	case w.isCache(host), w.EnvironmentParts.Match(dir) && w.isEnvironment(w.tree.Root), !w.files.decide(dir, true):
		return false
	}
	return true
}

func (w walker) canCopy(name string, entry fs.DirEntry, view gitView) bool {
	host := w.hostPath(name)
	switch {
	case entry.Type().IsRegular():
		if err := unix.Access(host, unix.R_OK); err != nil {
			w.leaveOut(name, name, view.tracks(name) || !view.matches(name, false), err)
			return false
		}
	case entry.Type() == fs.ModeSymlink:
		target, err := filepath.EvalSymlinks(host)
		if err == nil && w.isEnvironment(target) && target != w.tree.Root {
			w.tree.Environments = append(w.tree.Environments, name)
		} else if err == nil && !paths.Within(target, w.tree.Root) && !paths.Within(target, view.Top) {
			// A target in the project's repository is a matter for package around.
			w.tree.Notice("%s links out of the project, and its target is not copied; if the tests need it, add it with --mount", name)
		}
	default:
		w.tree.Notice("%s is a socket, FIFO or device, so it is left out of the snapshot", name)
		return false
	}
	return true
}

func (w walker) isEnvironment(dir string) bool {
	return slices.ContainsFunc(w.EnvironmentMarks, func(mark string) bool { return paths.Exists(filepath.Join(dir, mark)) })
}

func (w walker) isCache(dir string) bool {
	return slices.Contains(w.Caches, filepath.Base(dir)) || paths.Exists(filepath.Join(dir, "CACHEDIR.TAG"))
}

// isLarge measures what would be copied of an ignored folder, and stops at the limit.
func (w walker) isLarge(dir string) (large bool) {
	var count, size int64
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (w.isCache(name) || w.isEnvironment(name)) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			size += info.Size()
		}
		count++
		if large = count > maxIgnoredFiles || size > maxIgnoredFolderSize; large {
			return fs.SkipAll
		}
		return nil
	})
	return large
}
