package langtest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/lang"
)

// An Edit replaces Old with New in a file. Changes names the units that differ then, and "frame" if that does, in order.
type Edit struct{ File, Text, Old, New, Changes string }

// CheckUnits makes each edit, and compares how the file is split before and after it.
func CheckUnits(t *testing.T, split func(string, []byte) (string, []lang.Unit), edits []Edit) {
	t.Helper()
	pieces := func(name, text string) map[string]string {
		frame, units := split(name, []byte(text))
		if frame == "" && len(units) == 0 {
			frame = text
		}
		found := map[string]string{"frame": frame}
		for _, unit := range units {
			// The name of a function's documentation ends in a dot.
			found[strings.TrimSuffix(unit.Name, ".")] += unit.Code
		}
		return found
	}
	for _, edit := range edits {
		if !strings.Contains(edit.Text, edit.Old) {
			t.Fatalf("%s has no %q", edit.File, edit.Old)
		}
		before, after := pieces(edit.File, edit.Text), pieces(edit.File, strings.Replace(edit.Text, edit.Old, edit.New, 1))
		names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
		slices.Sort(names)
		names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return before[name] == after[name] })
		if got := strings.Join(names, " "); got != edit.Changes {
			t.Errorf("%q in place of %q in %s changes %q, want %q", edit.New, edit.Old, edit.File, got, edit.Changes)
		}
	}
}
