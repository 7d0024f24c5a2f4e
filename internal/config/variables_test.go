package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func (s *site) noticesFor(name, value string, given flags) string {
	s.Helper()
	s.variables = map[string]string{name: value}
	input := s.input(given)
	input.Environ = []string{name + "=" + value}
	cfg, err := Load(input)
	s.check(err)
	return strings.Join(cfg.Notices, "\n")
}

func TestAnUnknownVariableGetsANoticeWithTheNearestName(t *testing.T) {
	s := newSite(t)
	for name, advice := range map[string]string{
		"MUTBOX_WORKRES":  "; did you mean MUTBOX_WORKERS?",
		"MUTBOX_MAXTIME":  "; did you mean MUTBOX_MAX_TIME?",
		"MUTBOX_MAX-TIME": "; did you mean MUTBOX_MAX_TIME?",
		"mutbox_sandbox":  "; did you mean MUTBOX_SANDBOX?",
		"MUTBOX_UNTRUST":  "; did you mean MUTBOX_UNTRUSTED?",
		"MUTBOX_ZEBRA":    "",
		"MUTBOX_C":        "",
	} {
		s.equal(s.noticesFor(name, "secret", nil), "the variable "+name+" is unknown, and ignored"+advice)
	}
}

func TestOtherVariablesGetNoNotice(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"MUTBOX_WORKERS", "MUTBOX_PARALLEL", "MUTBOX_WORKER", "MUTBOX_MUTANT", "MUTBOX", "MY_MUTBOX_WORKRES"} {
		s.equal(s.noticesFor(name, "1", nil), "")
	}
	s.equal(s.noticesFor("MUTBOX_WORKRES", "", nil), "")
	s.equal(s.noticesFor("MUTBOX_FOR_TESTS", "1", flags{"pass-env": {"MUTBOX_FOR_TESTS"}}), "")
}

func TestTheShimsVariablesGetNoNotice(t *testing.T) {
	s, shim := newSite(t), os.DirFS(filepath.Join("..", "..", "pyshim", "mutbox_shim"))
	modules, err := fs.Glob(shim, "*.py")
	if err != nil || len(modules) == 0 {
		t.Fatalf("the shim is not found: %v", err)
	}
	adapters, err := fs.Glob(shim, "*/*.py")
	s.check(err)
	for _, module := range append(modules, adapters...) {
		text, err := fs.ReadFile(shim, module)
		s.check(err)
		for _, name := range regexp.MustCompile(`\bMUTBOX_\w+`).FindAllString(string(text), -1) {
			s.equal(s.noticesFor(name, "1", nil), "")
		}
	}
}
