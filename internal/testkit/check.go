package testkit

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/fault"
)

// A Fataler is a *testing.T or the T of a property test.
type Fataler interface {
	Helper()
	Fatal(...any)
}

// WantWords checks an error's kind, and that its message or hint has each of the words.
func WantWords(t *testing.T, err error, refusal bool, words ...string) {
	t.Helper()
	if err == nil || fault.IsRefusal(err) != refusal {
		t.Fatalf("got %v, want an error (refusal: %v) with %q", err, refusal, words)
	}
	for _, word := range words {
		if text := err.Error() + "\n" + fault.HintOf(err); !strings.Contains(text, word) {
			t.Errorf("%q lacks %q", text, word)
		}
	}
}

// PlantFiles writes files below root, and returns their names.
func PlantFiles(t Fataler, root string, files map[string]string) []string {
	t.Helper()
	Must(t, os.MkdirAll(root, 0o755))
	for name, content := range files {
		Must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		Must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return slices.Collect(maps.Keys(files))
}
