package lang

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"mutbox/images"
	"mutbox/internal/paths"
)

// nativeSearchPaths tell the loader and the C compiler where libraries are. The tests of any language may need them.
var nativeSearchPaths = []string{
	"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "PKG_CONFIG_PATH",
}

// A searchPath is a variable that lists folders. Those in the project are relative to it.
type searchPath struct {
	name    string
	folders []string
}

// borrowSearchPaths gives the suite the search paths that the user's shell sets, and mounts their folders.
func (s *Suite) borrowSearchPaths(names []string) {
	options := s.Project.Options
	for _, name := range slices.Concat(names, nativeSearchPaths) {
		found := searchPath{name: name}
		if !options.Borrows() || os.Getenv(name) == "" {
			continue
		}
		for _, folder := range filepath.SplitList(os.Getenv(name)) {
			if !filepath.IsAbs(folder) {
				folder = filepath.Join(options.Root, s.Dir, folder)
			}
			if inside, ok := paths.Inside(options.Root, paths.Resolve(folder)); ok {
				found.folders, s.Settings = append(found.folders, inside), append(s.Settings, name+"="+inside)
			} else if s.mountSearched(name, filepath.Clean(folder)) {
				found.folders, s.Settings = append(found.folders, folder), append(s.Settings, name+"=")
			}
		}
		s.searchPaths = append(s.searchPaths, found)
	}
}

// mountSearched reports whether the tests may have a folder outside the project.
func (s *Suite) mountSearched(variable, folder string) bool {
	options, real := s.Project.Options, paths.Resolve(folder)
	why := cmp.Or(images.WhyPrivate(real), images.WhyPrivate(folder))
	switch {
	case !paths.Leads(folder):
		return false
	case paths.Within(options.Root, real):
		// The tests could load the project's unmutated code from there, or read the whole repository with its .git.
		why = "a folder above the project"
	case paths.Touches(options.Root, folder):
		why = "reached through a symlink of the project"
	case why == "" && paths.WithinAny(real, systemFolders):
		return true
	case why == "":
		s.Mount(folder)
		return true
	}
	s.Notices = append(s.Notices, "the tests' "+variable+" leaves out "+folder+", which is "+why)
	return false
}

// withSearchPaths sets each search path that the user has not passed in.
func (s *Suite) withSearchPaths(box Box, env Env) Env {
	for _, searched := range s.searchPaths {
		if env.Get(searched.name) == "" {
			env = env.Prepend(searched.name, box.Paths().Root, searched.folders...)
		}
	}
	return env
}
