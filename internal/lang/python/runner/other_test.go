package runner

import "testing"

func TestACommandKeepsTheShimOnItsOwnImportPath(t *testing.T) {
	for given, want := range map[string]string{
		"PYTHONPATH=src":                      "PYTHONPATH=/a:/b:src",
		`cd x && PYTHONPATH="my src" pytest`:  `cd x && PYTHONPATH=/a:/b:"my src" pytest`,
		"PYTHONPATH= OLD_PYTHONPATH=src true": "PYTHONPATH= OLD_PYTHONPATH=src true",
	} {
		if got := keepingImportPath([]string{given}, []string{"/a", "/b"})[0]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
