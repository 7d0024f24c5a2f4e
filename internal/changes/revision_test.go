package changes

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/internal/fault"
	"mutbox/internal/testkit"
)

// manyNames gives one name several meanings, and has names that look like hashes, like steps or like git's own files.
const manyNames = `
	for n in 1 2 3 4 5 6; do git commit -q --allow-empty -m $n; done
	git checkout -qb side HEAD~3; git commit -q --allow-empty -m side; git checkout -q main; git merge -q --no-edit side
	git tag 2025 HEAD~2; git tag pkg@1.2.0 HEAD~3; git tag -am note @scope/pkg@1.2.0 HEAD~4; git tag -am note nested @scope/pkg@1.2.0
	git tag both HEAD~1; git branch both HEAD~2; git branch config HEAD~3; git branch 'fix/é+{x}' HEAD~4; git tag tree HEAD^{tree}
	git branch $(git rev-parse --short HEAD~1) HEAD~5; git branch $(git rev-parse HEAD~2) HEAD~5
	git remote add origin .; git fetch -q origin; git remote set-head origin side; git branch origin/main HEAD~3
	git branch -qu refs/remotes/origin/side; git branch -qu config side; git reset -q HEAD~1; git reset -q ORIG_HEAD
	git worktree add -q --detach linked HEAD~2; git -C linked update-ref refs/worktree/mine HEAD~1; git update-ref refs/pull/1/head HEAD~4
`

func TestARevisionNamesTheCommitThatItDoesForGit(t *testing.T) {
	revisions := strings.Fields(`HEAD @ @~2 main side 2025 2025^ pkg@1.2.0 @scope/pkg@1.2.0 @scope/pkg@1.2.0~1 nested nested^{} nested^{commit}^
		both heads/both refs/heads/both tags/both config fix/é+{x} origin origin/main remotes/origin/main origin/HEAD pull/1/head
		main^ main^0 main^2 main^2~1 main^^ main~ main~0 main~~2 main^3 main~99 FETCH_HEAD ORIG_HEAD refs/worktree/mine
		main-worktree/HEAD worktrees/linked/HEAD @{u} @{upstream} @{U}~1 HEAD@{u} main@{upstream} side@{u} config@{u}
		tree 2026 missing index objects ../HEAD /HEAD main/ abc ^main main^x`)
	fromLogs := strings.Fields("@{0} @{1} HEAD@{2} main@{3}~1 main@{99} side@{1} side@{2} @{-1} @{-2} @{-1}@{u} @{-9}")
	for situation, c := range map[string]struct{ init, script string }{
		"loose":    {},
		"packed":   {"", "git gc -q; git branch -f config HEAD~1"},
		"replaced": {"", "git replace --graft main~1 main~4"},
		"SHA-256":  {"--object-format=sha256", "git gc -q"},
		"reftable": {"--ref-format=reftable", "git branch gone; git pack-refs; git branch -D gone"},
	} {
		t.Run(situation, func(t *testing.T) {
			t.Parallel()
			repo := testkit.NewRepository(t)
			if repo.Shell("rm -rf .git; git init -q -b main --template= "+c.init+" || echo unknown") != "" {
				t.Skip("this git is too old for", c.init)
			}
			repo.Shell(manyNames + c.script)
			hashes := repo.Shell(`git rev-parse --short HEAD~1; git rev-parse HEAD~2; git rev-parse --short=9 HEAD~3 | tr a-f A-F
				git describe --tags --long --match 2025 HEAD^2^ HEAD --always; git rev-parse --short nested; git rev-parse --short HEAD^{tree}`)
			all := append(strings.Fields(hashes+" gone"), revisions...)
			if situation != "reftable" {
				all = append(all, fromLogs...)
			}
			for _, folder := range []string{".", "linked"} {
				r, err := openRepository(filepath.Join(repo.Root, folder))
				if err != nil {
					t.Fatal(err)
				}
				wants := strings.Fields(repo.Shell("cd " + folder + "; for r in '" + strings.Join(all, "' '") + `'; do h=$(git rev-parse -q --verify "$r^{commit}") || h=; case $h in ''|^*) h=none; esac; echo $h; done`))
				for i, revision := range all {
					got := "none"
					c, err := r.resolve(revision)
					if err == nil {
						got = string(c.id)
					}
					if got != wants[i] {
						t.Errorf("in %s, %s is %s (%v), want %s", folder, revision, got, err, wants[i])
					}
				}
			}
		})
	}
}

