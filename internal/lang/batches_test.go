package lang

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"mutbox/internal/model"
)

func TestBatchesRunEachTestAsOftenAsAskedAndTheFirstFirst(t *testing.T) {
	var r PlainRunner
	var tests []model.Test
	for i := range 12 {
		tests = append(tests, model.Test{ID: strconv.Itoa(i)})
	}
	r.learn(tests)
	rapid.Check(t, func(t *rapid.T) {
		asked := rapid.Permutation(tests).Draw(t, "order")[:rapid.IntRange(1, len(tests)).Draw(t, "count")]
		asked = append(slices.Clip(asked), slices.Repeat(asked[len(asked)-1:], rapid.IntRange(0, 3).Draw(t, "repeats"))...)
		want, got := map[string]int{}, map[string]int{}
		for _, test := range asked {
			want[test.ID]++
		}
		batches := r.Known().Batches(model.Plan{Tests: asked})
		for _, batch := range batches {
			for _, test := range batch.Tests {
				got[test.ID] += batch.Times
			}
		}
		if !maps.Equal(got, want) || batches[0].Tests[0] != asked[0] {
			t.Fatalf("got %v", batches)
		}
	})
}
