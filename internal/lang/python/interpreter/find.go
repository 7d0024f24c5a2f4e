package interpreter

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
)

var versionRequest = regexp.MustCompile(`^\d+\.\d+(\.\d+)?$`)

// A source proposes the paths of interpreters, best first.
type source struct {
	origin  string
	propose func() []string
	// byProject is true if the project's files can steer it to any of the user's environments.
	byProject bool
}

func (d *detector) sources() []source {
	return []source{
		{".venv", d.inRoot(".venv"), true},
		{"venv", d.inRoot("venv"), true},
		{"the active environment", fromVariable("VIRTUAL_ENV"), false},
		{"the active conda environment", d.activeConda, false},
		{"uv", d.uvProject, false},
		{"poetry", d.poetry, d.tree.Has("poetry.toml")},
		{"pipenv", d.pipenv, false},
		{"conda", d.conda, true},
		{"the project's environment", d.otherEnvironments, true},
		{".python-version", d.pinned, true},
	}
}

func (d *detector) find() (*interpreter, error) {
	if d.options.Python != "" {
		found, err := d.requested(d.options.Python)
		if err == nil && (d.options.ProjectChosePython || !filepath.IsAbs(d.options.Python) && d.projectPointsTo(found)) {
			found.projectChose = true
		}
		return found, err
	}
	for _, s := range d.sources() {
		for _, name := range s.propose() {
			if !paths.Exists(name) {
				continue
			}
			// Another interpreter would lack the dependencies, so a broken environment ends the search.
			found, err := d.accept(name, s.origin)
			if err != nil {
				return nil, fault.Refuse("the Python from %s cannot be used: %w", s.origin, err).
					WithHint("make the environment again, or name another with --python")
			}
			found.projectChose = found.projectChose || s.byProject
			return found, nil
		}
	}
	if found := d.onPath(); found != nil {
		return found, nil
	}
	if managed := d.uvPythons(""); len(managed) > 0 {
		if found, err := d.accept(managed[0], "uv"); err == nil {
			return found, nil
		}
	}
	return nil, fault.Refuse("found no Python for this project").
		WithHint("make a .venv with pytest in it, or name an interpreter with --python")
}

// projectPointsTo reports whether a file of the project proposes this interpreter. A version or a name leaves that
// much of the choice to the project.
func (d *detector) projectPointsTo(found *interpreter) bool {
	// A source that is not used has nothing to tell the user.
	quiet := *d
	quiet.setup = &Setup{}
	return slices.ContainsFunc(quiet.sources(), func(s source) bool {
		return s.byProject && slices.ContainsFunc(s.propose(), func(name string) bool {
			proposed, err := inspect(name)
			return err == nil && proposed.venv == found.venv && proposed.base.program == found.base.program
		})
	})
}

func (d *detector) accept(name, origin string) (*interpreter, error) {
	found, err := inspect(name)
	if err != nil {
		return nil, err
	}
	if found.venv != "" && d.holdsHome(found.venv) {
		return nil, fault.Refuse("its environment %s is a home folder or holds one", found.venv)
	}
	found.origin, found.projectChose = origin, d.inProject(name)
	return found, nil
}

// requested finds what --python names: a path, a version or a program in PATH.
func (d *detector) requested(request string) (*interpreter, error) {
	const origin, hint = "--python", "give the path of an interpreter or of a virtual environment, a name in PATH, or a version like 3.12"
	if name := absolute(d.tree.Root, request); strings.Contains(request, "/") || paths.Exists(filepath.Join(name, "bin")) {
		found, err := d.accept(cmp.Or(d.behindShim(name), name), origin)
		if err != nil {
			return nil, fault.Refuse("--python %s cannot be used: %w", request, err).WithHint(hint)
		}
		return found, nil
	}
	candidates, version := d.inPath(request), ""
	if versionRequest.MatchString(request) {
		version = request
		candidates = d.ofVersion(request)
	}
	for _, name := range candidates {
		if found, err := d.accept(name, origin); err == nil && found.isVersion(version) {
			return found, nil
		}
	}
	return nil, fault.Refuse("--python %s: found no such Python", request).WithHint(hint)
}

// ofVersion lists where a version may be. Environments come first, as they hold the dependencies.
func (d *detector) ofVersion(version string) []string {
	var candidates []string
	for _, s := range d.sources() {
		if s.origin != ".python-version" {
			candidates = append(candidates, s.propose()...)
		}
	}
	managed, inPath := slices.Concat(d.pyenvVersions(version), d.uvPythons(version)), d.inPath("python"+versionOf(version))
	if version != versionOf(version) {
		// Only a manager's folder name tells the patch release.
		return slices.Concat(managed, candidates, inPath)
	}
	return slices.Concat(candidates, inPath, managed)
}

func (d *detector) onPath() *interpreter {
	var tooOld *interpreter
	for _, name := range d.inPath("python", "python3") {
		found, err := d.accept(name, "PATH")
		if err != nil {
			continue
		}
		if paths.Within(name, filepath.Join(d.pyenvRoot(), "versions")) {
			found.origin = "pyenv"
		}
		if isSupported(found.base.version) {
			return found
		}
		tooOld = cmp.Or(tooOld, found)
	}
	return tooOld
}

// inPath lists the programs of these names, in the order of PATH, with pyenv's shims replaced by what they would run.
func (d *detector) inPath(names ...string) []string {
	var programs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		for _, name := range names {
			if program := filepath.Join(dir, name); filepath.IsAbs(dir) && isFile(program) {
				programs = append(programs, cmp.Or(d.behindShim(program), program))
			}
		}
	}
	return programs
}

func (d *detector) inRoot(name string) func() []string {
	return func() []string {
		// For pipenv, .venv may be a plain file; and a folder called venv may be the project's own code.
		if dir := filepath.Join(d.tree.Root, name); isFile(filepath.Join(dir, "pyvenv.cfg")) || isDir(filepath.Join(dir, "conda-meta")) {
			return []string{dir}
		}
		return nil
	}
}

// otherEnvironments finds an environment of another name beside the manifest, if there is just one.
func (d *detector) otherEnvironments() []string {
	found := d.inRoot(".")()
	for _, name := range d.tree.Environments {
		if path.Dir(name) == "." {
			found = append(found, filepath.Join(d.tree.Root, name))
		}
	}
	if len(found) > 1 {
		d.notice("the project has several environments, so none of them is used; choose one, as in --python %s", shellquote.Join(filepath.Base(found[0])))
		return nil
	}
	return found
}

func fromVariable(name string) func() []string {
	return func() []string {
		if value := os.Getenv(name); filepath.IsAbs(value) {
			return []string{filepath.Clean(value)}
		}
		return nil
	}
}
