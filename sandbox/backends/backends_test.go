package backends

import (
	"fmt"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

// withList puts a list of back ends that cannot be connected in the place of the real one.
func withList(t *testing.T, kinds ...sandbox.Kind) {
	before := all
	all = kinds
	t.Cleanup(func() { all = before })
}

func TestAutoTakesTheFirstBackEndThatOffersItself(t *testing.T) {
	offers := func(answer bool) func() bool { return func() bool { return answer } }
	withList(t, sandbox.Kind{Name: "never"}, sandbox.Kind{Name: "absent", Auto: offers(false)},
		sandbox.Kind{Name: "present", Auto: offers(true)}, sandbox.Kind{Name: "last", Auto: offers(true)})
	for choice, want := range map[string]string{Auto: "present", "never": "never", "last": "last"} {
		if kind, err := find(choice); err != nil || kind.Name != want {
			t.Errorf("%s: got %q, %v", choice, kind.Name, err)
		}
	}
	_, err := Connect(t.Context(), "vm", sandbox.Cluster{})
	testkit.WantWords(t, err, true, `"vm"`, "auto, never, absent, present, last")
}

func TestAutoNeverTakesABackEndThatConfinesNothing(t *testing.T) {
	for _, kind := range all {
		if kind.Auto != nil && !kind.Has(sandbox.Confines) {
			t.Errorf("%s offers itself", kind.Name)
		}
	}
}

func TestBackEndsAreNamedByTheirTraits(t *testing.T) {
	both := sandbox.Confines | sandbox.Isolated
	withList(t, sandbox.Kind{Name: "a", Traits: both}, sandbox.Kind{Name: "b", Traits: sandbox.Confines}, sandbox.Kind{Name: "c"})
	if got := fmt.Sprint(With(sandbox.Confines), With(both), Without(both), Choices()); got != "[a b] [a] [b c] [auto a b c]" {
		t.Errorf("got %s", got)
	}
}

func TestSnapshotsAreListedWithoutConnectingToABackEndThatStoresNoImages(t *testing.T) {
	withList(t, sandbox.Kind{Name: "bare"})
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	_, err := sandbox.TakeSnapshot(t.TempDir(), nil, nil, nil)
	testkit.Must(t, err)
	testkit.Must(t, WithStored(t.Context(), "bare", func(stored []sandbox.Stored) error {
		if len(stored) != 1 || stored[0].Kind != "snapshot" {
			t.Fatalf("got %+v", stored)
		}
		_, err := stored[0].Remove(t.Context())
		return err
	}))
	if left := sandbox.StoredSnapshots(); len(left) > 0 {
		t.Errorf("left: %+v", left)
	}
}
