package pragma

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var comments = map[string]directive{
	"# pragma: no mutate":                         {skipLine, pragmaReason, nil},
	"// pragma: no mutate blocking is fine":       {skipLine, pragmaReason, nil},
	"# noqa  # Pragma:no cover, no mutate: block": {skipBlock, pragmaReason, nil},
	"/* pragma: no mutate start */":               {start, pragmaReason, nil},
	"# pragma: no mutate end\r":                   {end, pragmaReason, nil},
	"/* Stryker disable next-line a, b: slow */":  {disableNextLine, "Stryker disable: slow", []string{"a", "b"}},
	"# Stryker restore":                           {restore, "Stryker disable", []string{"all"}},
	"# pragma: no cover":                          {},
	"# pragma: no mutated copy":                   {},
	"# we could let Stryker disable all of these": {},
}

func TestParse(t *testing.T) {
	for comment, want := range comments {
		if got, ok := parse(comment); !reflect.DeepEqual(got, want) || ok != (want.action != 0) {
			t.Errorf("%q: got %+v, want %+v", comment, got, want)
		}
	}
}

func TestOverlappingRangesCoverJustTheirLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all []lines
		for _, first := range rapid.SliceOfN(rapid.IntRange(1, 20), 0, 6).Draw(t, "starts") {
			all = append(all, lines{first, first + rapid.IntRange(0, 8).Draw(t, "length"), "why"})
		}
		rules := Rules{everyOperator: disjoint(slices.Clone(all))}
		for line := 1; line < 30; line++ {
			want := slices.ContainsFunc(all, func(l lines) bool { return l.first <= line && line <= l.last })
			if got := rules.Reason("number", line) != ""; got != want {
				t.Fatalf("line %d of %v: got %v", line, all, got)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for comment := range comments {
		f.Add(comment)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		d, ok := parse(comment)
		if ok && (d.action == 0 || d.reason == "" || (d.action >= disable) != (len(d.operators) > 0)) {
			t.Errorf("%q gives %+v", comment, d)
		}
		if indented, _ := parse(" " + comment); indented.action != d.action {
			t.Errorf("%q gives %+v, and %+v after a space", comment, d, indented)
		}
		if after, ok := parse(comment + " # pragma: no mutate"); !ok || after.reason != pragmaReason {
			t.Errorf("%q hides the pragma after it: %+v", comment, after)
		}
	})
}
