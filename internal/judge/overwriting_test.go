package judge

import (
	"slices"
	"testing"

	"mutbox/internal/model"
)

func TestOnlyASeenChangeMakesWritersOfThoseThatAssignItsName(t *testing.T) {
	found := newWriters([]model.Trace{
		{Written: []string{"parent", "shop.limit"}, Assigned: []string{"parent", "limit"}, Pinned: true},
		{Assigned: []string{"parent", "limit", "other"}},
	}, func(trace model.Trace) []string { return trace.Written })
	if !slices.Equal(found["parent"], []int{0}) || !slices.Equal(found["limit"], []int{0, 1}) || len(found) != 2 {
		t.Errorf("got %v", found)
	}
}