// history writes commits with random parents and clocks. Each is the branch cN.
func history(repo *testkit.Repository, random *rand.Rand, size int) {
	var stream strings.Builder
	for n := 1; n <= size; n++ {
		fmt.Fprintf(&stream, "commit refs/heads/c%d\nmark :%d\ncommitter t <t@example.com> %d +0000\ndata 4\n%04d\n", n, n, 1e9+random.IntN(2)*n+random.IntN(3), n)
		for _, word := range []string{"from", "merge"}[:min(n-1, 1+random.IntN(2))] {
			fmt.Fprintf(&stream, "%s :%d\n", word, max(1, n-1-random.IntN(5)))
		}
	}
	repo.Write(".git/stream", stream.String())
	repo.Shell("git fast-import --quiet <.git/stream")
}

func TestTheMergeBaseIsOneOfGits(t *testing.T) {
	repo, random := testkit.NewRepository(t), rand.New(rand.NewPCG(1, 0))
	history(repo, random, 60)
	r, _ := openRepository(repo.Root)
	for range 100 {
		first := 1 + random.IntN(55)
		names := []string{fmt.Sprint("c", first), fmt.Sprint("c", first+random.IntN(5))}
		one, _ := r.resolve(names[0])
		other, _ := r.resolve(names[1])
		got, err := r.newestCommon(one, other)
		if want := repo.Shell("git merge-base --all " + strings.Join(names, " ")); err != nil || !strings.Contains(want, string(got.id)) {
			t.Errorf("for %s got %v (%v), want %s", names, got, err, want)
		}
	}
}

func TestAShortHashOfTwoCommitsIsRefused(t *testing.T) {
	repo := testkit.NewRepository(t)
	history(repo, rand.New(rand.NewPCG(1, 0)), 900)
	shared := strings.Fields(repo.Shell("git rev-list --all | cut -c1-4 | sort | uniq -d"))
	r, _ := openRepository(repo.Root)
	if _, err := r.resolve(shared[0]); !errors.Is(err, errAmbiguous) {
		t.Errorf("got %v", err)
	}
}

func TestADamagedRepositoryIsRefusedOrReadRight(t *testing.T) {
	repo, random := testkit.NewRepository(t), rand.New(rand.NewPCG(1, 0))
	repo.Shell("mkdir src; for n in 1 2 3; do seq 9$n >src/a.py; git add .; git commit -qm $n; done; git gc -q")
	whole, _ := Since(repo.Root, "main~2")
	names, _ := filepath.Glob(filepath.Join(repo.Root, ".git/objects/pack/*.pack"))
	name, _ := filepath.Rel(repo.Root, names[0])
	good, _ := os.ReadFile(names[0])
	repo.Shell("chmod u+w " + name)
	refused := 0
	for at := range good {
		bad := []byte(string(good))
		bad[at] ^= 1 << random.IntN(8)
		repo.Write(name, string(bad))
		if base, err := Since(repo.Root, "main~2"); fault.IsRefusal(err) {
			refused++
		} else if err != nil || !maps.Equal(base.files, whole.files) {
			t.Errorf("with byte %d changed, got %v (%v)", at, base, err)
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

// The tables were written by git 2.56, with small blocks. refs.txt is what git show-ref said of them.
func TestReftablesGiveTheRefsThatGitShows(t *testing.T) {
	shown, _ := os.ReadFile("testdata/refs.txt")
	want := map[string]string{"HEAD": symbolic + "refs/heads/main"}
	for _, line := range linesOf(string(shown)) {
		hash, name, _ := strings.Cut(line, " ")
		want[name] = hash
	}
	if got, err := readReftables("testdata", 20); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
	names, _ := filepath.Glob("testdata/reftable/*.ref")
	for _, name := range names {
		good, _ := os.ReadFile(name)
		for at := range good {
			if readReftable(good[:at], 20, map[string]string{}) == nil {
				t.Errorf("%s is read with only %d bytes", name, at)
			}
			bad := []byte(string(good))
			bad[at] ^= 0xff
			_ = readReftable(bad, 20, map[string]string{}) // It must not panic.
		}
	}
}
