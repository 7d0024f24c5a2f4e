package project

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/ini.v1"

	"mutbox/internal/fault"
)

// Settings is a TOML or INI file. Build backends disagree on the shapes of their keys, so any shape is accepted.
type Settings map[string]any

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

func (s Settings) Text(keys ...string) string {
	text, _ := s.At(keys...).(string)
	return text
}

func parseSettings(name, text string) (Settings, error) {
	parsed := Settings{}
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

func (t *Tree) Settings(dir, file string) Settings {
	name := path.Join(dir, file)
	if !t.Has(name) {
		return nil
	}
	text, err := ReadText(t.Root, name)
	var parsed Settings
	if err == nil {
		parsed, err = parseSettings(name, text)
	}
	if err != nil {
		t.Notice("%s is not used to find the code: %v", name, fault.Cause(err))
		return nil
	}
	return parsed
}

// InFolder joins paths or globs to dir, and drops those that are malformed or leave the
// Python's globs have no braces, and nested ones take exponential time.
func InFolder(dir string, lists ...[]string) []string {
	var joined []string
	for _, list := range lists {
		for _, name := range list {
			if full := path.Join(dir, name); !path.IsAbs(name) && IsInside(full) && !strings.Contains(name, "{") && doublestar.ValidatePattern(full) {
				joined = append(joined, full)
			}
		}
	}
	return joined
}
