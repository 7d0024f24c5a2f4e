package cache_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mutbox/internal/cache"
	"mutbox/internal/testkit"
)

func TestAFingerprintFollowsContentsAndNotPlaces(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	// Each install has a script that names its own folder, as those of a virtual environment do.
	install := func() (root string) {
		root = testkit.Plant(t, "env/lib.py data/rows.csv", nil)
		testkit.Must(t, os.WriteFile(filepath.Join(root, "env", "tool"), []byte("#!"+root+"/env/python"), 0o600))
		return root
	}
	fingerprint := func(root string) string {
		return cache.Fingerprint(root, []string{filepath.Join(root, "env")}, []string{filepath.Join(root, "data")})
	}
	first := fingerprint(install())
	for name, matters := range map[string]bool{
		"env/lib.py": true, "env/new.py": true, "env/__pycache__/lib.pyc": false, "env/RECORD": false,
		"data/rows.csv": true, "data/RECORD": true, "elsewhere.py": false,
	} {
		root := install()
		if fingerprint(root) != first {
			t.Fatal("the same files in another folder have another fingerprint")
		}
		testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		testkit.Must(t, os.WriteFile(filepath.Join(root, name), []byte("something else"), 0o600))
		if changed := fingerprint(root) != first; changed != matters {
			t.Errorf("writing %s changed the fingerprint: %v", name, changed)
		}
	}
}

func TestAProgramThatNoPackageOwnsCountsToo(t *testing.T) {
	prefix := testkit.Plant(t, "", map[string]string{"bin/convert": "echo 1"})
	before := cache.Unpackaged(prefix)
	testkit.Must(t, os.WriteFile(prefix+"/bin/convert", []byte("echo 2"), 0o600))
	if slices.Equal(before, cache.Unpackaged(prefix)) {
		t.Error("an edit goes unseen")
	}
}
