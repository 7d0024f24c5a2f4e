package project

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"gopkg.in/ini.v1"

	"mutbox/internal/fault"
)

// settings is a TOML or INI file. Build backends disagree on the shapes of their keys, so any shape is accepted.
type settings map[string]any

func (s settings) at(keys ...string) any {
	var value any = map[string]any(s)
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

// words returns a list of strings, or one string split as INI lists are.
func (s settings) words(keys ...string) []string {
	var words []string
	switch value := s.at(keys...).(type) {
	case string:
		words = strings.Fields(strings.ReplaceAll(value, ",", " "))
	case []any:
		for _, item := range value {
			if word, ok := item.(string); ok {
				words = append(words, word)
			}
		}
	}
	return words
}

func (s settings) text(keys ...string) string {
	text, _ := s.at(keys...).(string)
	return text
}

func parseSettings(name, text string) (settings, error) {
	parsed := settings{}
	if path.Ext(name) == ".toml" {
		return parsed, toml.Unmarshal([]byte(text), &parsed)
	}
	file, err := ini.LoadSources(ini.LoadOptions{
		AllowPythonMultilineValues: true, SkipUnrecognizableLines: true, IgnoreInlineComment: true,
		ReaderBufferSize: len(text) + 1,
	}, []byte(strings.ReplaceAll(text, "\r\n", "\n")))
	if err != nil {
		return parsed, err
	}
	for _, section := range file.Sections() {
		table := map[string]any{}
		for key, value := range section.KeysHash() {
			table[key] = value
		}
		parsed[section.Name()] = table
	}
	return parsed, nil
}

func (t *Tree) settings(dir, file string) settings {
	name := path.Join(dir, file)
	if !t.Has(name) {
		return nil
	}
	text, err := ReadText(t.Root, name)
	var parsed settings
	if err == nil {
		parsed, err = parseSettings(name, text)
	}
	if err != nil {
		t.notice("%s is not used to find the code: %v", name, fault.Cause(err))
		return nil
	}
	return parsed
}

// declarePython reads what the build backends and pytest are told about the package in dir.
func declarePython(t *Tree, dir string) Package {
	pyproject, setup := t.settings(dir, "pyproject.toml"), t.settings(dir, "setup.cfg")
	table, _ := pyproject.at("tool").(map[string]any)
	tool := settings(table)
	p := Package{Dir: dir}
	for _, name := range []string{setup.text("metadata", "name"), tool.text("poetry", "name"), pyproject.text("project", "name")} {
		if name != "" {
			p.Name = name
		}
	}
	p.Roots = inFolder(dir,
		tool.words("setuptools", "package-dir", ""), tool.words("setuptools", "packages", "find", "where"),
		tool.words("pdm", "build", "package-dir"), tool.words("maturin", "python-source"),
		tool.words("uv", "build-backend", "module-root"), setup.words("options.packages.find", "where"), setupPackageDir(setup))
	p.declareModules(
		tool.words("setuptools", "packages"), tool.words("setuptools", "py-modules"),
		tool.words("setuptools", "packages", "find", "include"), tool.words("flit", "module", "name"),
		tool.words("uv", "build-backend", "module-name"), setup.words("options", "packages"),
		setup.words("options", "py_modules"), setup.words("options.packages.find", "include"))
	if findsEveryPackage(tool, setup) {
		p.modules = nil // every package is code, so a list of single modules narrows nothing
	}
	p.declareFolders(tool)
	p.testPaths = inFolder(dir,
		tool.words("pytest", "ini_options", "testpaths"), tool.words("pytest", "testpaths"), setup.words("tool:pytest", "testpaths"))
	for _, file := range []string{"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini"} {
		p.testPaths = append(p.testPaths, inFolder(dir, t.settings(dir, file).words("pytest", "testpaths"))...)
	}
	return p
}

func findsEveryPackage(tool, setup settings) bool {
	if tool.at("setuptools", "packages", "find") != nil {
		return tool.at("setuptools", "packages", "find", "include") == nil
	}
	return strings.HasSuffix(setup.text("options", "packages"), ":") && setup.at("options.packages.find", "include") == nil
}

// setupPackageDir reads the "= src" line of package_dir.
func setupPackageDir(setup settings) []string {
	for line := range strings.Lines(setup.text("options", "package_dir")) {
		if dir, found := strings.CutPrefix(strings.TrimSpace(line), "="); found {
			return []string{strings.TrimSpace(dir)}
		}
	}
	return nil
}

// declareModules adds dotted names, such as "harbour.*", under each folder that may hold them.
func (p *Package) declareModules(lists ...[]string) {
	roots := p.Roots
	if len(roots) == 0 {
		roots = []string{p.Dir, path.Join(p.Dir, "src")}
	}
	for _, list := range lists {
		for _, module := range list {
			name := strings.ReplaceAll(strings.TrimSuffix(module, ".*"), ".", "/")
			for _, root := range roots {
				p.modules = append(p.modules, inFolder(root, []string{name, name + ".py"})...)
			}
		}
	}
}

// declareFolders adds the packages of Hatch and Poetry, which are given as paths.
func (p *Package) declareFolders(tool settings) {
	for _, folder := range inFolder(p.Dir, tool.words("hatch", "build", "targets", "wheel", "packages"), tool.words("hatch", "build", "packages")) {
		p.modules = append(p.modules, folder)
		p.Roots = append(p.Roots, path.Dir(folder))
	}
	entries, _ := tool.at("poetry", "packages").([]any)
	for _, entry := range entries {
		table, _ := entry.(map[string]any)
		for _, root := range inFolder(p.Dir, []string{settings(table).text("from")}) {
			p.modules = append(p.modules, inFolder(root, settings(table).words("include"))...)
			p.Roots = append(p.Roots, root)
		}
	}
}

// inFolder joins paths or globs to dir, and drops those that are malformed or leave the project.
// Python's globs have no braces, and nested ones take exponential time.
func inFolder(dir string, lists ...[]string) []string {
	var joined []string
	for _, list := range lists {
		for _, name := range list {
			if full := path.Join(dir, name); !path.IsAbs(name) && isInside(full) && !strings.Contains(name, "{") && doublestar.ValidatePattern(full) {
				joined = append(joined, full)
			}
		}
	}
	return joined
}
