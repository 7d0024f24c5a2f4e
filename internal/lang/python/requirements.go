package python

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/ini.v1"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/lang/python/interpreter"
)

// A manifest is a pyproject.toml, with what setup.cfg and setup.py plainly declare put in the same places.
type manifest struct {
	Project struct {
		Name           string
		RequiresPython string `toml:"requires-python"`
		Dependencies   []string
		Extras         map[string][]string `toml:"optional-dependencies"`
	}
	Groups map[string][]any `toml:"dependency-groups"`
	Build  *struct {
		Requires []string
		Backend  string `toml:"build-backend"`
	} `toml:"build-system"`
	Tool struct {
		Poetry struct {
			Dependencies, Group, Extras map[string]any
			Dev                         map[string]any `toml:"dev-dependencies"`
			PackageMode                 *bool          `toml:"package-mode"`
		}
	}

	usesSetuptools bool
	setupRequires  []string
}

var (
	requirementName   = regexp.MustCompile(`^\s*([\w.-]*)`)
	requirementExtras = regexp.MustCompile(`^[\w.\s-]*\[([^\]]*)\]`)
	literalList       = regexp.MustCompile(`(?i)["']?(\w+)["']?\s*[=:]\s*\[((?:[^\]"'#]|"[^"]*"|'[^']*'|#.*)*)\]`)
	literalText       = regexp.MustCompile(`#.*|"([^"]*)"|'([^']*)'`)
)

// packageOf returns the name of the package that a requirement asks for.
func packageOf(need string) string { return interpreter.Canonical(lang.Capture(requirementName, need)) }

func readManifest(p *lang.RecipeBuilder, dir string) *manifest {
	m, name := &manifest{}, path.Join(dir, "pyproject.toml")
	m.Project.Extras = map[string][]string{}
	if err := toml.Unmarshal([]byte(p.Text(name)), m); err != nil && p.Err == nil {
		p.Err = fault.Refuse("%s cannot be read: %w", name, err)
	}
	options := ini.LoadOptions{AllowPythonMultilineValues: true, SkipUnrecognizableLines: true, IgnoreInlineComment: true, Insensitive: true}
	if file, err := ini.LoadSources(options, []byte(p.Text(path.Join(dir, "setup.cfg")))); err == nil {
		m.usesSetuptools = file.Section("metadata").HasKey("name")
		for _, key := range append(file.Section("options").Keys(), file.Section("options.extras_require").Keys()...) {
			m.declare(key.Name(), slices.DeleteFunc(key.Strings("\n"), func(line string) bool { return line == "" || strings.HasPrefix(line, "file:") }))
		}
	}
	m.usesSetuptools = m.usesSetuptools || p.Tree.Has(path.Join(dir, "setup.py"))
	for _, list := range literalList.FindAllStringSubmatch(p.Text(path.Join(dir, "setup.py")), -1) {
		var items []string
		for _, item := range literalText.FindAllStringSubmatch(list[2], -1) {
			if text := item[1] + item[2]; text != "" {
				items = append(items, text)
			}
		}
		m.declare(strings.ToLower(list[1]), items)
	}
	return m
}

// declare takes a list under one of setuptools' names.
func (m *manifest) declare(key string, items []string) {
	switch {
	case key == "install_requires" || key == "tests_require":
		m.Project.Dependencies = append(m.Project.Dependencies, items...)
	case key == "setup_requires":
		m.setupRequires = append(m.setupRequires, items...)
	case len(forTests([]string{key})) > 0:
		m.Project.Extras[key] = append(m.Project.Extras[key], items...)
	}
}

// builders returns what installs the package in place, or nil if it is none that can be installed.
func (m *manifest) builders() []string {
	switch mode := m.Tool.Poetry.PackageMode; {
	case mode != nil && !*mode, m.Build == nil && !m.usesSetuptools:
		return nil
	case m.Build == nil || m.Build.Backend == "" || strings.HasPrefix(m.Build.Backend, "setuptools"):
		m.setupRequires = append(m.setupRequires, "setuptools>=64", "wheel")
	case strings.HasPrefix(m.Build.Backend, "hatchling"):
		// It asks for this only when it is called.
		m.setupRequires = append(m.setupRequires, "editables")
	}
	if m.Build == nil {
		return m.setupRequires
	}
	return slices.Concat(m.Build.Requires, m.setupRequires)
}

// forTests goes by the names of the groups and extras, or else takes the first that has pytest.
func (m *manifest) forTests(groups, extras []string) []string {
	if named := forTests(groups, extras); len(named) > 0 {
		return named
	}
	isPytest := func(need any) bool { return packageOf(fmt.Sprint(need)) == "pytest" }
	for _, name := range slices.Sorted(slices.Values(slices.Concat(groups, extras))) {
		if slices.ContainsFunc(m.Groups[name], isPytest) || slices.ContainsFunc(m.Project.Extras[name], func(need string) bool { return isPytest(need) }) {
			return []string{name}
		}
	}
	return nil
}

// dependencies returns those of the package and of its tests.
func (m *manifest) dependencies() (needs []string) {
	seen := map[string]bool{}
	var addNamed func(name string)
	add := func(need string) {
		if needs = append(needs, need); packageOf(need) == interpreter.Canonical(m.Project.Name) {
			for extra := range strings.SplitSeq(lang.Capture(requirementExtras, need), ",") {
				addNamed(strings.TrimSpace(extra))
			}
		}
	}
	addNamed = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		for _, need := range m.Project.Extras[name] {
			add(need)
		}
		for _, item := range m.Groups[name] {
			if need, isText := item.(string); isText {
				add(need)
			} else if table, isTable := item.(map[string]any); isTable {
				other, _ := table["include-group"].(string)
				addNamed(other)
			}
		}
	}
	for _, need := range m.Project.Dependencies {
		add(need)
	}
	for _, name := range m.forTests(slices.Collect(maps.Keys(m.Groups)), slices.Collect(maps.Keys(m.Project.Extras))) {
		addNamed(name)
	}
	return needs
}
