package project

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

func TestHistoryHasNoConfigAndFollowsNoPointer(t *testing.T) {
	files := fstest.MapFS{"pointer/.git": {Data: []byte("gitdir: ../.git")}}
	for _, name := range []string{"HEAD", "config", "hooks/pre-commit", "logs/HEAD", "FETCH_HEAD", "objects/ab/cd", "objects/info/alternates", "refs/tags/v1", "modules/a/config"} {
		files[".git/"+name] = &fstest.MapFile{}
	}
	root := t.TempDir()
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	want := []string{".git", ".git/HEAD", ".git/objects", ".git/objects/ab", ".git/objects/ab/cd", ".git/refs", ".git/refs/tags", ".git/refs/tags/v1"}
	if got, err := (&Tree{Root: root}).History(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := (&Tree{Root: filepath.Join(root, "pointer")}).History(); err == nil {
		t.Errorf("a .git file gave %q", got)
	}
}
