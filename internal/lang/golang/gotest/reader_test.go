package gotest

import (
	"slices"
	"strings"
	"testing"

	"mutbox/internal/model"
)

// readFramed takes the output of a test program, with ^ for the mark of its own lines.
func readFramed(output string) (*reader, []model.Result) {
	r := newReader("")
	for line := range strings.Lines(strings.ReplaceAll(output, "^", frame)) {
		r.addFramed("p", []byte(line))
	}
	return r, r.finish().Results
}

func TestAnInnerTestGivesNoResult(t *testing.T) {
	for _, inner := range []string{"TestOuter", "TestOther"} {
		r, got := readFramed("^=== RUN   TestOuter\n^=== RUN   " + inner + "\n    meant to fail\n^--- FAIL: " + inner + " (0.00s)\n" +
			"^--- PASS: TestOuter (0.00s)\n^=== RUN   TestNext\n    wrong\n^--- FAIL: TestNext (0.00s)\n")
		want := []model.Result{{Test: "p::TestOuter", Status: model.TestPassed}, {Test: "p::TestNext", Status: model.TestFailed, Message: "wrong"}}
		if !slices.Equal(got, want) || !r.sawInner {
			t.Errorf("with %s inside: got %v, want %v", inner, got, want)
		}
	}
}

func TestAPanicAfterTheResultIsItsReason(t *testing.T) {
	const failed = "^=== RUN   TestA\n^=== RUN   TestA/one\n^--- FAIL: TestA/one (0.00s)\n^--- FAIL: TestA (0.00s)\n"
	for between, want := range map[string]string{"": "panic: boom", "^=== RUN   TestB\n": ""} {
		if _, got := readFramed(failed + between + "panic: boom\n\ngoroutine 1\n"); got[0].Message != want {
			t.Errorf("after %q: got %q, want %q", between, got[0].Message, want)
		}
	}
}

func TestParallelTestsAreNotInnerOnes(t *testing.T) {
	r, got := readFramed("^=== RUN   TestA\n^=== PAUSE TestA\n^=== RUN   TestB\n^=== PAUSE TestB\n^=== CONT  TestA\n^=== CONT  TestB\n" +
		"^--- FAIL: TestB (0.00s)\n^--- PASS: TestA (0.00s)\n")
	want := []model.Result{{Test: "p::TestB", Status: model.TestFailed}, {Test: "p::TestA", Status: model.TestPassed}}
	if !slices.Equal(got, want) || r.sawInner {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMarksStayOutOfAFailure(t *testing.T) {
	r, got := readFramed("^=== RUN   TestA\n\x0f    a_test.go:5: got \x1b^--- PASS: TestA\x0e\n^--- FAIL: TestA (0.00s)\n")
	want := []model.Result{{Test: "p::TestA", Status: model.TestFailed, Message: "a_test.go:5: got --- PASS: TestA"}}
	if log := r.log.Bytes(); !slices.Equal(got, want) || strings.ContainsAny(string(log), "\x0e\x0f\x16\x1b") {
		t.Errorf("got %#v and the log %q", got, log)
	}
}

func TestAFailureIsNotTheTestsOtherOutput(t *testing.T) {
	for output, want := range map[string]string{
		"connecting\n    a_test.go:4: seed 7\n    a_test.go:5: no rows\n":                        "a_test.go:5: no rows",
		"    a_test.go:5: got 1, want 2\n    a_test.go:6: cleaning up\n":                         "a_test.go:5: got 1, want 2",
		"    a_test.go:4: expecting rows\n\x0f    a_test.go:5: none\x0e\n    a_test.go:6: bye\n": "a_test.go:5: none",
		"    a_test.go:4: got here\npanic: boom\n\ngoroutine 1\n":                                "panic: boom",
		"    a_test.go:5: \n        \tError Trace:\t/p/a_test.go:5\n        \tError:      \tNot equal: \n" +
			"        \t            \texpected: 1\n        \t            \tactual  : 2\n        \tTest:       \tTestA\n": "a_test.go:5: Not equal: expected: 1 actual : 2",
	} {
		if _, got := readFramed("^=== RUN   TestA\n" + output + "^--- FAIL: TestA (0.00s)\n"); got[0].Message != want {
			t.Errorf("got %q, want %q", got[0].Message, want)
		}
	}
}
