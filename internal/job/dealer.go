package job

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"mutbox/internal/config"
	"mutbox/internal/model"
	"mutbox/reports"
)

// rememberedKills is how far back a flaky test's kills are taken back. It keeps an endless run's memory flat.
const rememberedKills = 1000

// A roundJudge is an engine.Soak.
type roundJudge interface {
	Judge(ctx context.Context, worker int, mutants []*model.Mutant) (model.Verdict, error)
	Stands(model.Verdict) bool
	TestName(id string) string
}

// A round has no status until it has been told once.
type round struct {
	number  int
	judge   roundJudge
	mutants []*model.Mutant
	verdict model.Verdict
}

// A dealer hands rounds to the workers, and tells what becomes of them.
type dealer struct {
	settings config.Rounds
	deck     []card
	judges   []roundJudge
	outline  map[string]reports.Located

	mu        sync.Mutex
	tell      func(reports.Round) error
	describer *reports.Describer
	counts    reports.Counts
	dealt     int
	// kills are the latest, and again those that were taken back.
	kills, again []round
}

func newDealer(settings config.Rounds, outline *reports.Report, tell func(reports.Round) error) *dealer {
	d := &dealer{
		settings: settings, outline: map[string]reports.Located{},
		tell: tell, describer: reports.NewDescriber(outline), counts: reports.Counts{},
	}
	for _, mutant := range outline.All() {
		d.outline[mutant.ID] = mutant
	}
	return d
}

// add takes one stack.
func (d *dealer) add(judge roundJudge, mutants []*model.Mutant) {
	for _, m := range mutants {
		d.deck = append(d.deck, card{m, len(d.judges)})
	}
	d.judges = append(d.judges, judge)
}

func (d *dealer) play(ctx context.Context, workers int) error {
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			for r, ok := d.next(); ok; r, ok = d.next() {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if r.mutants == nil {
					stack, mutants := draw(d.deck, d.settings, r.number)
					r.judge, r.mutants = d.judges[stack], mutants
				}
				verdict, err := r.judge.Judge(ctx, worker, r.mutants)
				if err == nil {
					err = d.settle(r, verdict)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// next may send a worker home while others run: whichever takes a kill back comes here afterwards.
func (d *dealer) next() (r round, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.again) > 0 {
		r, d.again = d.again[0], d.again[1:]
		return r, true
	}
	d.dealt++
	return round{number: d.dealt}, d.settings.Forever || d.dealt <= d.settings.Count
}

// settle tells a round's verdict, and takes back the kills that no longer stand.
func (d *dealer) settle(r round, verdict model.Verdict) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.enter(&r, verdict)
	if verdict.Detected() {
		d.kills = append(d.kills[max(0, len(d.kills)+1-rememberedKills):], r)
	}
	d.kills = slices.DeleteFunc(d.kills, func(kill round) bool {
		if err != nil || kill.judge.Stands(kill.verdict) {
			return false
		}
		err = d.enter(&kill, model.Verdict{Status: reports.Pending, Reason: "a flaky test puts its kill in doubt, so it runs again"})
		d.again = append(d.again, kill)
		return true
	})
	return err
}

func (d *dealer) enter(r *round, verdict model.Verdict) error {
	record := reports.Round{
		Round: r.number, Seed: d.settings.Seed, Status: verdict.Status, StatusReason: verdict.Reason,
		KillingTest: r.judge.TestName(verdict.Killer), Failure: verdict.Failure, Duration: verdict.Milliseconds,
		Probe: reports.ProbeOf(verdict.Status, verdict.ExitCode), Replaces: r.verdict.Status,
	}
	for _, m := range r.mutants {
		located := d.outline[m.ID]
		located.Status = verdict.Status
		record.Mutants = append(record.Mutants, d.describer.Result(located.File, located.Mutant, verdict.ExitCode))
	}
	if record.Replaces != "" {
		d.counts[record.Replaces]--
	}
	d.counts[verdict.Status]++
	r.verdict = verdict
	return d.tell(record)
}
