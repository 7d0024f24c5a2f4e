package judge

import (
	"testing"

	"mutbox/internal/model"
)

const latency = 20 * model.Millisecond

// A timing is what a replayed run has taken on a simulated clock. Its work is that of all workers, but for the baseline.
type timing struct{ baseline, work, whole model.Duration }

// A seat is a worker of a replay.
type seat struct {
	// server is the mode of its box's warm process, or Plain.
	server  model.Mode
	servers int
	early   bool
	// event, unless nil, comes at the time due.
	event *model.Event
	due   model.Duration
}

// replay drives the real policy over a recording, and checks that it reaches the recorded verdicts.
func replay(t *testing.T, r *recording, workers int, latency model.Duration) (took timing) {
	options := Options{Abilities: forking.Abilities, Workers: workers, Scarce: true, FlakyRuns: 2, TimeoutMultiplier: 2}
	for _, m := range r.Mutants {
		options.Mutants = append(options.Mutants, m.planted)
	}
	p, seats := New(options), make([]seat, workers)
	defer p.Close()
	for i := range seats {
		seats[i].server = model.Plain
	}
	for last := 0; ; {
		next := -1
		for turn := range workers {
			worker := (last + turn) % workers
			s := &seats[worker]
			if s.event == nil {
				if plan, given := p.Next(worker); given {
					s.take(r, worker, plan, took.whole, latency)
					if !plan.Describe {
						took.work += s.event.Took
					}
				}
			}
			if s.event != nil && (next < 0 || s.due < seats[next].due) {
				next = worker
			}
		}
		for _, finding := range p.Findings() {
			if _, is := finding.(model.Baseline); is {
				took.baseline = took.whole
			}
		}
		if done, err := p.Done(); err != nil || !done && next < 0 {
			t.Fatalf("the run cannot go on: %v", err)
		} else if done {
			break
		}
		event := *seats[next].event
		last, took.whole, seats[next].event = next, seats[next].due, nil
		p.Apply(event)
	}
	for _, m := range r.Mutants {
		if verdict := p.verdicts[m.planted]; verdict.Detected() != (model.Verdict{Status: m.Status}).Detected() || verdict.Status == "" {
			t.Errorf("with %d workers, mutant %s is %q, and was %s", workers, m.planted.ID, verdict.Status, m.Status)
		}
	}
	return took
}

func (s *seat) take(r *recording, worker int, plan model.Plan, now, latency model.Duration) {
	outcome := r.run(plan)
	took := latency + outcome.Wall
	if plan.Mode != s.server || plan.Early != s.early {
		took += map[model.Mode]seconds{model.Warm: r.Overheads.WarmStart, model.Fresh: r.Overheads.FreshStart}[plan.Mode].duration()
		s.server, s.early, s.servers = plan.Mode, plan.Early, s.servers+1
	}
	s.event, s.due = &model.Event{Worker: worker, Outcome: outcome, Took: took, Box: 1, Server: s.servers}, now+took
}

// The clock is simulated, so the figures are the same on every machine. go test -v prints them.
func TestTwoHundredWorkersComeNearTheIdeal(t *testing.T) {
	const workers = 200
	r := readRecording(t, "testdata/click.json.gz")
	few, many := replay(t, r, 2, 0), replay(t, r, workers, latency)
	ideal := many.baseline + many.work/workers
	t.Logf("2 workers: %.0f s", few.whole.Seconds())
	t.Logf("%d workers: %.1f s, of which the baseline takes %.1f s; the work is %.0f s, and %.0f s with 2",
		workers, many.whole.Seconds(), many.baseline.Seconds(), many.work.Seconds(), few.work.Seconds())
	if ratio := float64(many.whole) / float64(ideal); ratio > 1.5 {
		t.Errorf("the run takes %.2f times the ideal of %.1f s", ratio, ideal.Seconds())
	}
}
