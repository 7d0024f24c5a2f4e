package mutators

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func rubySource(text string) *Source { return must(Decode("a.rb", []byte(text))) }

func eachRubyFixture(t *testing.T, check func(t *testing.T, text string)) {
	t.Helper()
	for _, path := range must(filepath.Glob("testdata/ruby/*/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) { check(t, string(must(txtar.ParseFile(path)).Files[0].Data)) })
	}
}

func TestRubyMutantsParseAgain(t *testing.T) {
	eachRubyFixture(t, func(t *testing.T, text string) {
		s := rubySource(text)
		for _, m := range must(Mutate(s, only("all"))) {
			if _, _, err := grammars[Ruby].Read(string(s.Apply(m)), Build{}); err != nil {
				t.Errorf("%s: %v", describe(s, m), err)
			}
		}
	})
}

func TestRubyLineEndsAndMarkChangeNoID(t *testing.T) {
	ids := func(text string) (list []string) {
		for _, m := range must(Mutate(rubySource(text), only("all"))) {
			list = append(list, m.ID+m.Ignored)
		}
		return list
	}
	eachRubyFixture(t, func(t *testing.T, text string) {
		if want, got := ids(text), ids(byteOrderMark+strings.ReplaceAll(text, "\n", "\r\n")); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestRubyFunctionNames(t *testing.T) {
	const text = `module Shop
  class Cart::Line
    A = 1
    def total(a = 2) = 3
    def self.slip() <<~TEXT end
      #{4}
    TEXT
    define_method(:size) { 5 }
  end
end`
	var got []string
	for _, m := range must(Mutate(rubySource(text), only("number_sign"))) {
		got = append(got, m.Function)
	}
	if want := []string{"", "", "Shop.Cart::Line.total", "Shop.Cart::Line.slip", "Shop.Cart::Line.size"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestRubyEncodingComments(t *testing.T) {
	for _, c := range []struct{ head, raw, want string }{
		{"# encoding: ISO-8859-1", "\xe9", "é"},
		{"#!/usr/bin/env ruby\n# -*- coding: Windows-31J -*-", "\x82\xa0", "あ"},
		{"# coding: binary", "\xff", "ÿ"},
		{"# coding: ascii-8bit", "é", "é"},
		{"# The second line counts only after a shebang.\n# coding: iso-8859-1", "é", "é"},
	} {
		s := rubySource(c.head + "\nf '" + c.raw + "', true\n")
		mutated := s.Apply(must(Mutate(s, only("boolean")))...)
		if !strings.Contains(s.Text, "'"+c.want+"'") || string(mutated) != c.head+"\nf '"+c.raw+"', false\n" {
			t.Errorf("%q is read as %q and written as %q", c.head, s.Text, mutated)
		}
	}
}

// Unguarded, tree-sitter's scanner ends the process on some of these.
func TestRubyHeredocsThatOverflowTheParser(t *testing.T) {
	if got := must(Mutate(rubySource(`a <<"`+strings.Repeat("b", 300)+"\"\nf true\n"), only("boolean"))); len(got) != 1 {
		t.Errorf("got %v", got)
	}
	for extra := range 8 {
		name := strings.Repeat("B", extra+1)
		text := fmt.Sprintf("f <<%s%s\n%[1]s\n%[3]s", name, strings.Repeat(", <<A", 250), strings.Repeat("A\n", 250))
		if _, err := Mutate(rubySource(text), Options{}); err == nil || err.Error() != "has too many heredocs open at once in line 1" {
			t.Errorf("got %v", err)
		}
	}
}

func TestRubyThatDoesNotParse(t *testing.T) {
	for _, text := range []string{"a\nf(1 2))\n", "a\nx = <<~TEXT\n  never closed\n"} {
		if _, err := Mutate(rubySource(text), Options{}); err == nil || err.Error() != "does not parse at line 2" {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestRubyWitnesses(t *testing.T) {
	for _, c := range []struct {
		pattern, mutated string
		differ           bool
	}{
		{`\A\h\z`, `\A\H\z`, true},
		{`\A[[:upper:]\d]\z`, `\A[\d]\z`, true},
		{`a\n^b`, `a\nb`, false},
		{`(?m)a.b`, `a[\s\S]b`, false},
		{`a.b`, `a[\s\S]b`, true},
	} {
		if text, _, ok := Witness(Ruby, c.pattern, c.mutated); ok != c.differ {
			t.Errorf("%+v: got %q", c, text)
		}
	}
}
