package judge

import (
	"context"
	"log/slog"
	"slices"
	"testing"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// loadRecorder passes every trial in a tenth of a second, and notes the time that it had for loading.
type loadRecorder struct {
	lang.Runner
	budgets []time.Duration
}

func (r *loadRecorder) Run(_ context.Context, _ lang.Box, trial model.Trial) (model.Outcome, error) {
	r.budgets = append(r.budgets, trial.Budgets.Load.CPU)
	return model.Outcome{Kind: model.Passed, CPU: 100 * time.Millisecond}, nil
}

type idleBox struct{ Box }

func (idleBox) Close() error { return nil }

func TestLoadingGetsLessTimeOnceTheBoxIsWarm(t *testing.T) {
	recorder := &loadRecorder{}
	r := &run{suite: newSuite(nil), Options: Options{
		Runner: recorder, TimeoutMultiplier: 10, Log: slog.New(slog.DiscardHandler),
		Start: func(context.Context) (Box, error) { return idleBox{}, nil },
	}}
	r.budgets = r.deriveBudgets(model.Outcome{CPU: 5 * time.Second})
	w := &worker{run: r}
	for step, mode := range []model.Mode{model.Fresh, model.Fresh, model.Plain, model.Fresh} {
		w.spoiled = step == 3
		if _, err := w.try(t.Context(), model.Trial{Mode: mode}); err != nil {
			t.Fatal(err)
		}
	}
	cold, warm := 51*time.Second, 2*time.Second
	if want := []time.Duration{cold, warm, cold, cold}; !slices.Equal(recorder.budgets, want) {
		t.Errorf("the budgets were %v, want %v", recorder.budgets, want)
	}
}
