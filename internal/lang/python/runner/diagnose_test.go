package runner

import (
	"testing"

	"mutbox/internal/model"
)

func TestDiagnoseQuotesTheUsageError(t *testing.T) {
	const settings = "\n  inifile: /p/pyproject.toml\n  rootdir: /p\n\n"
	for output, want := range map[string]string{
		"ERROR: usage: python -m pytest [options] [...]\npython -m pytest: error: unrecognized arguments: --nope" + settings: "pytest refuses to start: unrecognized arguments: --nope",
		"ERROR: usage: __main__.py [options]\n    [...]\n__main__.py: error: argument -k: expected one argument" + settings:  "pytest refuses to start: argument -k: expected one argument",
		"rootdir: /p\nERROR: file or directory not found: nope.py\n\nno tests ran\n":                                         "pytest refuses to start: file or directory not found: nope.py",
		"___ ERROR collecting a.py ___\nERROR: found no collectors for a.py::test\n":                                         "pytest cannot collect the tests: its message",
	} {
		baseline := model.Outcome{Kind: model.Failed, LoadFailed: true, Message: "its message", Output: []byte(output)}
		if got := (&Runner{Argv: []string{"python"}}).Diagnose(baseline).Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
