// Package mutators turns source text into mutants. It reads no files and runs no code.
package mutators

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"mutbox/mutators/internal/golang"
	"mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/javascript"
	"mutbox/mutators/internal/python"
	"mutbox/mutators/internal/ruby"
	"mutbox/mutators/internal/rust"
)

// A Language is named as the report schema spells it.
type Language string

// The languages.
const (
	Python     Language = "python"
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
	Go         Language = "go"
	Ruby       Language = "ruby"
	Rust       Language = "rust"
)

var grammars = map[Language]*grammar.Grammar{
	Python:     &python.Grammar,
	JavaScript: &javascript.JavaScript,
	TypeScript: &javascript.TypeScript,
	Go:         &golang.Grammar,
	Ruby:       &ruby.Grammar,
	Rust:       &rust.Grammar,
}

// LanguageOf tells a file's language by its extension, in any letter case. For a component, only Decode can tell TypeScript from JavaScript.
func LanguageOf(path string) (Language, bool) {
	extension := strings.ToLower(filepath.Ext(path))
	for language, g := range grammars {
		if slices.Contains(g.Extensions, extension) {
			return language, true
		}
	}
	return "", false
}

const byteOrderMark = "\uFEFF"

// A Source is a decoded file. Make one with Decode.
type Source struct {
	Path     string
	Language Language
	Text     string // UTF-8, with no byte order mark and with the file's own line ends

	encoding   encoding.Encoding // nil for UTF-8
	marked     bool
	lineStarts []int
	wide       []wideEnd
}

// A wideEnd is where a character of several bytes ends, and how many more bytes than UTF-16 units the text has up to there.
type wideEnd struct{ offset, surplus int }

func (s *Source) grammar() *grammar.Grammar {
	g := grammars[s.Language]
	return cmp.Or(g.Variants[strings.ToLower(filepath.Ext(s.Path))], g)
}

// Decode reads a file's bytes as its language would. Its errors do not repeat the path.
func Decode(path string, raw []byte) (*Source, error) {
	language, ok := LanguageOf(path)
	if !ok {
		return nil, errors.New("is in no language that mutbox knows")
	}
	s := &Source{Path: path, Language: language}
	raw, s.marked = bytes.CutPrefix(raw, []byte(byteOrderMark))
	if declared := grammars[language].Encoding; declared != nil {
		var err error
		if raw, err = s.transcode(raw, declared(raw)); err != nil {
			return nil, err
		}
	}
	if !utf8.Valid(raw) {
		return nil, errors.New("is not valid UTF-8, and declares no other encoding")
	}
	s.setText(string(raw))
	return s, nil
}

func (s *Source) setText(text string) {
	s.Text, s.lineStarts = text, []int{0}
	if slices.ContainsFunc(s.scripts(), func(script grammar.Script) bool { return script.Typed }) {
		s.Language = TypeScript
	}
	surplus := 0
	for i, r := range s.Text {
		if size := utf8.RuneLen(r); size > 1 {
			surplus += size - utf16.RuneLen(r)
			s.wide = append(s.wide, wideEnd{i + size, surplus})
		} else if r == '\n' {
			s.lineStarts = append(s.lineStarts, i+1)
		}
	}
}

func (s *Source) transcode(raw []byte, name string) ([]byte, error) {
	if name == "" {
		return raw, nil
	}
	if s.marked {
		return nil, fmt.Errorf("starts with a UTF-8 byte order mark, but declares the encoding %q", name)
	}
	s.encoding, _ = ianaindex.IANA.Encoding(name) // nil covers both the unknown and the unsupported
	if s.encoding == nil {
		return nil, fmt.Errorf("declares the encoding %q, which mutbox cannot read", name)
	}
	// Decoders replace bad bytes in silence; only the way back shows that nothing was lost.
	if text, err := s.encoding.NewDecoder().Bytes(raw); err == nil {
		if back, err := s.encoding.NewEncoder().Bytes(text); err == nil && bytes.Equal(back, raw) {
			return text, nil
		}
	}
	return nil, fmt.Errorf("is not valid in the encoding that it declares, %q", name)
}

// Apply returns the file's bytes, in its own encoding, with mutants that do not overlap.
func (s *Source) Apply(ms ...Mutant) []byte {
	ms = slices.SortedStableFunc(slices.Values(ms), func(a, b Mutant) int { return cmp.Compare(a.Start, b.Start) })
	out := make([]byte, 0, len(s.Text)+len(byteOrderMark))
	if s.marked {
		out = append(out, byteOrderMark...)
	}
	done := 0
	for _, m := range ms {
		out = append(append(out, s.Text[done:m.Start]...), m.Replacement...)
		done = m.End
	}
	out = append(out, s.Text[done:]...)
	if s.encoding != nil {
		// Replacements hold only ASCII and the file's own text, which Decode saw this encoder take.
		out, _ = encoding.ReplaceUnsupported(s.encoding.NewEncoder()).Bytes(out)
	}
	return out
}

// Position returns the line and the UTF-16 column of an offset in Text, both from 1.
func (s *Source) Position(offset int) (line, column int) {
	line = s.line(offset)
	return line, 1 + s.unitsBefore(offset) - s.unitsBefore(s.lineStarts[line-1])
}

// unitsBefore counts UTF-16 units without reading the text, since one line can hold all the mutants of a file.
func (s *Source) unitsBefore(offset int) int {
	if i := sort.Search(len(s.wide), func(i int) bool { return s.wide[i].offset > offset }); i > 0 {
		return offset - s.wide[i-1].surplus
	}
	return offset
}

func (s *Source) line(offset int) int { return sort.SearchInts(s.lineStarts, offset+1) }
