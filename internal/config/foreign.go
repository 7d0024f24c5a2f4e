package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/ini.v1"

	"mutbox/internal/fault"
)

// A foreign is another tool's configuration, on its way to ours.
type foreign struct {
	name string
	// theirs loses each key that is used.
	theirs, ours map[string]any
	root         string
}

// A rival is a file that may hold such a configuration. read returns nil if it does not.
type rival struct {
	file, part string
	read       func(text []byte) (map[string]any, error)
	translate  func(*foreign)
}

func rivals() []rival {
	return append([]rival{
		{pyproject, "[tool.irradiate] in ", toolTable("irradiate"), (*foreign).fromPython},
		{pyproject, "[tool.mutmut] in ", toolTable("mutmut"), (*foreign).fromPython},
		{"setup.cfg", "[mutmut] in ", mutmutSection, (*foreign).fromPython},
		{".cargo/mutants.toml", "", tomlTable, (*foreign).fromCargo},
	}, strykerFiles()...)
}

// readForeign takes the first of the other tools' configurations. One that cannot be read is left, with a notice.
func (l *loader) readForeign() error {
	for _, r := range rivals() {
		text, err := readText(l.config.openInProject(r.file), MaxFileSize)
		if os.IsNotExist(err) {
			continue
		}
		if r.read == nil {
			if text, r.read = l.Evaluated, jsonTable; text == nil {
				l.config.Script = r.file
				return nil
			}
		}
		f := &foreign{name: r.part + r.file, ours: map[string]any{}, root: l.config.Root}
		if err == nil {
			f.theirs, err = r.read(text)
		}
		if err != nil && r.part == "" {
			l.notice("%s is not read: %v", f.name, err)
		}
		if err != nil || f.theirs == nil {
			continue
		}
		delete(f.theirs, "$schema")
		delete(f.theirs, "_comment")
		r.translate(f)
		if ignored := slices.Sorted(maps.Keys(f.theirs)); l.uses(Scope) {
			l.notice("there is no mutbox.toml, so %s gives the settings %s; ignored: %.500s",
				f.name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(f.ours)), ", "), "(none)"), cmp.Or(strings.Join(ignored, ", "), "nothing"))
		}
		return l.file.fill(f.name, true, f.ours)
	}
	return nil
}

func tomlTable(text []byte) (table map[string]any, err error) {
	if entriesIn(text) > MaxFileEntries {
		return nil, fault.Refuse("more keys and tables than the limit of %d", MaxFileEntries)
	}
	err = toml.Unmarshal(text, &table)
	return table, err
}

func toolTable(tool string) func([]byte) (map[string]any, error) {
	return func(text []byte) (map[string]any, error) {
		document, err := tomlTable(text)
		tools, _ := document["tool"].(map[string]any)
		table, _ := tools[tool].(map[string]any)
		return table, err
	}
}

func mutmutSection(text []byte) (map[string]any, error) {
	file, err := ini.LoadSources(ini.LoadOptions{AllowPythonMultilineValues: true, Insensitive: true, IgnoreInlineComment: true, SkipUnrecognizableLines: true}, text)
	if err != nil || !file.HasSection("mutmut") {
		return nil, err
	}
	table := map[string]any{}
	for _, key := range file.Section("mutmut").Keys() {
		table[key.Name()] = key.Value()
	}
	return table, nil
}

// take uses up a key, and returns its items. A text has one on each line.
func (f *foreign) take(key string) (items []string) {
	values, isList := f.theirs[key].([]any)
	if !isList {
		values = []any{f.theirs[key]}
	}
	for _, value := range values {
		text, ok := textOf(value)
		if !ok {
			return nil
		}
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" {
				items = append(items, line)
			}
		}
	}
	delete(f.theirs, key)
	return items
}

func (f *foreign) add(key string, items ...string) {
	for _, item := range items {
		list, _ := f.ours[key].([]any)
		f.ours[key] = append(list, item)
	}
}

// copy is for a key with one value.
func (f *foreign) copy(theirs, ours string) {
	if items := f.take(theirs); len(items) > 0 {
		f.ours[ours] = strings.Join(items, " ")
	}
}

// takePaths skips what is not there, such as the default in a copied configuration.
func (f *foreign) takePaths(key string) (paths []string) {
	for _, item := range f.take(key) {
		for _, name := range strings.FieldsFunc(item, func(r rune) bool { return r == ',' || r == ':' }) {
			if name = strings.TrimSpace(name); holds(f.root, name) {
				paths = append(paths, name)
			} else {
				f.theirs[fmt.Sprintf("%s (%s is missing)", key, name)] = nil
			}
		}
	}
	return paths
}

var stars = regexp.MustCompile(`\*+`)

// fromFnmatch rewrites a pattern whose * also matches a slash. A glob that matches a folder takes all that it holds.
func fromFnmatch(pattern string) string {
	body := strings.TrimRight(pattern, "*")
	return stars.ReplaceAllString(body, "{*,*/**/*}") + pattern[len(body):min(len(body)+1, len(pattern))]
}

// fromPython serves mutmut 2 and 3, and irradiate, which has their keys.
func (f *foreign) fromPython() {
	f.add("paths", slices.Concat(f.takePaths("paths_to_mutate"), f.takePaths("source_paths"))...)
	f.add("tests-dir", f.takePaths("tests_dir")...)
	f.add("pytest-args", slices.Concat(f.take("pytest_add_cli_args"), f.take("pytest_add_cli_args_test_selection"))...)
	for theirs, ours := range map[string]string{"do_not_mutate": "ignore", "only_mutate": "mutate"} {
		for _, pattern := range f.take(theirs) {
			f.add(ours, fromFnmatch(pattern))
		}
	}
	f.add("ignore", splitList(strings.Join(f.take("paths_to_exclude"), ","))...)
	f.add("skip-lines", f.take("do_not_mutate_patterns")...)
	f.copy("runner", "command")
	f.copy("mutate_only_covered_lines", "covered-only")
	f.copy("type_checker", "type-checker")
	f.copy("timeout_multiplier", "timeout-multiplier")
}

func (f *foreign) fromCargo() {
	f.add("mutate", f.take("examine_globs")...)
	f.add("ignore", f.take("exclude_globs")...)
	f.copy("timeout_multiplier", "timeout-multiplier")
	args := f.take("additional_cargo_args")
	for _, feature := range f.take("features") {
		args = append(args, "--features="+feature)
	}
	for _, key := range []string{"all_features", "no_default_features"} {
		if slices.Contains(f.take(key), "true") {
			args = append(args, "--"+strings.ReplaceAll(key, "_", "-"))
		}
	}
	if args = append(args, f.take("additional_cargo_test_args")...); len(args) > 0 {
		if strings.Contains(string(manifest(path.Join(f.root, "Cargo.toml"))), "[workspace") {
			args = slices.Insert(args, 0, "--workspace")
		}
		f.add("command", slices.Concat([]string{"cargo", "test"}, args)...)
	}
}
