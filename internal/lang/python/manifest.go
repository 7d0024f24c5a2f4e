package python

import (
	"cmp"
	"path"
	"strings"

	"mutbox/internal/project"
)

// declare reads what the build backends and pytest are told about the package in dir.
func declare(t *project.Tree, dir string) project.Package {
	pyproject, setup := t.Settings(dir, "pyproject.toml"), t.Settings(dir, "setup.cfg")
	tool := pyproject.Table("tool")
	p := project.Package{Dir: dir, Name: cmp.Or(pyproject.Text("project", "name"), tool.Text("poetry", "name"), setup.Text("metadata", "name"))}
	p.Roots = project.InFolder(dir,
		tool.Words("setuptools", "package-dir", ""), tool.Words("setuptools", "packages", "find", "where"),
		tool.Words("pdm", "build", "package-dir"), tool.Words("maturin", "python-source"),
		tool.Words("uv", "build-backend", "module-root"), setup.Words("options.packages.find", "where"), setupPackageDir(setup))
	declareModules(&p,
		tool.Words("setuptools", "packages"), tool.Words("setuptools", "py-modules"),
		tool.Words("setuptools", "packages", "find", "include"), tool.Words("flit", "module", "name"),
		tool.Words("uv", "build-backend", "module-name"), setup.Words("options", "packages"),
		setup.Words("options", "py_modules"), setup.Words("options.packages.find", "include"))
	if findsEveryPackage(tool, setup) {
		p.Modules = nil // every package is code, so a list of single modules narrows nothing
	}
	declareFolders(&p, tool)
	p.TestPaths = project.InFolder(dir,
		tool.Words("pytest", "ini_options", "testpaths"), tool.Words("pytest", "testpaths"), setup.Words("tool:pytest", "testpaths"))
	for _, file := range []string{"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini"} {
		p.TestPaths = append(p.TestPaths, project.InFolder(dir, t.Settings(dir, file).Words("pytest", "testpaths"))...)
	}
	return p
}

func findsEveryPackage(tool, setup project.Settings) bool {
	if tool.At("setuptools", "packages", "find") != nil {
		return tool.At("setuptools", "packages", "find", "include") == nil
	}
	return strings.HasSuffix(setup.Text("options", "packages"), ":") && setup.At("options.packages.find", "include") == nil
}

// setupPackageDir reads the "= src" line of package_dir.
func setupPackageDir(setup project.Settings) []string {
	for line := range strings.Lines(setup.Text("options", "package_dir")) {
		if dir, found := strings.CutPrefix(strings.TrimSpace(line), "="); found {
			return []string{strings.TrimSpace(dir)}
		}
	}
	return nil
}

// declareModules adds dotted names, such as "harbour.*", under each folder that may hold them.
func declareModules(p *project.Package, lists ...[]string) {
	roots := p.Roots
	if len(roots) == 0 {
		roots = []string{p.Dir, path.Join(p.Dir, "src")}
	}
	for _, list := range lists {
		for _, module := range list {
			name := strings.ReplaceAll(strings.TrimSuffix(module, ".*"), ".", "/")
			for _, root := range roots {
				p.Modules = append(p.Modules, project.InFolder(root, []string{name, name + ".py"})...)
			}
		}
	}
}

// declareFolders adds the packages of Hatch and Poetry, which are given as paths.
func declareFolders(p *project.Package, tool project.Settings) {
	for _, folder := range project.InFolder(p.Dir, tool.Words("hatch", "build", "targets", "wheel", "packages"), tool.Words("hatch", "build", "packages")) {
		p.Modules = append(p.Modules, folder)
		p.Roots = append(p.Roots, path.Dir(folder))
	}
	entries, _ := tool.At("poetry", "packages").([]any)
	for _, entry := range entries {
		table, _ := entry.(map[string]any)
		for _, root := range project.InFolder(p.Dir, []string{project.Settings(table).Text("from")}) {
			p.Modules = append(p.Modules, project.InFolder(root, project.Settings(table).Words("include"))...)
			p.Roots = append(p.Roots, root)
		}
	}
}
