package cargo

import (
	"io"
	"testing"

	"mutbox/internal/runner/command"
	"mutbox/sandbox"
)

func TestAProgramThatFailsWithoutATestIsAFault(t *testing.T) {
	const (
		named = "     Running unittests src/lib.rs (target/debug/deps/age-1f)\nrunning 1 test\ntest old ... FAILED\n" +
			"test result: FAILED.\nerror: test failed, to rerun pass `--lib`\n"
		own = "     Running tests/own.rs (target/debug/deps/own-2e)\nerror: test failed, to rerun pass `--test own`\n"
	)
	for output, fault := range map[string]string{named: "", named + own: "the tests of own/tests/own.rs failed"} {
		launch := Command{}.Test("rust")(nil, command.Wish{})
		_, _ = io.WriteString(launch.Output, output)
		if account := launch.Read(sandbox.Result{}); account.Fault != fault || len(account.Results) != 1 {
			t.Errorf("fault %q and %+v, want %q", account.Fault, account.Results, fault)
		}
	}
}
