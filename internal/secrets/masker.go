// Package secrets keeps the values of a user's variables and credential files out of all that mutbox writes.
package secrets

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	// Shortest is the length below which a value is a switch or a number, which would be found all over the output.
	Shortest = 6
	// A mutant may slice a value, so a piece is masked too if it is two thirds of the value or has this length.
	longPiece = 16
	// Test runners cut long text short. At an ellipsis, or at the end of a line this long, any piece is masked.
	longLine = 100
	// maxIndexedPieces bounds the memory for pieces, and maxPiecesAlike the time for a value that repeats itself.
	maxIndexedPieces, maxPiecesAlike = 1 << 20, 16
)

// A Value is a secret under the name by which its owner knows it.
type Value struct{ Name, Text string }

// A Masker replaces values by their names, as in "[hidden API_KEY]". A piece is "[hidden API_KEY 0:12]", so that Unmask
// can restore a test's ID exactly. A nil Masker changes nothing.
type Masker struct {
	byName map[string]string
	// starts has the places in the values at which each run of Shortest bytes begins.
	starts map[string][]place
	pieces int
}

type place struct {
	*Value
	offset, shortestPiece int
}

// NewMasker returns nil if no value is long enough to mask.
func NewMasker(values []Value) *Masker {
	m := &Masker{byName: map[string]string{}, starts: map[string][]place{}}
	seen, uses := map[string]bool{}, map[string]int{}
	for _, value := range values {
		name := notInName.ReplaceAllString(value.Name, "_")
		for _, text := range spellings(value.Text) {
			if len(text) < Shortest || seen[text] {
				continue
			}
			seen[text] = true
			unique := name
			if uses[name]++; uses[name] > 1 {
				unique = fmt.Sprintf("%s#%d", name, uses[name])
			}
			m.add(&Value{unique, text})
		}
	}
	if len(seen) == 0 {
		return nil
	}
	return m
}

var (
	notInName = regexp.MustCompile(`[^\w.-]+|^$`)
	// inURL finds a password, a token that stands for the user, and the values of a query.
	inURL  = regexp.MustCompile(`://[^/@:\s]*:([^/\s]+)@|://([^/@:\s]{16,})@|[?&;](?i:\w*(?:pass|pwd|secret|token|key|sig)\w*)=([^&;\s]+)`)
	isPath = regexp.MustCompile(`^/[a-zA-Z]+/`)
	masked = regexp.MustCompile(`\[hidden ([\w.#-]+)(?: (\d+):(\d+))?\]`)
)

// spellings returns the forms in which a program is likely to print a value, or the secret part of it.
func spellings(text string) []string {
	parts := []string{text}
	for _, found := range inURL.FindAllStringSubmatch(text, -1) {
		part := found[1] + found[2] + found[3]
		decoded, _ := url.PathUnescape(part)
		parts = append(parts, part, decoded)
	}
	if strings.Contains(text, "\n") {
		for line := range strings.Lines(text) {
			parts = append(parts, strings.TrimSpace(line))
		}
	}
	if !strings.Contains(text, "/") {
		// A program may take a list or a login apart, as in "first-key,second-key" and "Bearer token".
		items := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;: ", r) })
		parts = append(parts, slices.DeleteFunc(items, func(item string) bool { return !looksRandom(item) })...)
	}
	all := parts
	for _, part := range parts {
		if len(part) < Shortest {
			continue
		}
		inJSON, _ := json.Marshal(part) // a string always has a form in JSON
		quoted := strconv.Quote(part)
		all = append(all, string(inJSON[1:len(inJSON)-1]), quoted[1:len(quoted)-1], singleQuoted.Replace(part), url.QueryEscape(part))
		all = append(all, asciiSpellings(singleQuoted.Replace(part))...)
		// A mutant may change the letter case.
		if looksRandom(part) {
			all = append(all, strings.ToLower(part), strings.ToUpper(part))
		}
	}
	return all
}

