package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/internal/testkit"
)

// The runs build on each other's cache, which keeps this test quick and shows cached verdicts in the page too.
func TestEveryTabOfThePageOpensAfterARunOfEachScope(t *testing.T) {
	t.Parallel()
	browser := testkit.Chromium(t)
	testkit.NodeModules(t)
	s, pages := newSample(t, "scopes", t.TempDir()), t.TempDir()
	s.env = append(s.env, "MUTBOX_PYTHON="+s.python, "MUTBOX_PASS_ENV=PYTEST_DISABLE_PLUGIN_AUTOLOAD", "MUTBOX_WORKERS=1")
	page := func(name, scope, command string) {
		t.Helper()
		s.exec("mutbox", append(strings.Fields(command), "--report", "html="+filepath.Join(pages, name+".html"))...)
		s.check(os.WriteFile(filepath.Join(pages, name+".scope"), []byte(scope), 0o600))
	}
	commit := func(file string) {
		s.exec("git", "add", file)
		s.exec("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-q", "-m", file)
	}
	s.exec("git", "init", "-q", "-b", "main")
	commit("price.py")
	commit(".")

	page("covered", "only the mutants that a test reaches", "run --covered-only")
	s.exec("mutbox", "run", "cart.py")
	page("mixed", "what several runs of different scopes have judged", "report")
	page("whole", "", "run")
	page("diff", "only the code changed since HEAD~1", "run --diff HEAD~1")
	page("diff-lines", "only the lines changed since HEAD~1", "run --diff HEAD~1 --diff-lines")
	page("empty-diff", "only the code changed since HEAD", "run --diff HEAD")
	page("sample", `a sample of 2 of \d+ mutants, with seed \d+; 95% interval .*%`, "run --sample 2")
	page("glob", `only the files chosen by --mutate pri\*\.py`, "run --mutate pri*.py")
	page("several", `only price\.py · only the functions that match ships_\* · only the operator boundary`,
		"run price.py --function ships_* --operators boundary")
	first, second := filepath.Join(pages, "first.json"), filepath.Join(pages, "second.json")
	page("first-shard", "only shard 1/2", "run --shard 1/2 --report json="+first)
	page("second-shard", "only shard 2/2", "run --shard 2/2 --report json="+second)
	page("merged", "", "merge "+first+" "+second)

	s.check(os.WriteFile(filepath.Join(s.folder, "test_more.py"), []byte("def test_more():\n    pass\n"), 0o644))
	s.exec("mutbox", "run", "price.py")
	page("outdated", "", "report")

	// Reading the script here tells go test's cache about it.
	script := filepath.Join(testkit.Root(), "reports", "testdata", "scopes.test.js")
	_, err := os.ReadFile(script)
	s.check(err)
	node := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", script)
	node.Env = append(os.Environ(), "PAGES="+pages, "CHROMIUM="+browser)
	if output, err := node.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
