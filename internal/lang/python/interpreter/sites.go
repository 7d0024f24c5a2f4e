package interpreter

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/images"
	"mutbox/internal/paths"
)

// maxEditables bounds the paths taken from one site-packages folder.
const maxEditables = 1000

// A site is a folder of installed packages. Its path holds no symlink.
type site struct {
	dir string
	// trusted is true if the user alone decided what is in it, and that it is used.
	trusted bool
}

// sites lists where the interpreter finds packages, in its own order, and mounts the user's own.
func (d *detector) sites(found *interpreter) []site {
	var sites []site
	add := func(dir, owner string) {
		if dir = resolve(dir); paths.Within(dir, owner) && isDir(dir) && !slices.ContainsFunc(sites, func(s site) bool { return s.dir == dir }) {
			sites = append(sites, site{dir, !found.projectChose && !d.inProject(dir)})
		}
	}
	base, library := found.base, filepath.Base(found.base.library)
	if found.venv != "" {
		add(filepath.Join(found.venv, "lib", library, "site-packages"), found.venv)
		add(filepath.Join(found.venv, "lib64", library, "site-packages"), found.venv)
		if !strings.EqualFold(venvSettings(found.venv)["include-system-site-packages"], "true") {
			return sites
		}
	}
	userBase := d.userDir("PYTHONUSERBASE", ".local")
	if dir := filepath.Join(userBase, "lib", library, "site-packages"); os.Getenv("PYTHONNOUSERSITE") == "" && filepath.IsAbs(dir) && isDir(dir) {
		d.mount(dir)
		d.setup.Defaults = append(d.setup.Defaults, "PYTHONUSERBASE="+userBase)
		add(dir, "/")
	}
	add(filepath.Join(base.prefix, "lib", library, "site-packages"), base.prefix)
	add(filepath.Join(base.library, "site-packages"), base.prefix)
	add(filepath.Join(base.prefix, "local", "lib", library, "dist-packages"), base.prefix)
	add(filepath.Join(base.prefix, "lib", "python3", "dist-packages"), base.prefix)
	return sites
}

// An editable is a path that an editable install adds: a folder to import from, or one module or package.
type editable struct {
	path     string
	isModule bool
}

var (
	// finderFiles are the import hooks that setuptools and the editables library write in place of a path.
	finderFiles = []string{"__editable__*_finder.py", "_*editable_impl_*.py"}
	// finderEntry matches 'name': '/path' and map_module('name', '/path').
	finderEntry = regexp.MustCompile(`['"](\w+)['"][:,] (?:'(/[^']*)'|"(/[^"]*)")`)
)

func editablesIn(dir string) []editable {
	var found []editable
	for _, file := range matching(dir, "*.pth") {
		for _, line := range lines(text(file)) {
			if !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "import\t") && len(found) < maxEditables {
				found = append(found, editable{path: absolute(dir, line)})
			}
		}
	}
	for _, pattern := range finderFiles {
		for _, file := range matching(dir, pattern) {
			for _, entry := range finderEntry.FindAllStringSubmatch(text(file), maxEditables-len(found)) {
				name := strings.TrimSuffix(filepath.Clean(entry[2]+entry[3]), "/__init__.py")
				if !paths.Exists(name) {
					name += ".py"
				}
				found = append(found, editable{path: name, isModule: true})
			}
		}
	}
	return found
}

// followEditables turns editable installs into import roots if they lie in the project, and into mounts if not.
func (d *detector) followEditables(s site) {
	editables := editablesIn(s.dir)
	if len(editables) == maxEditables {
		d.notice("only the first %d editable paths in %s are followed", maxEditables, s.dir)
	}
	for _, e := range editables {
		target := resolve(e.path)
		root := target
		if e.isModule {
			root = filepath.Dir(target)
		}
		switch {
		case target == "" || paths.WithinAny(target, d.setup.Mounts) || d.inSystem(target) || d.isMounted(target):
		case d.inProject(root):
			relative, _ := filepath.Rel(d.tree.Root, root)
			d.setup.AddImportRoot(relative)
		case d.isOtherCheckout(root):
		case s.trusted && !d.inProject(e.path) && !d.holdsHome(target) && !paths.Within(d.tree.Root, target) && isMountable(e.path):
			d.mount(target, e.path)
		case d.tree.Around != nil && d.tree.Around.Offer(e.path):
		case d.options.OnHost:
		case d.holdsHome(target) || !isMountable(e.path):
			// The project may have written this line, so the user is not invited to share the folder.
			d.notice("%s is installed editable from outside the project, and is not mounted, since it may hold credentials", e.path)
		default:
			d.notice("%s is installed editable from outside the project, and is not mounted; if the tests need it, add --mount %s", e.path, shellquote.Join(e.path))
		}
	}
}

func isMountable(name string) bool {
	_, err := images.Host([]string{name})
	return err == nil
}

func (d *detector) isMounted(name string) bool {
	return slices.ContainsFunc(d.options.Mounts, func(mount images.Mount) bool { return paths.Within(name, resolve(mount.Source)) })
}

// isOtherCheckout reports whether dir holds this project's own code, as it does after the project was copied with its
// environment. The import roots win over it, so it is not needed.
func (d *detector) isOtherCheckout(dir string) bool {
	for _, root := range d.setup.ImportRoots {
		for _, name := range d.tree.Code {
			below, found := strings.CutPrefix(name, root+"/")
			if (found || root == ".") && path.Base(below) == "__init__.py" && strings.Count(below, "/") == 1 && isFile(filepath.Join(dir, below)) {
				return true
			}
		}
	}
	return false
}
