package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/ini.v1"

	"mutbox/internal/fault"
	"mutbox/internal/project"
)

// A foreign is another tool's configuration while it is being translated.
type foreign struct {
	name string
	// theirs has the keys that are not translated yet, and ours the result.
	theirs, ours map[string]any
	// dir is the package in root that holds the file, or "".
	root, dir string
	// fault is set if a value that decides the gate cannot be understood.
	fault error
}

// A rival is a file that may hold another tool's configuration. read returns nil if it holds none. If the file is a
// program, read itself is nil.
type rival struct {
	dir, file, part string
	read            func(name string, text []byte) (map[string]any, error)
	translate       func(*foreign)
}

func (r rival) path() string { return path.Join(r.dir, r.file) }

// rivals puts the chosen package's Stryker file first, since Stryker is run in each package of a workspace.
func (l *loader) rivals() (files []rival) {
	dir := l.config.Cwd
	if given := l.early("cwd").last(); given != "" {
		l.base = l.start
		dir, _ = l.packageFolder(given) // A wrong one is refused when the option is applied.
	}
	if dir != "" && dir != "." {
		files = strykerFiles(dir)
	}
	files = slices.Concat(files, []rival{
		{"", pyproject, "[tool.irradiate] in ", toolTable("irradiate"), (*foreign).fromPython},
		{"", pyproject, "[tool.mutmut] in ", toolTable("mutmut"), (*foreign).fromPython},
		{"", "setup.cfg", "[mutmut] in ", mutmutSection, (*foreign).fromPython},
		{"", ".cargo/mutants.toml", "", tomlTable, (*foreign).fromCargo},
	}, strykerFiles(""))
	return slices.DeleteFunc(files, func(r rival) bool { return !holds(l.config.Root, r.path()) })
}

// readForeign takes the first of the other tools' configurations. One that cannot be read is refused,
// since it may hold the threshold or the scope.
func (l *loader) readForeign() error {
	files := l.rivals()
	for i, r := range files {
		found, err := l.readRival(r)
		if err != nil {
			return fault.Refuse("%w", err).WithHint("%s", cmp.Or(fault.HintOf(err), "mend it, or write a mutbox.toml, which may be empty"))
		} else if !found {
			continue
		}
		for _, other := range files[i+1:] {
			if !r.isStryker() && l.dropsThreshold(other) {
				return fault.Refuse("%s may set a threshold, but it is not read, since %s comes first", other.path(), r.part+r.path()).
					WithHint("write a mutbox.toml with the settings of both, or give --fail-under N, where 0 sets no floor")
			}
			if other.part == "" && l.uses(Gating) {
				l.notice("%s is not read, since %s comes first; a mutbox.toml can hold the settings of both", other.path(), r.part+r.path())
			}
		}
		break
	}
	return nil
}

func (l *loader) readRival(r rival) (found bool, err error) {
	f := &foreign{name: r.part + r.path(), ours: map[string]any{}, root: l.config.Root, dir: r.dir}
	text, err := readText(l.config.openInProject(r.path()), MaxFileSize)
	switch {
	case err != nil && r.part != "":
		// Other programs share this file, and nothing says that it has a part for this tool.
		l.notice("%s is not read: %v", r.path(), err)
		return false, nil
	case err != nil:
		return false, within(r.path(), err)
	case r.read == nil && l.Evaluated == nil:
		l.config.Script, l.config.ScriptMayGate = r.path(), mayGate(text)
		return true, nil
	case r.read == nil:
		text, r.read = l.Evaluated, jsonTable
	}
	if f.theirs, err = r.read(r.path(), text); err != nil || f.theirs == nil {
		return false, err
	}
	delete(f.theirs, "$schema")
	delete(f.theirs, "_comment")
	if r.translate(f); f.fault != nil {
		return false, within(f.name, f.fault)
	}
	if ignored := slices.Sorted(maps.Keys(f.theirs)); l.uses(Scope) {
		l.notice("there is no mutbox.toml, so %s gives the settings %s; ignored: %.500s",
			f.name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(f.ours)), ", "), "(none)"), cmp.Or(strings.Join(ignored, ", "), "nothing"))
	}
	return true, l.file.fill(f.name, true, f.ours)
}

