package main

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestASievePassesAFloodsMarkedLinesHoweverItIsCut(t *testing.T) {
	start := []byte(strings.Repeat("a\n", unsiftedBytes/2+1))
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.SampledFrom([]string{"\n", "noise\n", "MARK\n", "a MARK b\n", "MAR\n", "K\n"})).Draw(t, "lines")
		var got, want string
		for _, line := range lines {
			if strings.Contains(line, "MARK") {
				want += line
			}
		}
		s := &sieve{markers: []string{"MARK"}}
		if passed := s.pass(start); len(passed) != len(start) {
			t.Fatalf("only %d of the first %d bytes have passed", len(passed), len(start))
		}
		for rest := strings.Join(lines, ""); rest != ""; {
			size := rapid.IntRange(1, len(rest)).Draw(t, "size")
			got, rest = got+string(s.pass([]byte(rest[:size]))), rest[size:]
		}
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestASieveWithNoMarkersPassesEverything(t *testing.T) {
	s, chunk := &sieve{}, []byte(strings.Repeat("a\n", unsiftedBytes))
	if got := len(s.pass(chunk)) + len(s.pass(chunk)); got != 2*len(chunk) {
		t.Errorf("got %d bytes", got)
	}
}
