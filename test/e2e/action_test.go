package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"mutbox/internal/testkit"
)

type actionStep struct {
	Run string
	Env map[string]string
}

func actionSteps(t *testing.T) []actionStep {
	t.Helper()
	var action struct{ Runs struct{ Steps []actionStep } }
	text, err := os.ReadFile(filepath.Join(testkit.Root(), "action.yml"))
	testkit.Must(t, err)
	testkit.Must(t, yaml.Unmarshal(text, &action))
	return action.Runs.Steps
}

func (step actionStep) shell(t *testing.T) *exec.Cmd {
	return exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
}

// The supervisor must be built in that step too, since the run has only the older Go.
func TestTheActionBuildsAfterAnOlderGoWasSetUp(t *testing.T) {
	t.Parallel()
	temp := t.TempDir()
	shell := actionSteps(t)[0].shell(t)
	shell.Env = []string{
		"PATH=" + filepath.Join(testkit.Root(), "test/e2e/testdata/older_go") + ":/usr/bin:/bin", "GOTOOLCHAIN=local",
		"GITHUB_ACTION_PATH=" + testkit.Root(), "RUNNER_TEMP=" + temp, "GITHUB_PATH=" + filepath.Join(temp, "path"),
	}
	said, err := shell.CombinedOutput()
	if err != nil || !strings.Contains(string(said), "built ./sandbox/internal/supervisor\n") || !strings.HasSuffix(string(said), "built .\n") {
		t.Errorf("the step ended with %v:\n%s", err, said)
	}
}

// This does with action.yml what a runner does.
func TestTheActionGatesAChangeAndGivesTheScore(t *testing.T) {
	t.Parallel()
	s := newSample(t, "action", t.TempDir())
	const commit = " && git -c user.name=t -c user.email=t@example.com commit -q -a -m change"
	s.exec("sh", "-c", "git init -q -b main && git add ."+commit)
	s.exec("sh", "-c", "git checkout -q -b topic && sed -i 's/return n < 5/return n < 6/' shop.py"+commit)
	// Like actions/checkout, this leaves one commit and no other branch.
	s.exec("sh", "-c", `mv .git "$0" && git init -q -b main && git remote add origin "file://$0" && git fetch -q --depth 1 origin topic:topic && git checkout -qf topic`,
		filepath.Join(t.TempDir(), "origin.git"))
	// The action lies in the workspace, as a plain copy, with code and with a test that the project could not run.
	own := filepath.Join(s.folder, "mutbox")
	s.exec("sh", "-c", "mkdir mutbox && cp shop.py mutbox/shim.py && echo 'import missing' >mutbox/test_shim.py")
	inputs := map[string]string{"diff": "origin/main", "fail-under": "80", "working-directory": "."}
	input, outputs := regexp.MustCompile(`^\$\{\{ inputs\.(.*) }}$`), filepath.Join(t.TempDir(), "outputs")
	var said []byte
	var err error
	for _, step := range actionSteps(t) {
		s.check(err)
		shell := step.shell(t)
		shell.Dir = s.folder
		shell.Env = slices.Concat(s.env, []string{"GITHUB_ACTIONS=true", "GITHUB_OUTPUT=" + outputs, "MUTBOX_PYTHON=" + s.python, "MUTBOX_OPERATORS=boundary"})
		shell.Env = append(shell.Env, "GITHUB_WORKSPACE="+s.folder, "GITHUB_ACTION_PATH="+own)
		for name, value := range step.Env {
			shell.Env = append(shell.Env, name+"="+inputs[input.FindStringSubmatch(value)[1]])
		}
		said, err = shell.CombinedOutput()
	}
	written, _ := os.ReadFile(outputs)
	if err == nil || string(written) != "score=0\n" || strings.Count(string(said), "::error file=shop.py") != 1 || strings.Contains(string(said), "shim.py") {
		t.Errorf("the last step ended with %v and the outputs %q:\n%s", err, written, said)
	}
	if left, _ := os.ReadDir(own); len(left) != 2 {
		t.Errorf("the action's folder now holds %v", left)
	}
}
