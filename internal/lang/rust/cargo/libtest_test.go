package cargo

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheStatusOfATestIsFoundAmidItsOutput(t *testing.T) {
	for output, want := range map[string]string{
		"test a ... ok\ntest b - should panic ... FAILED\ntest c ... ignored, slow\n\ntest result: FAILED.": "a passed, b failed, c skipped, ",
		"test a ... a child prints\nok\ntest b ... no line endFAILED\n\nfailures:\n\ntest result: FAILED.":  "a passed, b failed, ",
		"test a ... ok\nanother test's child prints\ntest b ... ok\ntest result: ok.":                       "a passed, b passed, ",
		"test a ... ok\nFAILED\n\nfailures:\n\n---- a stdout ----\ntest z ... ok\ntest result: FAILED.":     "a failed, ",
		"test a ... ok\ntest b ... \nthread 'b' has overflowed its stack":                                   "a passed, b",
		"test f (line 20) ... ignored\ntest f (line 3) ... ok\ntest result: ok.":                            "f passed, f skipped, ",
	} {
		var l libtest
		for line := range strings.Lines("running 3 tests\n" + output) {
			l.add(trimmed([]byte(line)))
		}
		got, unended := "", l.finish()
		for _, ended := range l.endings {
			got += fmt.Sprintf("%s %s, ", ended.name, ended.status)
		}
		if got += unended; got != want {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}
