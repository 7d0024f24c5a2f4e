package changes

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/fault"
	"mutbox/internal/testkit"
)

func TestTrackedListsWhatGitDoes(t *testing.T) {
	for situation, script := range map[string]string{
		"plain":           "",
		"version 4":       "git update-index --index-version 4",
		"intent to add":   "touch app/later.py; git add -N app/later.py",
		"untracked cache": "git update-index --untracked-cache; git status",
		"split":           "git config splitIndex.maxPercentChange 100; git update-index --split-index; git rm -q 'app/many/1*' app/a.py; echo 1 >app/new.py; echo 2 >app/many/299; git add .",
		"sparse":          "git sparse-checkout set --sparse-index app",
		"linked":          "mv app old; git worktree add -q linked; git -C linked rm -q app/a.py; ln -s linked/app app",
		"SHA-256":         "rm -rf .git; git init -q --object-format=sha256; git add .",
		"nothing added":   "rm -rf .git; git init -q",
	} {
		t.Run(situation, func(t *testing.T) {
			t.Parallel()
			repo := testkit.NewRepository(t)
			for i := range 300 {
				repo.Write(fmt.Sprint("app/many/", i), "")
			}
			repo.Shell("mkdir app/.mutbox apple; touch top.py apple/b.py app/a.py app/.mutbox/journal 'app/é x.py'; git add .; git commit -qm one;" + script)
			root, _ := filepath.EvalSymlinks(filepath.Join(repo.Root, "app"))
			tracked, err := Tracked(root)
			want := strings.FieldsFunc(repo.Shell("git -C app ls-files -z"), func(r rune) bool { return r == 0 })
			if got := slices.Sorted(maps.Keys(tracked)); err != nil || !slices.Equal(got, want) {
				t.Errorf("got %q (%v), want %q", got, err, want)
			}
		})
	}
}

func TestAnIndexThatIsCutShortIsRefused(t *testing.T) {
	repo := testkit.NewRepository(t)
	repo.Shell("touch a.py b.py; git add .")
	name := filepath.Join(repo.Root, ".git/index")
	whole, _ := os.ReadFile(name)
	for size := range whole {
		repo.Write(".git/index", string(whole[:size]))
		if _, err := Tracked(repo.Root); !fault.IsRefusal(err) {
			t.Errorf("with %d of %d bytes, got %v", size, len(whole), err)
		}
	}
}
