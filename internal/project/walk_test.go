package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mutbox/internal/testkit"
)

func TestSnapshotLeavesOutCachesAndEnvironments(t *testing.T) {
	options := plant(t, `a.py data/x.txt .env venv/__init__.py .git/config sub/.git .mutbox/journal __pycache__/a.pyc .tox/py/x.py
		web/node_modules/x/y.py snake/pyvenv.cfg snake/lib/x.py envs/c/conda-meta/history target/CACHEDIR.TAG`, nil)
	testkit.Must(t, os.Mkdir(filepath.Join(options.Root, "empty"), 0o700))
	tree := scan(t, options)
	testkit.WantNames(t, tree.Files, "a.py data/x.txt .env venv/__init__.py empty envs sub web")
	testkit.WantNames(t, tree.Environments, "snake envs/c")
	testkit.WantNotices(t, tree.Notices)
}

func TestEnvironmentInTheProjectsOwnFolder(t *testing.T) {
	testkit.WantNames(t, scan(t, plant(t, "a.py pyvenv.cfg lib/python3.12/site-packages/b.py lib/own.py", nil)).Files, "a.py pyvenv.cfg lib/own.py")
}

func TestSymlinksAreKeptButNotFollowed(t *testing.T) {
	options, outside := plant(t, "a.py", nil), plant(t, "secret.py", map[string]string{"rules": "a.py", "p.toml": "[project]\nname='secret'"})
	for name, target := range map[string]string{
		"loop": ".", "b.py": "a.py", "out": outside.Root,
		".gitignore": outside.Root + "/rules", "pyproject.toml": outside.Root + "/p.toml",
	} {
		testkit.Must(t, os.Symlink(target, filepath.Join(options.Root, name)))
	}
	tree := scan(t, options)
	testkit.WantNames(t, tree.Files, "a.py b.py loop out .gitignore pyproject.toml")
	testkit.WantNames(t, tree.Code, "a.py")
	testkit.WantNotices(t, tree.Notices, ".gitignore links out", "out links out", "pyproject.toml links out", "pyproject.toml is not used")
	if name := tree.Packages["python"][0].Name; name != "" {
		t.Errorf("read the name %q through a link", name)
	}
}

func TestFIFOsAreLeftOutUnopened(t *testing.T) {
	options := plant(t, "a.py", nil)
	for _, name := range []string{".gitignore", "b.py", "pyproject.toml"} {
		testkit.Must(t, syscall.Mkfifo(filepath.Join(options.Root, name), 0o600))
	}
	tree := scan(t, options)
	testkit.WantNames(t, tree.Files, "a.py")
	testkit.WantNotices(t, tree.Notices, ".gitignore is a socket, FIFO", "b.py is a socket, FIFO", "pyproject.toml is a socket, FIFO")
	if _, err := ReadText(options.Root, "b.py"); err == nil {
		t.Error("read a FIFO")
	}
}

func TestIgnoredFilesComeAlongButAreNoCode(t *testing.T) {
	const files = "a.py gen.py p/gen.py p/keep.py p/q/b.py"
	for rules, code := range map[string]string{
		"":                               files,
		"\ufeffgen.py\r\n\r\n# a.py\r\n": "a.py p/keep.py p/q/b.py",
		"/gen.py":                        "a.py p/gen.py p/keep.py p/q/b.py",
		"p/\n!p/keep.py":                 "a.py gen.py",
		"p/*\n!p/keep.py":                "a.py gen.py p/keep.py",
		"p/**\n!p/keep.py":               "a.py gen.py p/keep.py",
		"*\n!*/\n!b.py":                  "p/q/b.py",
		"gen.py\n!/p/":                   "a.py p/keep.py p/q/b.py",
	} {
		t.Run(rules, func(t *testing.T) {
			tree := scan(t, plant(t, files, map[string]string{".gitignore": rules}))
			testkit.WantNames(t, tree.Files, files+" .gitignore")
			testkit.WantNames(t, tree.Code, code)
		})
	}
	nested := plant(t, files+" z/keep.py", map[string]string{".gitignore": "gen.py", "p/.gitignore": "!gen.py\nkeep.py\n/q", ".git/HEAD": "", ".git/info/exclude": "a.py"})
	testkit.WantNames(t, scan(t, nested).Code, "p/gen.py z/keep.py")
}

func TestLargeIgnoredDataStaysOutUnlessNamed(t *testing.T) {
	for rule, notice := range map[string]string{"data/": "data/ is git-ignored and large", "data/*": "git-ignored files in data/ are large"} {
		options := plant(t, "a.py data/big.bin tracked/big.bin", map[string]string{".gitignore": rule})
		testkit.WantNotices(t, scan(t, options).Notices)
		for _, name := range []string{"data/big.bin", "tracked/big.bin"} {
			testkit.Must(t, os.Truncate(filepath.Join(options.Root, name), maxIgnoredLooseSize+1))
		}
		tree := scan(t, options)
		testkit.WantNotices(t, tree.Notices, notice)
		if tree.Has("data/big.bin") || !tree.Has("tracked/big.bin") {
			t.Errorf("with %s, the snapshot holds %v", rule, tree.Files)
		}
		options.Files = []string{"**", "data/**"}
		testkit.WantNames(t, scan(t, options).Files, "a.py .gitignore data/big.bin tracked/big.bin")
	}
}

func TestFilesGlobs(t *testing.T) {
	options := plant(t, "a.py p/b.py p/b.log data/x data/y node_modules/m.js .git/config", nil)
	for globs, want := range map[string]string{
		"!data":              "a.py p/b.py p/b.log",
		"p/** ./a.py":        "a.py p/b.py p/b.log",
		"*.py":               "a.py p/b.py",
		"** !*.log !data/":   "a.py p/b.py",
		"!data data/y":       "a.py p/b.py p/b.log data/y",
		"node_modules/** p/": "p/b.py p/b.log node_modules/m.js",
		"a.py .git/**":       "a.py",
	} {
		options.Files = strings.Fields(globs)
		t.Run(globs, func(t *testing.T) { testkit.WantNames(t, scan(t, options).Files, want) })
	}
	for glob, words := range map[string]string{"[": "not a valid glob", "!": "not a valid glob", "../x": "not relative", "/x": "not relative", "nope": "matches nothing"} {
		options.Files = []string{glob}
		_, err := Scan(options, Layouts())
		testkit.WantRefusal(t, err, words)
	}
}

func TestWalkLimits(t *testing.T) {
	scan(t, plant(t, strings.Repeat("d/", maxDepth)+"a.py", nil))
	_, err := Scan(plant(t, strings.Repeat("d/", maxDepth+1)+"a.py", nil), Layouts())
	testkit.WantRefusal(t, err, "folders deep")
	_, err = Scan(plant(t, "a.py", map[string]string{".gitignore": strings.Repeat("x\n", maxIgnoreRules+1)}), Layouts())
	testkit.WantRefusal(t, err, "ignore patterns")

	options := plant(t, "a.py", nil)
	for i := range MaxNotices + 7 {
		testkit.Must(t, syscall.Mkfifo(filepath.Join(options.Root, fmt.Sprint(i)), 0o600))
	}
	testkit.WantNotices(t, scan(t, options).Notices[MaxNotices:], "and 7 more")
}
