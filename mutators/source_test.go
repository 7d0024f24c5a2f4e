package mutators

import (
	"strings"
	"testing"
)

func TestApplyKeepsTheFilesOwnBytes(t *testing.T) {
	for _, c := range []struct{ raw, holds string }{
		{"f('é', a + b, a + b)\n", "é"},
		{"\uFEFF# coding: UTF_8\r\nf('é', a + b)\r\n", "é"},
		{"# -*- coding: latin-1 -*-\nf('\xe9', a + b)\n", "é"},
		{"#!/bin/python\r\n# vim: set fileencoding=cp1252 :\r\nf('\x80', a + b)", "€"},
		{"\n# coding=iso8859_15\nf('\xa4', a + b)", "€"},
		{"# coding: sjis\nf('\x95\x5c', a + b)", "表"},
		{"import a\n# coding: latin-1\nf('é', a + b)", "é"},
	} {
		s := must(Decode("A.PY", []byte(c.raw)))
		if !strings.Contains(s.Text, "'"+c.holds+"'") || strings.HasPrefix(s.Text, byteOrderMark) {
			t.Errorf("%q was read as %q", c.raw, s.Text)
		}
		if got := string(s.Apply(must(Mutate(s, only("arithmetic")))...)); got != strings.ReplaceAll(c.raw, "+", "-") {
			t.Errorf("%q became %q", c.raw, got)
		}
	}
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	for raw, want := range map[string]string{
		"a = '\xe9'":                  "is not valid UTF-8",
		"# coding: klingon\n":         `"klingon", which mutbox cannot read`,
		"# coding: ascii\na = '\xe9'": "is not valid in the encoding",
		"\uFEFF# coding: latin-1\n":   "byte order mark",
	} {
		if _, err := Decode("a.py", []byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", raw, err, want)
		}
	}
	if _, err := Decode("a.txt", nil); err == nil {
		t.Error("decoded a file in no language")
	}
}

func TestCRLFGivesTheSameMutantsWithItsOwnLineEnds(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n")
	for _, text := range fixtureTexts() {
		unix, windows := source(text), source(crlf.Replace(text))
		want, got := must(Mutate(unix, only("all"))), must(Mutate(windows, only("all")))
		if len(got) != len(want) {
			t.Fatalf("got %d mutants, want %d, of\n%s", len(got), len(want), text)
		}
		for i, m := range want {
			if got[i].ID != m.ID || got[i].Ignored != m.Ignored || string(windows.Apply(got[i])) != crlf.Replace(string(unix.Apply(m))) {
				t.Errorf("%s became %q", describe(unix, m), describe(windows, got[i]))
			}
		}
	}
}

func TestPositionCountsUTF16(t *testing.T) {
	s := source("\uFEFFa\r\né🌶b\n")
	for offset, want := range map[int][2]int{0: {1, 1}, 1: {1, 2}, 3: {2, 1}, 9: {2, 4}, len(s.Text): {3, 1}} {
		if line, column := s.Position(offset); [2]int{line, column} != want {
			t.Errorf("offset %d: got %d:%d, want %v", offset, line, column, want)
		}
	}
}

// If a column cost a pass over its line, this would take hours.
func TestPositionsOnALongLine(t *testing.T) {
	const item = "'é🌶',"
	s := source(strings.Repeat(item, MaxFileSize/len(item)))
	for i := range MaxFileSize / len(item) {
		if line, column := s.Position(i * len(item)); line != 1 || column != 1+6*i {
			t.Fatalf("item %d: got %d:%d", i, line, column)
		}
	}
}
