// Package interpreter finds the interpreter that runs a project's tests, and what a sandbox needs to run it.
// It only reads files: the interpreter may be the project's own program, and so must not run on the host.
package interpreter

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// OldestMinor makes Python 3.10 the oldest that the shim runs on.
const OldestMinor = 10

// A Setup says how to run the project's Python in a sandbox.
type Setup struct {
	lang.Toolchain
	// Interpreter is the program as jobs run it: absolute, or a name in the image's PATH.
	Interpreter string
	// Origin says how it was found, such as ".venv" or "poetry".
	Origin string
	// Version is like "3.12", or "" in an image.
	Version string
	// InProject is true if some of the toolchain lies in the project's folder.
	InProject bool
	// ImportRoots, relative to the project, go before installed packages so that imports reach the copy.
	ImportRoots []string
	// Extra maps a path in the project to the built file of a plain install that belongs there.
	Extra map[string]string
	// HasBytecode is true if the test framework and the standard library are compiled already.
	HasBytecode bool

	// folders are those from which installed packages are imported. They are unknown in an image.
	folders []string
}

// MayHave reports whether a top-level module is installed, or else whether that cannot be known.
func (s *Setup) MayHave(module string) bool {
	return s.Version == "" || slices.ContainsFunc(s.folders, func(dir string) bool {
		return isFile(filepath.Join(dir, module, "__init__.py")) || isFile(filepath.Join(dir, module+".py"))
	})
}

type detector struct {
	options *project.Options
	tree    *project.Tree
	home    string
	setup   *Setup
}

// Detect finds the project's Python.
func Detect(options *project.Options, tree *project.Tree) (*Setup, error) {
	setup := &Setup{Extra: map[string]string{}}
	d := &detector{options: options, tree: tree, home: lang.Home(), setup: setup}
	for _, p := range tree.Packages["python"] {
		for _, root := range p.Roots {
			d.setup.AddImportRoot(root)
		}
	}
	if len(setup.ImportRoots) == 0 {
		d.setup.AddImportRoot(".")
	}
	if !options.Borrows() {
		setup.Interpreter, setup.Origin = cmp.Or(options.Python, "python3"), "image"
		if options.Image == "" {
			setup.Interpreter = "python3"
		} else if versionRequest.MatchString(options.Python) {
			setup.Interpreter = "python" + versionOf(options.Python)
		}
		return setup, nil
	}
	found, err := d.find()
	if err != nil {
		return nil, err
	}
	if !isSupported(found.base.version) {
		return nil, fault.Refuse("%s (from %s) is Python %s, and mutbox needs 3.%d or newer", found.program, found.origin, found.base.version, OldestMinor).
			WithHint("name a newer one with --python")
	}
	setup.Interpreter, setup.Origin, setup.Version = found.program, found.origin, found.base.version
	setup.Bins = []string{filepath.Dir(found.program)}
	d.mountInterpreter(found)
	sites := d.sites(found)
	for _, s := range sites {
		d.followEditables(s)
		d.addBuiltFiles(s)
		setup.folders = append(setup.folders, s.dir)
		for _, e := range editablesIn(s.dir) {
			setup.folders = append(setup.folders, e.path, filepath.Dir(e.path))
		}
	}
	setup.folders = append(setup.folders, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
	setup.HasBytecode = hasBytecode(found.base, sites)
	setup.Mounts = outermost(setup.Mounts)
	watched := append(slices.Clone(setup.Mounts), resolve(found.program), found.base.library)
	for _, s := range sites {
		watched = append(watched, s.dir)
	}
	// The order of the paths would differ from one machine to the next.
	setup.Watched = outermost(watched)
	slices.SortStableFunc(setup.Watched, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	setup.InProject = slices.ContainsFunc(setup.Mounts, d.inProject)
	return setup, nil
}

func isSupported(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return err == nil && (major > 3 || major == 3 && minor >= OldestMinor)
}

func hasBytecode(base *installation, sites []site) bool {
	compiled := func(dir string) bool { return len(matching(filepath.Join(dir, "__pycache__"), "*.pyc")) > 0 }
	for _, framework := range []string{"_pytest", "django"} {
		if first := slices.IndexFunc(sites, func(s site) bool { return isDir(filepath.Join(s.dir, framework)) }); first >= 0 {
			return compiled(filepath.Join(sites[first].dir, framework)) && len(matching(filepath.Join(base.library, "__pycache__"), "argparse.*.pyc")) > 0
		}
	}
	return false
}

func (d *detector) notice(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if len(d.setup.Notices) < project.MaxNotices && !slices.Contains(d.setup.Notices, text) {
		d.setup.Notices = append(d.setup.Notices, text)
	}
}

// AddImportRoot takes a folder of the project.
func (s *Setup) AddImportRoot(root string) {
	// PYTHONPATH has no way to quote its separator.
	if root = path.Clean(root); !strings.Contains(root, ":") && !slices.Contains(s.ImportRoots, root) {
		s.ImportRoots = append(s.ImportRoots, root)
	}
}

func (d *detector) inProject(name string) bool { return paths.Within(name, d.tree.Root) }

// holdsHome reports whether dir is the user's home folder or one above it.
func (d *detector) holdsHome(dir string) bool {
	return dir == "/" || paths.Within(d.home, dir) || paths.Within(resolve(d.home), dir)
}
