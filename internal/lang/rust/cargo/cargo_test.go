package cargo

import (
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/sandbox"
)

func TestAProgramThatFailsWithoutATestIsAFault(t *testing.T) {
	const (
		named = "     Running unittests src/lib.rs (target/debug/deps/age-1f)\nrunning 1 test\ntest old ... FAILED\n" +
			"test result: FAILED.\nerror: test failed, to rerun pass `--lib`\n"
		own = "     Running tests/own.rs (target/debug/deps/own-2e)\nerror: test failed, to rerun pass `--test own`\n"
	)
	for output, fault := range map[string]string{named: "", named + own: "the tests of own/tests/own.rs failed"} {
		launch := Command{}.Test("rust")(nil, lang.RunOptions{})
		for line := range strings.Lines(output) {
			launch.EachLine([]byte(line))
		}
		if runReport := launch.Read(sandbox.Result{}); runReport.Fault != fault || len(runReport.Results) != 1 {
			t.Errorf("fault %q and %+v, want %q", runReport.Fault, runReport.Results, fault)
		}
	}
}
