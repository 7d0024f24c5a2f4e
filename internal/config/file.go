package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
)

// Limits on a configuration file.
const (
	MaxFileSize = 1 << 20
	// MaxFileEntries bounds the signs = and [, which begin keys and tables: parsing is quadratic in those.
	MaxFileEntries = 10_000
)

const (
	ownFile   = "mutbox.toml"
	pyproject = "pyproject.toml"
)

// A file is the configuration file in use.
type file struct {
	name string
	// ofProject is true if the project's author, not the user, may have written it.
	ofProject bool
	settings  map[string]setting
}

// readFile finds the configuration file and reads its keys. given is the value of -c.
func (l *loader) readFile(given string) error {
	path := absolute(l.start, given)
	switch {
	case given != "" && !paths.Touches(l.config.Root, path):
		return l.readGiven(given, path, false)
	case l.config.Untrusted && given != "":
		l.notice("%s belongs to the project, so --untrusted ignores it", given)
		return nil
	case l.config.Untrusted:
		if holds(l.config.Root, ownFile) {
			l.notice("%s belongs to the project, so --untrusted ignores it", ownFile)
		}
		if table, _ := readTable(pyproject, l.config.openInProject(pyproject)); table != nil {
			l.notice("[tool.mutbox] in %s belongs to the project, so --untrusted ignores it", pyproject)
		}
		return nil
	case given != "":
		return l.readGiven(given, path, true)
	}
	for _, name := range []string{ownFile, pyproject} {
		table, err := readTable(name, l.config.openInProject(name))
		switch {
		case l.file.name != "":
			if table != nil {
				l.notice("[tool.mutbox] in %s is ignored, since there is a %s", pyproject, ownFile)
			}
		case table != nil:
			if err := l.file.fill(name, true, table); err != nil {
				return err
			}
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	if l.file.name == "" {
		return l.readForeign()
	}
	return nil
}

func (l *loader) readGiven(name, path string, ofProject bool) error {
	table, err := readTable(name, l.config.opener(path))
	if err != nil {
		return err
	}
	if table == nil {
		return fault.Refuse("%s has no [tool.mutbox] table", name)
	}
	return l.file.fill(name, ofProject, table)
}

// openFlags keep a planted FIFO from blocking the open.
const openFlags = os.O_RDONLY | syscall.O_NONBLOCK

func (c *Config) opener(path string) func() (*os.File, error) {
	if !paths.Touches(c.Root, path) {
		return func() (*os.File, error) { return os.OpenFile(path, openFlags, 0) }
	}
	relative, _ := filepath.Rel(c.Root, paths.Resolve(path))
	return c.openInProject(relative)
}

// openInProject follows no symlink out of the project: a parse error could quote another file.
func (c *Config) openInProject(name string) func() (*os.File, error) {
	return func() (*os.File, error) {
		root, err := os.OpenRoot(c.Root)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		return root.OpenFile(name, openFlags, 0)
	}
}

// readText returns a file as UTF-8 without a byte order mark.
func readText(open func() (*os.File, error), limit int) ([]byte, error) {
	opened, err := open()
	if err != nil {
		return nil, fault.Cause(err)
	}
	defer opened.Close()
	if info, err := opened.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	raw, err := io.ReadAll(io.LimitReader(opened, int64(limit)+1))
	if err != nil {
		return nil, fault.Cause(err)
	}
	if len(raw) > limit {
		return nil, fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}

func entriesIn(text []byte) int {
	return bytes.Count(text, []byte("=")) + bytes.Count(text, []byte("["))
}

func tomlTable(name string, text []byte) (map[string]any, error) {
	if entriesIn(text) > MaxFileEntries {
		return nil, fault.Refuse("%s: more keys and tables than the limit of %d", name, MaxFileEntries)
	}
	document := map[string]any{}
	if err := toml.Unmarshal(text, &document); err != nil {
		return nil, syntaxError(name, text, err)
	}
	return document, nil
}

// readTable returns mutbox's keys, or nil for a pyproject.toml without any.
func readTable(name string, open func() (*os.File, error)) (map[string]any, error) {
	text, err := readText(open, MaxFileSize)
	if err != nil {
		return nil, fault.Refuse("%s: %w", name, err).WithHint("mend it, or name another file with -c FILE")
	}
	shared := filepath.Base(name) == pyproject
	if shared && !bytes.Contains(bytes.ToLower(text), []byte("mutbox")) {
		return nil, nil
	}
	document, err := tomlTable(name, text)
	if err != nil {
		return nil, err
	}
	tools, _ := document["tool"].(map[string]any)
	table, isTable := tools["mutbox"].(map[string]any)
	switch {
	case tools["mutbox"] != nil && !isTable:
		return nil, fault.Refuse("%s: tool.mutbox is not a table", name)
	case shared && !isTable:
		return nil, checkHeadings(name, "mutbox", document)
	case shared || isTable && len(document) == 1:
		return table, nil
	}
	return document, nil
}

func (f *file) fill(name string, ofProject bool, table map[string]any) error {
	*f = file{name: name, ofProject: ofProject, settings: map[string]setting{}}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if _, isTable := table[key].(map[string]any); isTable && (key == "mutbox" || key == "tool") {
			return fault.Refuse("%s: unknown key %q", name, key).WithHint("write the keys at the top of the file, under no heading")
		}
		option, err := optionOfKey(key)
		if err != nil {
			return within(name, err)
		}
		origin := name + ": " + key
		if earlier, twice := f.settings[option.Name]; twice {
			return fault.Refuse("%s and %s are the same key", earlier.origin, key).WithHint("keep one of them")
		}
		found := setting{source: FromFile, origin: origin}
		items, isArray := table[key].([]any)
		if found.split = isArray; !isArray {
			items = []any{table[key]}
		} else if option.Kind == Single || option.Kind == Switch {
			return fault.Refuse("%s: takes one value, not an array", origin)
		}
		for _, item := range items {
			value, ok := textOf(item)
			if !ok {
				return fault.Refuse("%s: takes text, a number, true or false", origin)
			}
			// The decimal point tells a share from a count.
			if _, isFloat := item.(float64); isFloat && option.Name == "sample" && !strings.Contains(value, ".") {
				value += ".0"
			}
			found.values = append(found.values, value)
		}
		f.settings[option.Name] = found
	}
	return nil
}

// ShapesResults reports whether a key of the file decides which mutants a run judges, or by which tests.
func ShapesResults(key string) bool {
	option, err := optionOfKey(key)
	return err == nil && (slices.Contains([]Group{Scope, Snapshot, Tests}, option.Group) || option.Name == "covered-only")
}

func optionOfKey(key string) (Option, error) {
	var keys []string
	for _, option := range Options {
		switch named := slices.Contains(option.longNames(), strings.ReplaceAll(key, "_", "-")); {
		case named && option.From(FromFile):
			return option, nil
		case named:
			return option, fault.Refuse("%s cannot be set in a file", key).WithHint("pass --%s", option.Name)
		case option.From(FromFile):
			keys = append(keys, option.longNames()...)
		}
	}
	refusal := fault.Refuse("unknown key %.80q", key)
	if nearest := Nearest(key, keys); nearest != "" {
		return Option{}, refusal.WithHint("did you mean %s?", nearest)
	}
	return Option{}, refusal.WithHint("keys are named like the flags in mutbox run --help-all")
}

func textOf(value any) (string, bool) {
	switch value := value.(type) {
	case string, int64, bool:
		return fmt.Sprint(value), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	}
	return "", false
}
