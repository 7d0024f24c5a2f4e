package runner

import (
	"strings"
	"testing"

	"mutbox/internal/model"
)

func TestRecognise(t *testing.T) {
	// A bar stands between what starts pytest and its arguments.
	for command, want := range map[string]string{
		"pytest":                       "pytest|",
		".venv/bin/py.test -x tests":   ".venv/bin/py.test|-x tests",
		"/bin/python3.12 -m pytest -q": "/bin/python3.12 -m pytest|-q",
		"python":                       "",
		"python -m":                    "",
		"python -m unittest":           "",
		"python run.py -m pytest":      "",
		"coverage run -m pytest":       "",
		"pytest-watch":                 "",
		"sh -c pytest":                 "",
	} {
		got := ""
		if argv, args, ok := recognise(strings.Fields(command)); ok {
			got = strings.Join(argv, " ") + "|" + strings.Join(args, " ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestAFreshChildIsGivenFilesFromTheRoot(t *testing.T) {
	plan := model.Plan{Mode: model.Fresh, Tests: []model.Test{{File: "test_a.py"}}, Budgets: &model.Budgets{}}
	if got := (&Runner{filesDir: "tests"}).request(plan).Files; len(got) != 1 || got[0] != "tests/test_a.py" {
		t.Errorf("got %v", got)
	}
}
