package reports

import "testing"

func TestMergedResultsAreUntrustedIfAnyShardIs(t *testing.T) {
	first, second := New(), New()
	first.Mutbox.Scope.Shard, second.Mutbox.Scope.Shard, second.Mutbox.Untrusted = "1/2", "2/2", true
	if whole, err := Merge([]Shard{{"a", first}, {"b", second}}); err != nil || !whole.Mutbox.Untrusted {
		t.Errorf("got %+v, %v", whole, err)
	}
}
