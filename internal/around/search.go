// Package around finds what a project needs from outside its own folder, and copies that for the sandbox.
//
// The project is untrusted, so it can name only two things: a package, and what its own repository tracks. The copy
// leaves out what a snapshot does, and every file that may hold secrets.
package around

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/images"
	"mutbox/internal/changes"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// Rules say how one language's projects name their neighbours.
type Rules struct {
	// Manifests mark the folders that Read is called for, in the project and in each neighbour.
	Manifests project.Names
	Read      func(s *Search, folder string)
}

// A Search collects the neighbours of one project. All its paths are absolute.
type Search struct {
	Root string
	// Installed are the neighbours' folders of installed packages, which are mounted and not copied.
	Installed []string
	Notices   []string

	// repository is nil unless the project lies below the top of one.
	repository *changes.Checkout
	rules      []Rules
	layouts    []*project.Rules

	// places maps where the sandbox shows each neighbour to where it really is. They differ for a symlink.
	places map[string]string
	// files has the size of each file, symlink and empty folder that comes along.
	files map[string]int64
	size  int64
	// seen has the paths that were decided on, and read the folders whose manifests were read.
	seen, read map[string]bool
	// unscanned are the files whose text may name further paths.
	unscanned []string
}

// Find follows what a project's manifests and files name outside it.
func Find(tree *project.Tree, rules []Rules, layouts []*project.Rules) *Search {
	s := &Search{
		Root: tree.Root, repository: repositoryAbove(tree.Root), rules: rules, layouts: layouts,
		places: map[string]string{}, files: map[string]int64{}, seen: map[string]bool{}, read: map[string]bool{},
	}
	var own []string
	for _, name := range tree.Files {
		if _, ignored := slices.BinarySearch(tree.Ignored, name); !ignored {
			own = append(own, filepath.Join(tree.Root, name))
		}
	}
	s.follow(own)
	s.scan()
	return s
}

// repositoryAbove leaves out a repository that is not the project's, such as one of dotfiles in the home folder.
func repositoryAbove(root string) *changes.Checkout {
	top, inside := changes.Locate(root)
	if top == "" || inside == "." || images.WhyPrivate(top) != "" {
		return nil
	}
	checkout, _ := changes.CheckoutOf(top) // the scan has refused an index that cannot be read
	if checkout == nil || !checkout.Folders[inside] {
		return nil
	}
	return checkout
}

// follow reads the manifests among these files, and queues them all to be scanned.
func (s *Search) follow(files []string) {
	if s.repository != nil {
		s.unscanned = append(s.unscanned, files...)
	}
	for _, file := range files {
		for i, rules := range s.rules {
			folder := filepath.Dir(file)
			if !rules.Manifests.Match(strings.ToLower(filepath.Base(file))) {
				continue
			}
			if key := fmt.Sprint(i, folder); !s.read[key] {
				s.read[key] = true
				rules.Read(s, folder)
			}
		}
	}
}

// Text returns a file in a folder, or "".
func (s *Search) Text(folder, name string) string {
	text, _ := project.ReadText(folder, name) // the project's own tools will say what is wrong with it
	return text
}

// Settings returns a parsed manifest in a folder, or nil.
func (s *Search) Settings(folder, name string) project.Settings {
	parsed, _ := project.ParseSettings(name, s.Text(folder, name)) // as in Text
	return parsed
}

// Package takes a folder that a manifest in from names as a package. Unless the project's repository tracks the
// folder, it must have a file that fits one of the marks, so that a manifest cannot name just any folder.
func (s *Search) Package(from, name string, marks ...string) {
	named, real, isOutside := s.locate(from, name)
	switch {
	case !isOutside:
	case s.tracks(real):
		s.take(named, real)
	case s.inHiddenFolder(real):
		s.refuse(named, "it lies in a hidden folder")
	case !holdsAny(real, marks):
		s.refuse(named, "it is no package")
	default:
		s.take(named, real)
	}
}

