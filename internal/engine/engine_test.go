package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"mutbox/internal/judge"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A rig is the runner, the boxes and the observer of a run. Its command fails if a file says "bad".
type rig struct {
	lang.Runner
	// losses is how many boxes in a row each mutant loses, and room how many records the observer takes.
	losses, room int

	mu        sync.Mutex
	lost      map[string]int
	openBoxes int
	verdicts  map[string]model.VerdictStatus
	titles    []string
}

var errJournalFull = errors.New("the journal is full")

func newRig(losses, room int) (*rig, Options) {
	r := &rig{losses: losses, room: room, lost: map[string]int{}, verdicts: map[string]model.VerdictStatus{}}
	source := &model.Source{Path: "source", Text: "keep"}
	options := Options{Options: judge.Options{Workers: 3, Rechecking: true}, Runner: r, Start: r.start, Observer: r, Log: slog.New(slog.DiscardHandler)}
	for number := range 10 {
		for _, kind := range []string{"bad", "good"} {
			id := fmt.Sprint(kind, number)
			options.Mutants = append(options.Mutants, &model.Mutant{Mutant: model.Edit{ID: id, End: 4, Replacement: id}, Source: source})
		}
	}
	return r, options
}

func (r *rig) Abilities() model.Abilities { return model.Abilities{} }
func (r *rig) Notice(string)              {}
func (r *rig) Stage(string)               {}
func (r *rig) Ready(model.Baseline)       {}

func (r *rig) Running(title string) (func(int, int), func()) {
	return func(done, total int) { r.titles = append(r.titles, fmt.Sprint(title, " ", done, total)) }, func() {}
}

func (r *rig) Record(record model.Record) error {
	if len(r.verdicts) == r.room {
		return errJournalFull
	}
	r.verdicts[record.Mutant] = record.Verdict.Status
	return nil
}

func (r *rig) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	if _, err := box.Run(ctx, sandbox.Job{}); err != nil {
		return model.Outcome{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	text := string(plan.Files["source"])
	if r.lost[text]++; text != "" && r.lost[text] <= r.losses {
		return model.Outcome{Kind: model.Failed}, sandbox.ErrLost
	}
	if strings.HasPrefix(text, "bad") {
		return model.Outcome{Kind: model.Failed, Finished: true}, nil
	}
	return model.Outcome{Kind: model.Passed, Finished: true}, nil
}

type riggedBox struct {
	Box
	rig *rig
}

func (r *rig) start(context.Context) (Box, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.openBoxes++
	return riggedBox{rig: r}, nil
}

func (b riggedBox) Run(ctx context.Context, job sandbox.Job) (sandbox.Result, error) {
	if job.Progress != nil {
		job.Progress(1, 2)
	}
	return sandbox.Result{}, ctx.Err()
}

func (b riggedBox) Close() error {
	b.rig.mu.Lock()
	defer b.rig.mu.Unlock()
	b.rig.openBoxes--
	return nil
}

func TestAPlanIsTriedInThreeBoxes(t *testing.T) {
	for losses, want := range map[int][2]model.VerdictStatus{2: {model.Killed, model.Survived}, 3: {model.RuntimeError, model.RuntimeError}} {
		r, options := newRig(losses, -1)
		if err := Run(t.Context(), options); err != nil || r.openBoxes != 0 {
			t.Fatalf("%v, with %d boxes left open", err, r.openBoxes)
		}
		for number := range 10 {
			if got := [2]model.VerdictStatus{r.verdicts[fmt.Sprint("bad", number)], r.verdicts[fmt.Sprint("good", number)]}; got != want {
				t.Errorf("after %d losses: %v, want %v", losses, got, want)
			}
		}
	}
}

func TestTheObserverHearsHowFarTheBaselineIs(t *testing.T) {
	r, options := newRig(0, -1)
	if err := Run(t.Context(), options); err != nil || len(r.titles) != 1 || r.titles[0] != "tests 1 2" {
		t.Errorf("got %q, %v", r.titles, err)
	}
}

func TestRunEndsWhenNoBoxStarts(t *testing.T) {
	r, options := newRig(0, -1)
	options.Start = func(context.Context) (Box, error) { return nil, sandbox.ErrLost }
	if err := Run(t.Context(), options); !errors.Is(err, sandbox.ErrLost) || len(r.verdicts) > 0 {
		t.Errorf("got %v and %d verdicts", err, len(r.verdicts))
	}
}

func TestRunEndsWhenARecordIsRefused(t *testing.T) {
	r, options := newRig(0, 5)
	if err := Run(t.Context(), options); !errors.Is(err, errJournalFull) || r.openBoxes != 0 {
		t.Errorf("got %v, with %d boxes left open", err, r.openBoxes)
	}
}
