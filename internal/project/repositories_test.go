package project

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/testkit"
)

func TestTheIgnoredFilesAreThoseOfGit(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	names := []string{"a", "b", "ab", "a1", "A", "a b", "{a}", "#a", "!a"}
	parts := append([]string{"*", "**", "**", "***", "a*", "?", "[!a]", "[a-b]*", "a[[:digit:]]", "{a,b}", `\#a`, `\!a`, `a\ b`, "["}, names...)
	for seed := range uint64(6) {
		random, repo := rand.New(rand.NewPCG(seed, 0)), testkit.NewRepository(t)
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		pathOf := func(from []string) string {
			return pick(from...) + pick("", "", "/"+pick(from...), "/"+pick(from...)+"/"+pick(from...))
		}
		patterns := func(count int) (text string) {
			for range count {
				text += pick("", "", "!") + pick("", "", "/", "**/") + pathOf(parts) + pick("", "", "/", "  ") + pick("\n", "\r\n")
			}
			return text
		}
		for i := range 20 {
			dir := fmt.Sprint("app/", i)
			testkit.Must(t, os.MkdirAll(filepath.Join(repo.Root, dir, "a"), 0o700))
			for range 25 {
				// A name that is taken by a file or a folder is passed over.
				name := filepath.Join(repo.Root, dir, pathOf(names))
				_, _ = os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, nil, 0o600)
			}
			repo.Write(dir+"/.gitignore", patterns(5))
			repo.Write(dir+"/a/.gitignore", patterns(2))
		}
		repo.Write(".gitignore", "/app/1/\napp/2/a*\n")
		repo.Write(".git/info/exclude", "app/3/*\n")
		repo.Write(".git/mine", "A\n")
		repo.Shell("git config core.excludesFile .git/mine; git add -f app/0 '*/ab'")
		want := strings.Split(strings.TrimSuffix(repo.Shell("git -C app ls-files -z --others --ignored --exclude-standard"), "\x00"), "\x00")
		got := scan(t, &Options{Root: filepath.Join(repo.Root, "app")}).Ignored
		for _, name := range slices.Concat(got, want) {
			if slices.Contains(got, name) != slices.Contains(want, name) {
				dir, _, _ := strings.Cut(name, "/")
				t.Fatalf("seed %d: git ignores %q: %t, by\n%s", seed, name, slices.Contains(want, name), repo.Shell("cd app/"+dir+"; head .gitignore a/.gitignore"))
			}
		}
	}
}

func TestATrackedFileInALargeIgnoredFolderIsCode(t *testing.T) {
	repo := testkit.NewRepository(t)
	repo.Shell("mkdir -p lib/deep; touch a.py lib/deep/b.py; git add .; echo lib/ >.gitignore; touch lib/big.bin lib/deep/made.py")
	testkit.WantNames(t, scan(t, &Options{Root: repo.Root}).Ignored, "lib/big.bin lib/deep/made.py")
	testkit.Must(t, os.Truncate(filepath.Join(repo.Root, "lib/big.bin"), maxIgnoredFolderSize+1))
	tree := scan(t, &Options{Root: repo.Root})
	testkit.WantNames(t, tree.Files, ".gitignore a.py lib/deep/b.py")
	testkit.WantNames(t, tree.Code, "a.py lib/deep/b.py")
}

func TestARepositoryAboveThatTracksNothingHereHasNoSay(t *testing.T) {
	repo := testkit.NewRepository(t)
	repo.Shell("mkdir app; touch app/a.py; echo '*' >.gitignore")
	testkit.WantNames(t, scan(t, &Options{Root: filepath.Join(repo.Root, "app")}).Code, "a.py")
}

func TestAGitignoreThatGitMisreadsGetsANotice(t *testing.T) {
	for text, notice := range map[string]string{"\xff\xfea\x00\n\x00": "UTF-16", "a.py\rb.py\r": "bare CR"} {
		testkit.WantNotices(t, scan(t, plant(t, "a.py", map[string]string{".gitignore": text})).Notices, notice)
	}
}

func TestAnotherRepositoryIsMutatedOnlyOnRequest(t *testing.T) {
	repo := testkit.NewRepository(t)
	repo.Shell(`mkdir clone module bare own; for d in . clone module bare own; do echo 'x = 1' >$d/a.py; done; git add a.py own
		for d in clone module bare own; do git -C $d init -q; git -C $d add .; git -C $d commit -qm one; done
		git add module bare; git commit -qm one; rm -rf bare/.git; git worktree add -q linked; echo 'x = 2' | tee a.py own/a.py`)
	for _, c := range []struct {
		options Options
		want    string
		notices []string
	}{
		{Options{}, "a.py own/a.py", []string{"bare/ is another", "clone/ is another", "linked/ is another", "module/ is another"}},
		{Options{Paths: []string{"module"}}, "module/a.py", nil},
		{Options{Cwd: "module"}, "module/a.py", nil},
		{Options{Mutate: []string{"clone/**"}}, "clone/a.py", nil},
		{Options{Choice: Choice{Diff: "main"}}, "a.py own/a.py", nil},
		{Options{Paths: []string{"own", "module"}, Choice: Choice{Diff: "main"}}, "own/a.py", []string{"no part of the change"}},
	} {
		c.options.Root = repo.Root
		files, notices, err := scan(t, &c.options).inScope(&c.options)
		testkit.Must(t, err)
		testkit.WantNames(t, files, c.want)
		testkit.WantNotices(t, notices, c.notices...)
	}
	repo.Shell("git rm -rqf a.py own; rm -rf own linked bare")
	options := &Options{Root: repo.Root}
	files, _, _ := scan(t, options).inScope(options)
	testkit.WantNames(t, files, "clone/a.py module/a.py")
}