// Tracked takes a file or folder that something in from names, if the project's repository tracks it.
func (s *Search) Tracked(from, name string) {
	// A path such as "../.." mostly starts a longer one, and would bring in the whole repository.
	if named, real, isOutside := s.locate(from, name); isOutside && s.tracks(real) && !paths.Within(s.Root, real) {
		s.take(named, real)
	}
}

// Above returns the folders above this one, as far as the project's repository goes.
func (s *Search) Above(folder string) (above []string) {
	for s.repository != nil && folder != s.repository.Top && paths.Within(folder, s.repository.Top) {
		folder = filepath.Dir(folder)
		above = append(above, folder)
	}
	return above
}

// Inherit takes the settings that tools look for in the folders above this one.
func (s *Search) Inherit(folder string, globs ...string) {
	for _, above := range s.Above(folder) {
		for _, name := range matching(above, globs...) {
			s.Tracked(above, name)
		}
	}
}

// Offer takes a folder that the toolchain refers to, if the repository tracks it. It reports whether the sandbox will have it.
func (s *Search) Offer(folder string) bool {
	s.Tracked("/", folder)
	s.scan()
	return paths.WithinAny(folder, slices.Collect(maps.Keys(s.places)))
}

// Files returns all that comes along, in order.
func (s *Search) Files() []string { return slices.Sorted(maps.Keys(s.files)) }

// Places returns the outermost paths that come along, relative to the project.
func (s *Search) Places() (names []string) {
	for _, place := range s.outermost() {
		names = append(names, s.relative(place))
	}
	return names
}

func (s *Search) outermost() (places []string) {
	for _, place := range slices.Sorted(maps.Keys(s.places)) {
		if !paths.WithinAny(place, places) {
			places = append(places, place)
		}
	}
	return places
}

// locate returns a path as it is named and as it really is. isOutside is false if it is missing or the project's own.
func (s *Search) locate(from, name string) (named, real string, isOutside bool) {
	if named = filepath.Clean(name); !filepath.IsAbs(name) {
		named = filepath.Join(from, name)
	}
	real, err := filepath.EvalSymlinks(named)
	if paths.Within(named, s.Root) {
		named = real // the snapshot has the symlink
	}
	return named, real, err == nil && !paths.Within(real, s.Root)
}

func (s *Search) tracks(name string) bool {
	if s.repository == nil {
		return false
	}
	inside, ok := paths.Inside(s.repository.Top, name)
	if !ok || s.repository.Tracked[inside] || s.repository.Folders[inside] {
		return ok
	}
	for dir := range paths.Upwards(inside) {
		if s.repository.Submodules[dir] {
			return true
		}
	}
	return false
}

// inHiddenFolder ignores the folders that hold the project too. Programs keep their settings and logins in hidden ones.
func (s *Search) inHiddenFolder(name string) bool {
	return slices.ContainsFunc(strings.Split(s.relative(name), "/"), func(part string) bool { return part != ".." && strings.HasPrefix(part, ".") })
}

func (s *Search) relative(name string) string {
	relative, _ := filepath.Rel(s.Root, name) // both are absolute
	return relative
}

func (s *Search) refuse(name, why string) {
	s.notice("the project names %s, which the sandbox does not get, since %s", s.relative(name), why)
}

func (s *Search) notice(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(s.Notices) < project.MaxNotices && !slices.Contains(s.Notices, text) {
		s.Notices = append(s.Notices, text)
	}
}

// Matching returns the paths from a folder that fit one of the globs. Only their last part may have a wildcard.
func (s *Search) Matching(folder string, globs ...string) []string { return matching(folder, globs...) }

func matching(folder string, globs ...string) (names []string) {
	for _, glob := range globs {
		dir, pattern := path.Split(glob)
		entries, _ := os.ReadDir(filepath.Join(folder, dir)) // what cannot be read holds nothing
		for _, entry := range entries {
			if fits, _ := path.Match(pattern, entry.Name()); fits {
				names = append(names, dir+entry.Name())
			}
		}
	}
	return names
}

// holdsAny also takes a file that fits a mark itself, such as an archive of a package.
func holdsAny(name string, marks []string) bool {
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return project.Names(marks).Match(filepath.Base(name))
	}
	return len(matching(name, marks...)) > 0
}
