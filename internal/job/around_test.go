package job

import (
	"errors"
	"path/filepath"
	"testing"

	"mutbox/internal/config"
	"mutbox/internal/lang"
	"mutbox/internal/testkit"
)

func TestABuildAsksGitByACommandOrALibrary(t *testing.T) {
	for text, asks := range map[string]bool{
		"Command::new(\"git\")\n    .args([\"rev-parse\", \"HEAD\"])": true,
		"VERSION := $(shell git log -1 --format=%h)":                  true,
		`requires = ["setuptools-scm>=8"]`:                            true,
		"[build-dependencies]\nvergen = \"9\"":                        true,
		`"repository": {"type": "git", "url": "a.git"}`:               false,
		`lib = { git = "https://example.com/lib", tag = "v1" }`:       false,
	} {
		if asksGit.MatchString(text) != asks {
			t.Errorf("%q: want %v", text, asks)
		}
	}
}

func TestAStrangersProjectGetsNothingFromOutside(t *testing.T) {
	r := testkit.NewRepository(t)
	r.Write("app/go.mod", "module a\nreplace b => ../lib")
	r.Write("app/Makefile", "VERSION = $(shell git describe)")
	r.Write("lib/go.mod", "module b")
	r.Shell("git add -A; git commit -qm one")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for _, untrusted := range []bool{false, true} {
		cfg := &config.Config{Untrusted: untrusted}
		cfg.Root = filepath.Join(r.Root, "app")
		j := newJob(cfg, UI{})
		testkit.Must(t, errors.Join(j.scan(t.Context()), j.findNeighbours(t.Context())))
		git, err := j.standInForGit(&lang.Suite{})
		if err != nil || (len(git) == 0) != untrusted || (j.tree.Around == nil) != untrusted {
			t.Errorf("untrusted %v: %d files of git, the neighbours %v, %v", untrusted, len(git), j.tree.Around, err)
		}
	}
}
