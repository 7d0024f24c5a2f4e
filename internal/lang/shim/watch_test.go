package shim

import (
	"reflect"
	"testing"

	"mutbox/internal/model"
)

func TestWatchedLinesFollowTheEditsBeforeThem(t *testing.T) {
	one, other := &model.Source{Text: "a(\n1,\n2)\nb\nc\n"}, &model.Source{Text: "\n\n\n\nd\n"}
	index := map[*model.Source]int{one: 0, other: 1}
	member := func(source *model.Source, edit model.Edit, first, last int) model.Member {
		mutant := &model.Mutant{Mutant: edit, Source: source, FirstLine: first, LastLine: last}
		return model.Member{Mutant: mutant, Watch: []model.Span{Lines(index[source], first, last)}}
	}
	got := WatchedLines([]model.Member{
		member(one, model.Edit{End: 8, Replacement: "pass"}, 1, 3),
		member(one, model.Edit{Start: 11, End: 12, Replacement: "e"}, 5, 5),
		member(other, model.Edit{Start: 4, End: 5, Replacement: "f"}, 5, 5),
	}, index)
	if want := [][][2]Hit{{{1, 1}}, {{3, 3}}, {{HitAt(1, 5), HitAt(1, 5)}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
