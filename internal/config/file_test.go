package config

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"mutbox/internal/fault"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "# é\nworkers = 3\n\nignore = ['a']\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text), utf16, "[tool.mutbox]\n" + text} {
		s := newSite(t)
		s.write("project/mutbox.toml", saved)
		cfg := s.load(nil)
		s.equal([]any{cfg.Workers, cfg.Ignore}, []any{3, []string{"a"}})
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	s := newSite(t)
	for text, want := range map[string]string{
		"Workers = 1":                      "did you mean workers?",
		"[mutbox]\nworkers = 1":            "under no heading",
		"untrusted = true":                 "cannot be set in a file",
		"max-time = 1\nmax_time = 2":       "the same key",
		"workers = 1\nparallel = 2":        "the same key",
		"workers = [1]":                    "takes one value",
		"ignore = [['a']]":                 "takes text",
		"timeout = 2020-01-01":             "takes text",
		"[sandbox]\nmemory = '1g'":         "takes text",
		"paths = '..'":                     "outside the project",
		"workers =\u00a01":                 "mutbox.toml:1:10: not valid TOML: unexpected character U+00A0",
		"\nignore = “a”":                   "unexpected character U+201C '“'",
		"ignore = a":                       "in straight quotes",
		`paths = "src\m.py"`:               "if it has a backslash",
		"workers = 1\rpids = 20\r":         "LF or CRLF",
		"ignore = 'caf\xe9'":               "save the file as UTF-8",
		"workers =":                        "key = value",
		"[tool.other]":                     "under no heading",
		"tool.mutbox = 1":                  "not a table",
		"\nworkers = = 1":                  "mutbox.toml:2:",
		"a = " + strings.Repeat("[", 1e5):  "more keys and tables than the limit",
		strings.Repeat("#", MaxFileSize+1): "larger than the limit",
	} {
		s.write("project/mutbox.toml", text)
		s.refuses(nil, want)
	}
}

func TestOnlyRegularFilesOfTheProjectAreRead(t *testing.T) {
	for _, name := range []string{ownFile, pyproject} {
		s := newSite(t)
		path := filepath.Join(s.root, name)
		s.check(syscall.Mkfifo(path, 0o600))
		s.refuses(nil, "not a regular file")

		s.write("secret.toml", "[tool.mutbox]\nworkers = 3")
		s.check(os.Remove(path))
		s.check(os.Symlink("../secret.toml", path))
		s.refuses(nil, "escapes")

		s.check(os.Rename(filepath.Join(s.work, "secret.toml"), filepath.Join(s.root, "real.toml")))
		s.check(os.Remove(path))
		s.check(os.Symlink("real.toml", path))
		s.equal(s.load(nil).Workers, 3)
	}
}

func TestAPyprojectWithoutOurTableSetsNothing(t *testing.T) {
	s := newSite(t)
	for _, text := range []string{"[project\nworkers = 3", "workers = 3\n[project]\ndependencies = ['mutbox']"} {
		s.write("project/pyproject.toml", text)
		s.equal(s.load(nil).Workers, 0)
		s.refuses(flags{"config": {pyproject}}, "has no [tool.mutbox] table")
	}
}

func TestAMistypedHeadingIsRefused(t *testing.T) {
	s := newSite(t)
	for _, heading := range []string{"[mutbox]", "[tools.mutbox]", "[tool.Mutbox]", "[Tool.MUTBOX]"} {
		s.write("project/pyproject.toml", "[tool.ruff]\n"+heading+"\nworkers = 3")
		s.refuses(nil, "unknown table "+heading+"\ndid you mean [tool.mutbox]?")
	}
	s.write("project/pyproject.toml", "[dependency-groups]\nmutbox = ['mutbox']\n[tool.uv.sources]\nmutbox = {path = '..'}")
	s.equal(s.load(nil).Workers, 0)
}

func TestAnyValueOfAnyKeyIsRefusedOrLeavesTheSandboxShut(t *testing.T) {
	s := newSite(t)
	plausible := rapid.SampledFrom([]string{"process", "host", "true", "3g", "600", "1e3", "..", "/", "src", "json=../a", "A=b", "a:/b:rw"})
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.SampledFrom(Options).Draw(t, "option").Name
		value := rapid.OneOf(plausible, rapid.StringMatching(`[ -&(-~]{0,12}`)).Draw(t, "value")
		s.write("project/mutbox.toml", key+" = '"+value+"'")
		cfg, err := Load(s.input(nil))
		if err != nil {
			if !fault.IsRefusal(err) {
				t.Fatalf("%v is no refusal", err)
			}
			return
		}
		if cfg.Sandbox == "process" || cfg.Network != "none" || cfg.Image+cfg.Runtime != "" || len(cfg.Mounts)+len(cfg.PassEnv) > 0 ||
			cfg.Memory > 2<<30 || cfg.Disk > 1<<30 || cfg.Pids > 512 {
			t.Fatalf("the sandbox is open: %+v", cfg)
		}
	})
}

func TestAJoinedListSplitsIntoItsItems(t *testing.T) {
	item := rapid.StringMatching(`[a-zé*/]+(\{[a-z]*(,[a-z]*|,\{a,b\})*\}[a-z]*)?`)
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(item, 1, 5).Draw(t, "items")
		comma := rapid.SampledFrom([]string{",", ", ", ",,"}).Draw(t, "comma")
		if got := splitList(strings.Join(items, comma)); strings.Join(got, "\n") != strings.Join(items, "\n") {
			t.Fatalf("got %q", got)
		}
	})
}
