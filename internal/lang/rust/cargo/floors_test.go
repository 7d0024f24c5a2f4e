package cargo

import (
	"strings"
	"testing"
)

func TestFloorsAreDropped(t *testing.T) {
	for given, want := range map[string]string{
		"cargo llvm-cov --fail-under-lines 90 --fail-uncovered-functions=0 --lib": "cargo llvm-cov --lib",
		"cargo tarpaulin --fail-under 80 -- --fail-under 1":                       "cargo tarpaulin -- --fail-under 1",
		"./check --fail-under 80":                                                 "./check --fail-under 80",
	} {
		if got := strings.Join(WithoutFloors(strings.Fields(given)), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
