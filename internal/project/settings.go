package project

import (
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/jsonc"
	"go.yaml.in/yaml/v3"
	"gopkg.in/ini.v1"
)

// Settings is a parsed manifest. Tools disagree on the shapes of their keys, so a value of the wrong shape counts as missing.
type Settings map[string]any

// At returns the value that a chain of keys leads to, or nil.
func (s Settings) At(keys ...string) any {
	var value any = map[string]any(s)
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

// Words returns a list of strings, or one string split as INI lists are.
func (s Settings) Words(keys ...string) []string {
	var words []string
	switch value := s.At(keys...).(type) {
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

// Table returns the settings below a chain of keys, or nil.
func (s Settings) Table(keys ...string) Settings {
	table, _ := s.At(keys...).(map[string]any)
	return table
}

// Text returns a string, or "".
func (s Settings) Text(keys ...string) string {
	text, _ := s.At(keys...).(string)
	return text
}

// Strings returns all strings in a JSON value, at any depth, in the order of their keys.
func Strings(value any) (all []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			all = append(all, Strings(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, Strings(value[key])...)
		}
	}
	return all
}

var formats = map[string]func([]byte, any) error{
	".toml": toml.Unmarshal,
	".yaml": yaml.Unmarshal,
	".json": func(text []byte, value any) error { return json.Unmarshal(jsonc.ToJSON(text), value) },
}

// ParseSettings chooses the format by the file's extension. JSON may have comments, and INI is the fallback.
func ParseSettings(name, text string) (Settings, error) {
	parsed := map[string]any{}
	if unmarshal := formats[path.Ext(name)]; unmarshal != nil {
		err := unmarshal([]byte(text), &parsed)
		return parsed, err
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

// Settings reads a manifest. It returns nil for one that is missing or broken, and gives a notice for a broken one.
func (t *Tree) Settings(dir, file string) Settings {
	name := path.Join(dir, file)
	if !t.Has(name) {
		return nil
	}
	text, err := ReadText(t.Root, name)
	var parsed Settings
	if err == nil {
		parsed, err = ParseSettings(name, text)
	}
	if err != nil {
		t.NoticeUnusable(name, err)
		return nil
	}
	return parsed
}

// InFolder joins paths or globs to dir, and drops those that are malformed or leave the project.
// It also drops globs with braces, because nested ones take exponential time.
func InFolder(dir string, lists ...[]string) []string {
	var joined []string
	for _, list := range lists {
		for _, name := range list {
			if full := path.Join(dir, name); !path.IsAbs(name) && filepath.IsLocal(full) && !strings.Contains(name, "{") && doublestar.ValidatePattern(full) {
				joined = append(joined, full)
			}
		}
	}
	return joined
}
