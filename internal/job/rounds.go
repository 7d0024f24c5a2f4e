package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"mutbox/internal/config"
	"mutbox/internal/engine"
	"mutbox/internal/fault"
	"mutbox/reports"
)

// Rounds judges random sets of mutants, and passes each result to tell, one at a time. It takes no lock, and leaves the
// journal and the last run alone. Once the baselines have passed it returns a summary, even with an error.
func Rounds(ctx context.Context, given *config.Config, ui UI, tell func(reports.Round) error) (*reports.Soak, error) {
	cfg := *given
	if len(cfg.Operators) == 0 {
		cfg.Operators = []string{"all"}
	}
	if !cfg.Rounds.SeedGiven {
		cfg.Rounds.Seed = rand.IntN(1_000_000_000)
	}
	j := newJob(&cfg, ui)
	ctx, cancel := j.withMaxTime(ctx)
	defer cancel()
	defer j.close()
	summary, err := j.soak(ctx, tell)
	switch {
	case !errors.Is(err, errOutOfTime):
	case cfg.Rounds.Forever && summary != nil && len(summary.Counts) > 0:
		err = nil
	default:
		err = fault.Fail("%w after %v, before the rounds were done", errOutOfTime, cfg.MaxTime).WithHint("raise it, or ask for fewer rounds")
	}
	return summary, err
}

func (j *job) soak(ctx context.Context, tell func(reports.Round) error) (*reports.Soak, error) {
	if err := j.open(ctx); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	if hasNetwork(j.cfg) {
		j.notice(networkNotice)
	}
	results := newResults(j)
	rounds := newScheduler(j.cfg.Rounds, results.report, func(round reports.Round) error {
		j.ui.Progress.Update(cmp.Or(round.Replaces, reports.Pending), round.Status)
		mask := j.masking()
		round.StatusReason, round.KillingTest, round.Failure = mask(round.StatusReason), mask(round.KillingTest), mask(round.Failure)
		return tell(round)
	})
	for _, s := range j.suites {
		mutants := s.mutants()
		if len(mutants) == 0 {
			continue
		}
		soak, err := engine.NewSoak(ctx, j.engineOptions(s, mutants, results.observe(s, mutants)))
		if err != nil {
			return nil, j.explain(ctx, s, err)
		}
		defer soak.Close()
		rounds.add(soak, mutants)
	}
	if len(rounds.candidates) == 0 {
		return nil, fault.Refuse("nothing to draw from: every mutant in scope is ignored").WithHint("mutbox list says why; --no-pragmas overrides comments")
	}
	j.enter("rounds")
	j.ui.Progress.Line(fmt.Sprintf("seed %d", j.cfg.Rounds.Seed))
	j.ui.Progress.Start(j.cfg.Rounds.Count)
	j.ui.Progress.Stage("rounds")
	err := rounds.run(ctx, j.workers())
	return &reports.Soak{
		Seed: j.cfg.Rounds.Seed, Counts: rounds.counts, FlakyTests: results.finish().Mutbox.FlakyTests, Took: time.Since(j.started),
	}, err
}
