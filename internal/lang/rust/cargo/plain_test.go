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

func TestAFailureIsNotWhatTheTestPrintedFirst(t *testing.T) {
	for output, want := range map[string]string{
		"weighing\n\nthread 'a' panicked at src/lib.rs:9:5:\nassertion `left == right` failed\n  left: 5\n right: 6\nnote: run with\n": "assertion `left == right` failed left: 5 right: 6",
		"weighing\nError: TooHeavy\n":            "Error: TooHeavy",
		"note: test did not panic as expected\n": "note: test did not panic as expected",
	} {
		launch := Command{}.Test("rust")(nil, lang.RunOptions{})
		for line := range strings.Lines("running 1 test\ntest a ... FAILED\n\nfailures:\n\n---- a stdout ----\n" + output + "\nfailures:\n    a\n\ntest result: FAILED.\n") {
			launch.EachLine([]byte(line))
		}
		if got := launch.Read(sandbox.Result{}).Results[0].Message; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyWhatCargoFetchesIsUninstalled(t *testing.T) {
	const lead = "Caused by:\n  failed to load source for dependency `b`\n\nCaused by:\n  "
	if Uninstalled.MatchString(lead+"failed to read `/b/Cargo.toml`") || !Uninstalled.MatchString(lead+"can't checkout from 'b.git': you are in the offline mode") {
		t.Error("a missing folder is not told from a missing download")
	}
}

func TestTheTestsOfEachProgramComeByNameHoweverTheyEnd(t *testing.T) {
	launch := Command{}.Test("rust")(nil, lang.RunOptions{})
	for line := range strings.Lines("     Running tests/z.rs (deps/z-1f)\nrunning 2 tests\ntest c ... FAILED\ntest b ... ok\ntest result: FAILED.\n" +
		"     Running tests/y.rs (deps/y-1f)\nrunning 1 test\ntest a ... ok\ntest result: ok.\n") {
		launch.EachLine([]byte(line))
	}
	got, runReport := "", launch.Read(sandbox.Result{})
	for i, test := range runReport.Tests {
		got += test.Name + " " + string(runReport.Results[i].Status) + ", "
	}
	if got != "b passed, c failed, a passed, " {
		t.Errorf("got %q", got)
	}
}