// toolTable parses only a file that seems to have the tool's table, so a fault elsewhere is left to others.
func toolTable(tool string) func(string, []byte) (map[string]any, error) {
	mention := regexp.MustCompile(`(?i)tool\W+` + tool + `|(?m:^\s*` + tool + `\s*[.=])`)
	return func(name string, text []byte) (map[string]any, error) {
		if !mention.Match(text) {
			return nil, nil
		}
		document, err := tomlTable(name, text)
		tools, _ := document["tool"].(map[string]any)
		if table, isTable := tools[tool].(map[string]any); isTable || err != nil {
			return table, err
		}
		return nil, checkHeadings(name, tool, document)
	}
}

var (
	evenLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// mutmutLines matches the heading and the lines up to the next one.
	mutmutLines = regexp.MustCompile(`(?im)^[ \t]*\[mutmut\].*(\n([^\[\n].*)?)*`)
	// idleLine matches an empty line or a comment. Neither ends a value of several lines.
	idleLine = regexp.MustCompile(`(?m)^[ \t]*([#;].*)?\n`)
)

// mutmutSection reads as Python's configparser does, to which a bare CR ends a line too.
func mutmutSection(name string, text []byte) (map[string]any, error) {
	section := mutmutLines.FindString(evenLineEnds.Replace(string(text)))
	if section == "" {
		return nil, nil
	}
	options := ini.LoadOptions{AllowPythonMultilineValues: true, Insensitive: true, IgnoreInlineComment: true, IgnoreContinuation: true, ReaderBufferSize: len(section) + 1}
	// A line goes on with a value only if it is indented more than the keys are.
	heading, body, _ := strings.Cut(idleLine.ReplaceAllString(section+"\n", ""), "\n")
	indent := strings.TrimSuffix(body, strings.TrimLeft(body, " \t"))
	file, err := ini.LoadSources(options, []byte(heading+strings.ReplaceAll("\n"+body, "\n"+indent, "\n")))
	if err != nil {
		return nil, fault.Refuse("%s: [mutmut] is not valid: %.200s", name, strings.TrimSpace(err.Error()))
	}
	table := map[string]any{}
	for _, key := range file.Section("mutmut").Keys() {
		table[key.Name()] = key.Value()
	}
	return table, nil
}

// take removes a key from theirs, and returns its items. A text value has one item on each line.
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

// copy translates a key that has one value.
func (f *foreign) copy(theirs, ours string) {
	if items := f.take(theirs); len(items) > 0 {
		f.ours[ours] = strings.Join(items, " ")
	}
}

// takePaths takes a list of paths, and skips those that do not exist, such as the default in a copied configuration.
func (f *foreign) takePaths(key string) (found []string) {
	for _, item := range f.take(key) {
		for _, name := range strings.FieldsFunc(item, func(r rune) bool { return r == ',' || r == ':' }) {
			if name = strings.TrimSpace(name); holds(f.root, name) {
				found = append(found, name)
			} else {
				f.theirs[fmt.Sprintf("%s (%s is missing)", key, name)] = nil
			}
		}
	}
	return found
}

var stars = regexp.MustCompile(`\*+`)

// fromFnmatch rewrites a pattern whose * also matches a slash. A glob that matches a folder takes all that it holds.
func fromFnmatch(pattern string) string {
	body := strings.TrimRight(pattern, "*")
	return stars.ReplaceAllString(body, "{*,*/**/*}") + pattern[len(body):min(len(body)+1, len(pattern))]
}

// fromPython translates the keys of mutmut 2 and 3, which irradiate shares.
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
		if manifest, _ := project.ReadText(f.root, "Cargo.toml"); strings.Contains(manifest, "[workspace") {
			args = slices.Insert(args, 0, "--workspace")
		}
		f.add("command", slices.Concat([]string{"cargo", "test"}, args)...)
	}
}
