package project

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"mutbox/internal/testkit"
)

// scanUnprivileged scans as a user whom permissions bind. Root gives up its rights on a thread that is never used again.
func scanUnprivileged(t *testing.T, options *Options) (tree *Tree) {
	t.Helper()
	done := make(chan error)
	go func() {
		const nobody = 65534
		var err error
		if runtime.LockOSThread(); os.Geteuid() == 0 {
			_, _, _ = unix.RawSyscall(unix.SYS_SETRESUID, nobody, nobody, nobody) // if it fails, so does the test
		}
		tree, err = Scan(options, Layouts())
		done <- err
	}()
	testkit.Must(t, <-done)
	return tree
}

func TestCodeWithoutReadPermissionIsRecordedIfItIsInScope(t *testing.T) {
	options := plant(t, "src/a.py src/b.py src/c.txt src/inner/d.py src/made/e.py tests/test_a.py tests/cases/f.py volume/g", map[string]string{".gitignore": "made/\n"})
	testkit.Must(t, filepath.WalkDir(filepath.Dir(options.Root), func(name string, _ os.DirEntry, _ error) error { return os.Chmod(name, 0o755) }))
	for _, name := range []string{"src/b.py", "src/c.txt", "src/inner", "src/made", "tests/test_a.py", "tests/cases", "volume"} {
		testkit.Must(t, os.Chmod(filepath.Join(options.Root, name), 0))
		t.Cleanup(func() { _ = os.Chmod(filepath.Join(options.Root, name), 0o700) })
	}
	for _, c := range []struct{ paths, ignore, want []string }{
		{nil, nil, []string{"src/b.py", "src/inner/*.py"}},
		{nil, []string{"src/inner"}, []string{"src/b.py"}},
		{[]string{"src/a.py"}, nil, nil},
	} {
		options.Paths, options.Ignore = c.paths, c.ignore
		tree := scanUnprivileged(t, options)
		_, _, err := tree.Mutants(t.Context(), options)
		testkit.Must(t, err)
		var got []string
		for _, u := range tree.Unjudged {
			if got = append(got, u.File); u.Reason != "it cannot be read (permission denied)" || tree.Has(u.File) {
				t.Errorf("%+v, in the snapshot: %v", u, tree.Has(u.File))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
