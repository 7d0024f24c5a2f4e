package changes

import (
	"bytes"
	"path/filepath"
	"testing"

	"mutbox/internal/testkit"
)

func hasAll(string) bool { return true }

func TestAStandInGivesGitsOwnAnswersAndNoHistory(t *testing.T) {
	const questions = `git rev-parse HEAD; git rev-parse --abbrev-ref HEAD; git describe --dirty --long; git describe --tags; git log -1 --format='%H %ct'
		git tag --points-at HEAD; git branch --list main; git ls-files; git status --porcelain; git diff --quiet HEAD`
	for name, init := range map[string]string{"sha1": "true", "sha256": "rm -rf .git; git init -q -b main --object-format=sha256"} {
		real := testkit.NewRepository(t)
		real.Shell(init + `; mkdir -p app/a; echo swordfish >app/a/b; echo 1 >app/a.txt; echo 2 >top; git add -A; git commit -qm swordfish
			git tag -am swordfish v1.0; git checkout -qb side; git commit -qm side --allow-empty; git checkout -q main
			git commit -qm next --allow-empty; git tag nightly; git merge -q --no-ff -m swordfish side; git gc -q`)
		files, tags := StandIn(filepath.Join(real.Root, "app"), hasAll)
		testkit.WantNames(t, tags, "nightly v1.0")

		box := testkit.NewRepository(t)
		box.Shell("rm -rf .git; mkdir a; echo mutated >a/b; echo 1 >a.txt; touch built")
		for file, content := range files {
			if box.Write(".git/"+file, string(content)); bytes.Contains(content, []byte("swordfish")) || bytes.Contains(content, []byte("t@example.com")) {
				t.Errorf("%s: %s has some of the history", name, file)
			}
		}
		if got, want := box.Shell(questions), real.Shell("cd app; "+questions); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestOnlyAWorkingTreesOwnRepositoryHasAStandIn(t *testing.T) {
	r := testkit.NewRepository(t)
	r.Shell("touch a; git add a; git commit -qm one; git worktree add -q linked; mkdir pointing; touch pointing/a; echo 'gitdir: ../.git' >pointing/.git")
	for folder, isOwn := range map[string]bool{".": true, "linked": true, "pointing": false} {
		if files, _ := StandIn(filepath.Join(r.Root, folder), hasAll); (files != nil) != isOwn {
			t.Errorf("%s has a stand-in of %d files", folder, len(files))
		}
	}
}
