package testkit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/fault"
)

// Plant makes a project of these names, each with a line of code, and of files with their own content. It returns the folder.
// A name of the form "link->target" is a symlink.
func Plant(t *testing.T, names string, contents map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	write := func(name, content string) {
		name, target, isLink := strings.Cut(filepath.Join(root, name), "->")
		Must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		if isLink {
			Must(t, os.Symlink(target, name))
		} else {
			Must(t, os.WriteFile(name, []byte(content), 0o600))
		}
	}
	for name := range strings.FieldsSeq(names) {
		write(name, "x = 1\n")
	}
	for name, content := range contents {
		write(name, content)
	}
	return root
}

// Must ends the test at an error.
func Must(t Fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantNames compares names, in any order, with a list of words.
func WantNames(t *testing.T, got []string, want string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(strings.FieldsSeq(want))) {
		t.Errorf("got %v, want [%s]", got, want)
	}
}

// WantNotices requires each notice to hold its text.
func WantNotices(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("got notices %q, want %q", got, want)
	}
}

// WantRefusal requires a refusal that has a hint.
func WantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if !fault.IsRefusal(err) || !strings.Contains(err.Error(), words) || fault.HintOf(err) == "" {
		t.Errorf("got %v, want a refusal with a hint that says %q", err, words)
	}
}
