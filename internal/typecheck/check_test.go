package typecheck

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"mutbox/internal/engine"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A fakeChecker is the boxes of a check. complain gives the checker's output for the text of a.py.
type fakeChecker struct {
	original string
	complain func(text string) string
	runs     atomic.Int64
}

func (*fakeChecker) Paths() sandbox.Paths { return sandbox.Paths{Root: "/p"} }
func (*fakeChecker) Close() error         { return nil }

func (f *fakeChecker) Run(_ context.Context, job sandbox.Job) (sandbox.Result, error) {
	f.runs.Add(1)
	text := f.original
	if mutated, found := job.Files["a.py"]; found {
		text = string(mutated)
	}
	output := f.complain(text)
	_, err := job.Combined.Write([]byte(output))
	return sandbox.Result{Ending: sandbox.Exited, ExitCode: min(len(output), 1)}, err
}

// programs is as much of a runner as a check needs.
type programs struct{ lang.Runner }

func (programs) Program(lang.Box, []string) sandbox.Program { return sandbox.Program{} }

func (f *fakeChecker) rejects(t *testing.T, name string, mutants []*model.Mutant) map[string]string {
	t.Helper()
	checker, _ := For(name, lang.Info{TypeCheckers: known}, nil)
	rejected, err := checker.Check(t.Context(), Options{
		Mutants: mutants, Runner: programs{}, Workers: 2, Log: slog.New(slog.DiscardHandler),
		Start: func(context.Context) (engine.Box, error) { return f, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	return rejected
}

// An evicted box gets through the unchanged code, and is then taken away.
type evicted struct{ *fakeChecker }

func (e evicted) Run(ctx context.Context, job sandbox.Job) (sandbox.Result, error) {
	if len(job.Files) > 0 {
		return sandbox.Result{}, sandbox.ErrTakenAway
	}
	return e.fakeChecker.Run(ctx, job)
}

func TestACheckNeedsOnlyOneBoxAtATime(t *testing.T) {
	original := functions(1)
	mutants := mutantsOf(t, original)
	f := &fakeChecker{original: original, complain: func(text string) string {
		return map[bool]string{false: "a.py:2: error: Bad  [misc]\n"}[text == original]
	}}
	var starts atomic.Int64
	checker, _ := For("mypy", lang.Info{TypeCheckers: known}, nil)
	rejected, err := checker.Check(t.Context(), Options{
		Mutants: mutants, Runner: programs{}, Workers: 3, Log: slog.New(slog.DiscardHandler),
		Start: func(ctx context.Context) (engine.Box, error) {
			switch starts.Add(1) {
			case 1:
				<-ctx.Done()
				return nil, ctx.Err()
			case 2:
				return nil, sandbox.ErrUnavailable
			case 3:
				return evicted{f}, nil
			}
			return f, nil
		},
	})
	if err != nil || len(rejected) != len(mutants) {
		t.Errorf("%d of %d are rejected: %v", len(rejected), len(mutants), err)
	}
}

// functions returns a file in which function i has its body, and all its mutants, on line 2i+2.
func functions(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "def f%d(n):\n    return n + 1\n", i)
	}
	return text.String()
}

// Each error needs one mutant, or two at once, and shows on any line. Inferred types have both effects.
func TestAMutantIsRejectedOnlyForErrorsThatItCausesAlone(t *testing.T) {
	const count = 12
	original := functions(count)
	mutants := mutantsOf(t, original)
	mutatedLine := func(m *model.Mutant) string {
		return strings.Split(string(m.Source.Apply(m.Mutant)), "\n")[m.FirstLine-1]
	}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		type rule struct {
			causes [2]*model.Mutant
			line   int
		}
		var rules []rule
		want := map[string]bool{}
		for range random.IntN(20) {
			cause := mutants[random.IntN(len(mutants))]
			r := rule{[2]*model.Mutant{cause, cause}, []int{cause.FirstLine, 1 + random.IntN(2*count+4)}[random.IntN(2)]}
			if random.IntN(3) == 0 {
				r.causes[1] = mutants[random.IntN(len(mutants))]
			}
			rules, want[cause.ID] = append(rules, r), want[cause.ID] || r.causes[1] == cause
		}
		checker := &fakeChecker{original: original, complain: func(text string) (output string) {
			lines := strings.Split(text, "\n")
			isOn := func(m *model.Mutant) bool { return lines[m.FirstLine-1] == mutatedLine(m) }
			for _, r := range rules {
				if isOn(r.causes[0]) && isOn(r.causes[1]) {
					output += fmt.Sprintf("a.py:%d: error: Bad  [misc]\n", r.line)
				}
			}
			return output
		}}
		rejected := checker.rejects(t, "mypy", mutants)
		for _, m := range mutants {
			if _, got := rejected[m.ID]; got != want[m.ID] {
				t.Errorf("seed %d: %q on line %d is rejected: %v", seed, m.Replacement, m.FirstLine, got)
			}
		}
	}
}

func TestMutantsThatPassShareTheirRuns(t *testing.T) {
	const count = 30
	checker := &fakeChecker{original: functions(count), complain: func(string) string { return "" }}
	mutants := mutantsOf(t, checker.original)
	rejected := checker.rejects(t, "mypy", mutants)
	// Each of the two workers also checks the unchanged code.
	if runs := int(checker.runs.Load()); len(rejected) > 0 || runs != len(mutants)/count+2 {
		t.Errorf("%d runs for %d mutants rejected %v", runs, len(mutants), rejected)
	}
}

func TestAnOldErrorInsideAMutantOfSeveralLinesRejectsNothing(t *testing.T) {
	checker := &fakeChecker{original: "def f(a, b):\n    if g(a,\n         wrong):\n        return h(a + 1,\n                 b) + wrong\n"}
	checker.complain = func(text string) (output string) {
		for i, line := range strings.Split(text, "\n") {
			output += strings.Repeat(fmt.Sprintf("a.py:%d: error: Bad  [misc]\n", i+1), strings.Count(line, "wrong"))
		}
		return output
	}
	if rejected := checker.rejects(t, "mypy", mutantsOf(t, checker.original)); len(rejected) > 0 {
		t.Errorf("rejected: %v", rejected)
	}
}

func TestALintRejectsNothing(t *testing.T) {
	for _, name := range []string{"mypy", "make types"} {
		checker := &fakeChecker{original: functions(3)}
		checker.complain = func(text string) string {
			if text == checker.original {
				return ""
			}
			return "a.py:2: error: Statement is unreachable  [unreachable]\n"
		}
		if rejected := checker.rejects(t, name, mutantsOf(t, checker.original)); len(rejected) > 0 {
			t.Errorf("%s rejected: %v", name, rejected)
		}
	}
}
