package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/reports"
)

// MaxListSize bounds an accepted list.
const MaxListSize = 64 << 20

// An Entry is one accepted mutant, in Redproof's format with our ID and anchor added.
type Entry struct {
	FileName    string           `json:"fileName"`
	MutatorName string           `json:"mutatorName"`
	Replacement *string          `json:"replacement"`
	Location    reports.Location `json:"location"`
	Reason      string           `json:"reason,omitempty"`
	ID          string           `json:"id,omitempty"`
	Anchor      string           `json:"anchor,omitempty"`
}

func (e Entry) String() string {
	return fmt.Sprintf("%.200s:%d:%d %.40s", e.FileName, e.Location.Start.Line, e.Location.Start.Column, e.MutatorName)
}

// A List is the file of accepted mutants.
type List struct {
	Entries []Entry
	// Name is what messages call the file. Its paths start from Cwd, a folder in the project's Root.
	Name, Root, Cwd string
}

// Parse checks a list's text, and adds its entries.
func (l *List) Parse(text []byte) error {
	var items []json.RawMessage
	if err := json.Unmarshal(text, &items); err != nil || items == nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && len(bytes.TrimSpace(text)) > 0 {
			return fault.Refuse("%s:%d: %w", l.Name, 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
		}
		return fault.Refuse("%s is not a JSON array", l.Name).WithHint("a list with no entries is []")
	}
	seen := map[any]int{}
	for i, item := range items {
		entry, err := l.parseEntry(item)
		if err != nil {
			return fault.Refuse("%s: entry %d (%s) %w", l.Name, i+1, entry, err)
		}
		// Entries are told apart by ID and anchor together: stored locations go stale, and wrapping a line can move an ID.
		var key any = entry.ID + " " + entry.Anchor
		if entry.ID == "" {
			key = change{l.pathOf(entry), *entry.Replacement, entry.Location}
		}
		if first := seen[key]; first > 0 {
			return l.repeated(i, entry, first-1)
		}
		seen[key], l.Entries = i+1, append(l.Entries, entry)
	}
	return nil
}

func (l *List) repeated(index int, entry Entry, first int) error {
	return fault.Refuse("%s: entry %d (%s) repeats entry %d", l.Name, index+1, entry, first+1).WithHint("remove one of them")
}

func (l *List) parseEntry(item []byte) (entry Entry, err error) {
	decoder := json.NewDecoder(bytes.NewReader(item))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&entry); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return entry, fmt.Errorf("has a JSON %s as its %s", wrong.Value, cmp.Or(wrong.Field, "whole"))
		}
		return entry, fmt.Errorf("has an %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	start, end := entry.Location.Start, entry.Location.End
	entry.ID, entry.Anchor = strings.ToLower(entry.ID), strings.ToLower(entry.Anchor)
	switch name := l.pathOf(entry); {
	case entry.FileName == "" || entry.MutatorName == "" || entry.Replacement == nil:
		return entry, errors.New("needs a fileName, a mutatorName and a replacement")
	case min(start.Line, start.Column, end.Line, end.Column) < 1 || comparePositions(start, end) > 0:
		return entry, errors.New("needs a location with a start and then an end, with lines and columns from 1")
	case !filepath.IsLocal(name) || strings.Contains(name, ":/"):
		return entry, errors.New("points outside the project")
	}
	return entry, nil
}

func comparePositions(a, b reports.Position) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

// pathOf returns an entry's file relative to the project's folder.
func (l *List) pathOf(e Entry) string { return l.fromRoot(strings.ReplaceAll(e.FileName, `\`, "/")) }

func (l *List) fromRoot(name string) string {
	if !path.IsAbs(name) {
		return path.Join(l.Cwd, name)
	}
	relative, _ := filepath.Rel(l.Root, name) // both are absolute
	return relative
}

// Write sorts the entries, and gives each a line, which keeps merges simple.
func (l *List) Write(w io.Writer) error {
	slices.SortStableFunc(l.Entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.FileName, b.FileName), comparePositions(a.Location.Start, b.Location.Start),
			comparePositions(a.Location.End, b.Location.End), cmp.Compare(*a.Replacement, *b.Replacement))
	})
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	separator := "\n  "
	for _, entry := range l.Entries {
		text.WriteString(separator)
		if err := encoder.Encode(entry); err != nil {
			return err
		}
		text.Truncate(text.Len() - 1)
		separator = ",\n  "
	}
	_, err := fmt.Fprintf(w, "[%s\n]\n", reports.InertJSON(text.Bytes()))
	return err
}
