package config

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"mutbox/internal/fault"
)

// syntaxError says where text stops being TOML, and how to mend it.
func syntaxError(name string, text []byte, err error) error {
	const quoting = "text stands in straight quotes, and in single ones if it has a backslash: key = 'text'"
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	positioned, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fault.Refuse("%s: not valid TOML: %s", name, cause)
	}
	row, column := positioned.Position()
	hint := "each line is key = value; " + quoting
	lines := bytes.SplitN(text, []byte("\n"), row+1)
	if row <= len(lines) && column <= len(lines[row-1]) {
		switch found, size := utf8.DecodeRune(lines[row-1][column-1:]); {
		case found == '\r' && column < len(lines[row-1]):
			hint = "save the file with LF or CRLF line ends"
		case found == utf8.RuneError && size == 1:
			cause, hint = "a byte is not UTF-8", "save the file as UTF-8"
		case size > 1:
			// The parser names the first byte alone, as another character.
			return fault.Refuse("%s:%d:%d: not valid TOML: unexpected character %#U", name, row, column, found).
				WithHint("retype it as a plain space or quote; %s", quoting)
		}
	}
	return fault.Refuse("%s:%d:%d: not valid TOML: %s", name, row, column, cause).WithHint("%s", hint)
}

// checkHeadings refuses a table of pyproject.toml that is meant for a tool and would be passed over.
func checkHeadings(name, tool string, document map[string]any) error {
	for _, outer := range slices.Sorted(maps.Keys(document)) {
		table, isTable := document[outer].(map[string]any)
		heading := ""
		if isTable && strings.EqualFold(outer, tool) {
			heading = outer
		}
		for _, inner := range slices.Sorted(maps.Keys(table)) {
			if strings.EqualFold(strings.TrimSuffix(outer, "s"), "tool") && strings.EqualFold(inner, tool) {
				heading = outer + "." + inner
			}
		}
		if heading != "" {
			return fault.Refuse("%s: unknown table [%s]", name, heading).WithHint("did you mean [tool.%s]?", tool)
		}
	}
	return nil
}
