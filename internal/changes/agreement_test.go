package changes

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/mutators"
)

// An author makes random edits to the Python files of a repository.
type author struct {
	*testkit.Repository
	random *rand.Rand
	// files has each file's functions. numbers counts the names and constants that were given out.
	files   map[string][]string
	numbers int
}

func (a *author) pick(from ...string) string { return from[a.random.IntN(len(from))] }

func (a *author) statement() string {
	a.numbers++
	return fmt.Sprintf("    x = x * %d\n", a.numbers)
}

// function has lines that other functions have too, so that a diff can place it in several ways.
func (a *author) function() string {
	first := a.statement()
	return a.pick("", "@cache\n") + fmt.Sprintf("def f%d(x):\n", a.numbers) + first + a.statement() + a.pick("    return x\n", "    return x + 1\n")
}

func (a *author) newName() string {
	a.numbers++
	return fmt.Sprintf("%s%d.py", a.pick("m", "src/m", "src/deep/é "), a.numbers)
}

func (a *author) save(name string, functions []string) {
	a.files[name] = functions
	a.Write(name, strings.Join(functions, "\n\n"))
}

func (a *author) create() {
	var functions []string
	for range 8 {
		functions = append(functions, a.function())
	}
	a.save(a.newName(), functions)
}

func (a *author) edit(times int) {
	for range times {
		name := a.pick(slices.Sorted(maps.Keys(a.files))...)
		functions := slices.Clone(a.files[name])
		at := a.random.IntN(len(functions))
		switch a.pick("create", "rename", "copy", "insert", "insert", "insert", "extend", "rewrite") {
		case "create":
			a.create()
		case "rename":
			_ = os.Remove(filepath.Join(a.Root, name)) // It was saved before.
			delete(a.files, name)
			name = a.newName()
		case "copy":
			// The edit tells the copy from its origin, which may be renamed as well.
			name, functions = a.newName(), append(functions, a.function(), a.function(), a.function(), a.function())
		case "insert":
			functions = slices.Insert(functions, at+a.random.IntN(2), a.function())
		case "extend":
			functions[at] = strings.Replace(functions[at], "    return", a.statement()+"    return", 1)
		case "rewrite":
			functions[at] = strings.Replace(functions[at], " * ", " // ", 1)
		}
		a.save(name, functions)
	}
}

func (a *author) commit(times int) {
	a.edit(times)
	a.Shell("git add -A; git commit -qm edits")
}

var hunk = regexp.MustCompile(`^@@ \S+ \+(\d+)(?:,(\d+))? @@`)

// writtenByGit returns "FILE:LINE" for each line with code that git diff shows as added.
func writtenByGit(repo *testkit.Repository, ref string) (written []string) {
	name, line := "", 0
	for text := range strings.Lines(repo.Shell("git add -A; git -c core.quotePath=false diff -M -U0 --no-prefix $(git merge-base HEAD " + ref + ")")) {
		if file, ok := strings.CutPrefix(text, "+++ "); ok {
			name = strings.TrimSpace(file)
		} else if match := hunk.FindStringSubmatch(text); match != nil {
			line, _ = strconv.Atoi(match[1])
		} else if text[0] == '+' {
			if line++; text != "+\n" {
				written = append(written, fmt.Sprint(name, ":", line-1))
			}
		}
	}
	slices.Sort(written)
	return written
}

func writtenByUs(t *testing.T, root, ref string, names []string) (written []string) {
	t.Helper()
	read := func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(root, name)) }
	base, err := Since(root, ref)
	if err != nil {
		t.Fatal(err)
	}
	base.FollowRenames(names, read)
	for _, name := range names {
		raw, _ := read(name)
		if base.Holds(name, raw) {
			continue
		}
		now, _ := mutators.Decode(name, raw)
		before, err := base.Before(now)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range WrittenLines(before, now) {
			if strings.Split(now.Text, "\n")[line-1] != "" {
				written = append(written, fmt.Sprint(name, ":", line))
			}
		}
	}
	slices.Sort(written)
	return written
}

// storages are the ways in which git can keep the same history. Each leaves a working tree in a folder.
var storages = []struct{ name, init, script, folder string }{
	{"loose", "", "", "."},
	{"collected", "", "git gc -q --aggressive", "."},
	{"maintained", "", "for i in 1 2; do git maintenance run --quiet --task=loose-objects; done; git multi-pack-index write", "."},
	{"packs of any name", "", "git rev-list --objects --all | git pack-objects -q --index-version=1 .git/objects/pack/mine; git prune-packed", "."},
	{"64-bit offsets", "", "git rev-list --objects --all | git pack-objects -q --delta-base-offset --index-version=2,300 .git/objects/pack/p; git prune-packed", "."},
	{"alternates of alternates", "", "git repack -qd; git clone -qs --bare . .git/one; git clone -qs .git/one .git/two; git -C .git/two branch main origin/main; echo ../../../one/objects >.git/two/.git/objects/info/alternates", ".git/two"},
	{"linked", "", "git worktree add -q --detach .git/linked; git checkout -q main; git pack-refs --all", ".git/linked"},
	{"SHA-256", "--object-format=sha256", "git gc -q", "."},
}

func TestTheWrittenLinesAreThoseOfGitDiff(t *testing.T) {
	for seed := range 2 * len(storages) {
		storage := storages[seed%len(storages)]
		t.Run(fmt.Sprint(storage.name, " with seed ", seed), func(t *testing.T) {
			t.Parallel()
			a := &author{Repository: testkit.NewRepository(t), random: rand.New(rand.NewPCG(uint64(seed), 0)), files: map[string][]string{}}
			a.Shell("rm -rf .git; git init -q -b main --template= " + storage.init)
			for range 4 {
				a.create()
			}
			a.commit(2)
			a.commit(3)
			a.Shell("echo 'x = 1' >later.py; git checkout -qb topic")
			a.commit(4)
			a.Shell("git checkout -q main; echo 'y = 2' >theirs.py; git add .; git commit -qm theirs; git checkout -q topic;" + a.pick("true", "git merge -q --no-edit main"))
			a.commit(4)
			a.Shell(storage.script)
			a.Root = filepath.Join(a.Root, storage.folder)
			a.edit(3)
			names := strings.FieldsFunc(a.Shell("git ls-files -z --cached --others"), func(r rune) bool { return r == 0 })
			names = slices.DeleteFunc(names, func(name string) bool {
				_, err := os.Stat(filepath.Join(a.Root, name))
				return err != nil
			})
			got, want := writtenByUs(t, a.Root, "main", names), writtenByGit(a.Repository, "main")
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("only we have %q, and only git has %q", without(got, want), without(want, got))
			}
		})
	}
}

func without(all, others []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return slices.Contains(others, item) })
}

func TestWhatASparseCheckoutLeavesOutIsNoOrigin(t *testing.T) {
	for _, index := range []string{"--sparse-index", "--no-sparse-index"} {
		repo := testkit.NewRepository(t)
		repo.Shell("mkdir a b; touch a/x; echo 'x = 1' >b/m.py; git add .; git commit -qm one; cp b/m.py a; git sparse-checkout set " + index + " a")
		if got := writtenByUs(t, repo.Root, "main", []string{"a/m.py"}); !slices.Equal(got, []string{"a/m.py:1"}) {
			t.Errorf("with %s, got %q", index, got)
		}
	}
}
