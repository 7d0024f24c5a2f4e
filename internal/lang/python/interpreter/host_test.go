package interpreter

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// A host is a made-up machine in a folder, with a home and a project. In names and contents, @ stands for that folder.
type host struct {
	*testing.T
	dir     string
	options project.Options
}

const managed = "@/pythons/3.12.1"

func newHost(t *testing.T) *host {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	h := &host{T: t, dir: dir, options: project.Options{Root: dir + "/shop"}}
	h.must(err)
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		prefixes := []string{"PY", "UV_", "CONDA", "MAMBA", "POETRY", "PIPENV", "XDG_", "VIRTUAL_ENV", "WORKON_HOME"}
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			t.Setenv(name, "")
		}
	}
	h.env("HOME", "@/home")
	h.env("PATH", "@/path")
	h.write("@/home/notes/secret", "secret")
	h.write("@/shop/src/shop/__init__.py", "")
	h.write("@/shop/pyproject.toml", "[project]\nname = 'My.Shop'\n")
	h.install(managed, "3.12")
	return h
}

func (h *host) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *host) at(name string) string { return strings.ReplaceAll(name, "@", h.dir) }

func (h *host) env(name, value string) { h.Setenv(name, h.at(value)) }

// place clears the way for a new file.
func (h *host) place(name string) string {
	h.must(os.RemoveAll(h.at(name)))
	h.must(os.MkdirAll(filepath.Dir(h.at(name)), 0o700))
	return h.at(name)
}

func (h *host) write(name, content string) {
	h.must(os.WriteFile(h.place(name), []byte(h.at(content)), 0o700))
}

func (h *host) link(name, target string) { h.must(os.Symlink(h.at(target), h.place(name))) }

// install makes a Python whose program would leave a mark if it were run.
func (h *host) install(prefix, version string) {
	h.write(prefix+"/bin/python"+version, "#!/bin/sh\n: > @/ran\n")
	h.link(prefix+"/bin/python3", "python"+version)
	h.link(prefix+"/bin/python", "python3")
	h.write(prefix+"/lib/python"+version+"/os.py", "")
}

func (h *host) condaEnv(prefix string) {
	h.install(prefix, "3.11")
	h.write(prefix+"/conda-meta/history", "")
}

// venv makes an environment of a Python 3.12 and returns its site-packages.
func (h *host) venv(dir, base string) string {
	h.write(dir+"/pyvenv.cfg", "home = "+base+"/bin\r\nversion = 3.12.1\r\n")
	h.link(dir+"/bin/python", base+"/bin/python")
	h.write(dir+"/lib/python3.12/site-packages/_pytest/__init__.py", "")
	return dir + "/lib/python3.12/site-packages"
}

func (h *host) try() (*Setup, error) {
	h.Helper()
	tree, err := project.Scan(&h.options, Layouts())
	h.must(err)
	setup, err := Detect(&h.options, tree)
	if paths.Exists(h.at("@/ran")) {
		h.Error("an interpreter was run")
	}
	return setup, err
}

func (h *host) detect() *Setup {
	h.Helper()
	setup, err := h.try()
	h.must(err)
	return setup
}

func (h *host) wantRefusal(words string) {
	h.Helper()
	if _, err := h.try(); !fault.IsRefusal(err) || !strings.Contains(err.Error(), words) || fault.HintOf(err) == "" {
		h.Errorf("got %v, want a refusal with a hint that says %q", err, words)
	}
}

func (h *host) want(got []string, want string) {
	h.Helper()
	if joined := strings.ReplaceAll(strings.Join(got, " "), h.dir, "@"); joined != strings.Join(strings.Fields(want), " ") {
		h.Errorf("got [%s], want [%s]", joined, want)
	}
}

func (h *host) wantNotices(setup *Setup, want ...string) {
	h.Helper()
	if !slices.EqualFunc(setup.Notices, want, func(got, words string) bool { return strings.Contains(got, h.at(words)) }) {
		h.Errorf("got notices %q, want %q", setup.Notices, want)
	}
}

// Layouts is set by layouts_test.go, which stands outside the package because python imports it.
var Layouts func() []*project.Rules