// asciiSpellings escapes what is not ASCII: by byte, as in Python's bytes; by letter, as in pytest's IDs; and as JSON does.
func asciiSpellings(text string) []string {
	var byByte, inJSON strings.Builder
	for _, letter := range text {
		if letter <= unicode.MaxASCII {
			byByte.WriteRune(letter)
			inJSON.WriteRune(letter)
			continue
		}
		for _, unit := range []byte(string(letter)) {
			fmt.Fprintf(&byByte, `\x%02x`, unit)
		}
		for _, unit := range utf16.AppendRune(nil, letter) {
			fmt.Fprintf(&inJSON, `\u%04x`, unit)
		}
	}
	return []string{byByte.String(), strings.ReplaceAll(inJSON.String(), `\u00`, `\x`), inJSON.String()}
}

// looksRandom tells a token from a word or a number, whose other forms would be found in ordinary text.
func looksRandom(text string) bool {
	return len(text) >= longPiece || strings.ContainsFunc(text, unicode.IsDigit) && strings.ContainsFunc(text, unicode.IsLetter)
}

var singleQuoted = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// IsEmpty reports whether it knows no secret.
func (m *Masker) IsEmpty() bool { return m == nil || len(m.byName) == 0 }

func (m *Masker) add(value *Value) {
	m.byName[value.Name] = value.Text
	shortest := min(len(value.Text), max(Shortest+2, min(longPiece, len(value.Text)*2/3)))
	// The pieces of a path are in every traceback.
	if isPath.MatchString(value.Text) {
		m.starts[value.Text[:Shortest]] = append(m.starts[value.Text[:Shortest]], place{value, 0, len(value.Text)})
		return
	}
	for offset := 0; offset == 0 || offset+Shortest <= len(value.Text) && m.pieces < maxIndexedPieces; offset++ {
		if start := value.Text[offset : offset+Shortest]; offset == 0 || len(m.starts[start]) < maxPiecesAlike {
			m.starts[start] = append(m.starts[start], place{value, offset, shortest})
			m.pieces++
		}
	}
}

// Mask hides every value in the text. What is masked already stays as it is.
func (m *Masker) Mask(text string) string {
	if m == nil {
		return text
	}
	var out strings.Builder
	done := 0
	for _, span := range masked.FindAllStringSubmatchIndex(text, -1) {
		if m.byName[text[span[2]:span[3]]] != "" {
			m.maskInto(&out, text[done:span[0]])
			out.WriteString(text[span[0]:span[1]])
			done = span[1]
		}
	}
	m.maskInto(&out, text[done:])
	return out.String()
}

func (m *Masker) maskInto(out *strings.Builder, text string) {
	done := 0
	for at := 0; at+Shortest <= len(text); at++ {
		found, length := m.longestAt(text, at)
		if length == 0 || at+length <= done {
			continue
		}
		// Two values may overlap, and then the second is masked from where the first ends.
		covered := max(done-at, 0)
		out.WriteString(text[min(done, at):at])
		if covered == 0 && length == len(found.Text) {
			fmt.Fprintf(out, "[hidden %s]", found.Name)
		} else {
			fmt.Fprintf(out, "[hidden %s %d:%d]", found.Name, found.offset+covered, found.offset+length)
		}
		done = at + length
		at = max(at, done-longPiece)
	}
	out.WriteString(text[done:])
}

// longestAt returns the longest value, or piece of one, that starts at a place in the text.
func (m *Masker) longestAt(text string, at int) (best place, longest int) {
	for _, p := range m.starts[text[at:at+Shortest]] {
		rest, length := p.Text[p.offset:], 0
		for length < min(len(rest), len(text)-at) && rest[length] == text[at+length] {
			length++
		}
		if (length >= p.shortestPiece || isCut(text[:at], text[at+length:])) && (length > longest || length == longest && length == len(p.Text)) {
			best, longest = p, length
		}
	}
	return best, longest
}

func isCut(before, after string) bool {
	for _, ellipsis := range []string{"...", "…"} {
		if strings.HasSuffix(before, ellipsis) || strings.HasPrefix(after, ellipsis) {
			return true
		}
	}
	return after == "" && len(before) >= longLine
}

// Unmask gives back the text that Mask took.
func (m *Masker) Unmask(text string) string {
	if m == nil {
		return text
	}
	return masked.ReplaceAllStringFunc(text, func(mark string) string {
		found := masked.FindStringSubmatch(mark)
		value, known := m.byName[found[1]]
		start, _ := strconv.Atoi(found[2])
		end, err := strconv.Atoi(found[3])
		if err != nil {
			end = len(value)
		}
		if !known || start > end || end > len(value) {
			return mark
		}
		return value[start:end]
	})
}
