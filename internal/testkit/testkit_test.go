package testkit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type recorder struct {
	testing.TB
	said string
}

func (r *recorder) Skipf(format string, args ...any) { r.said = "skip " + fmt.Sprintf(format, args...) }
func (r *recorder) Fatalf(format string, args ...any) {
	r.said = "fail " + fmt.Sprintf(format, args...)
}

func missing() (string, error) { return "", errors.New("no such tool") }

func TestAMissingToolSkipsButFailsInCI(t *testing.T) {
	conditions["missing"] = missing
	t.Cleanup(func() { delete(conditions, "missing") })
	for ci, want := range map[string]string{"": "skip", "true": "fail"} {
		t.Setenv("CI", ci)
		r := &recorder{TB: t}
		need(r, missing)
		if !strings.HasPrefix(r.said, want) || !strings.HasSuffix(r.said, "no such tool") {
			t.Errorf("CI=%s: got %q, want a %s with the reason", ci, r.said, want)
		}
		if met, err := Condition("missing"); met || (err != nil) != (want == "fail") {
			t.Errorf("CI=%s: the condition gave %v, %v", ci, met, err)
		}
	}
}

func TestAMistypedConditionIsAnError(t *testing.T) {
	if _, err := Condition("dokcer"); err == nil {
		t.Error("a script behind this condition would never run")
	}
}

func TestProbesNameWhatIsMissing(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for _, c := range []struct {
		variable, value string
		find            func() (string, error)
		want            string
	}{
		{"DOCKER_HOST", "", findDocker, "set DOCKER_HOST"},
		{"DOCKER_HOST", "unix://" + absent, findDocker, absent},
		{pythonVariable, absent, findPython, absent},
		{chromiumVariable, absent, findChromium, absent},
		{postgresVariable, absent, findPostgres, absent},
		{"PATH", absent, findNodeModules, "no node on PATH"},
	} {
		t.Run(c.variable, func(t *testing.T) {
			t.Setenv(c.variable, c.value)
			if _, err := c.find(); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
		})
	}
}

func TestRootDoesNotFollowTheWorkingDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := os.Stat(filepath.Join(Root(), "go.mod")); err != nil {
		t.Error(err)
	}
}
