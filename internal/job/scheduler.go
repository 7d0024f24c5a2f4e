package job

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"mutbox/internal/config"
	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/reports"
)

// rememberedKills is how many recent kills can still be withdrawn. The limit keeps an endless run's memory flat.
const rememberedKills = 1000

// A roundJudge is the part of an engine.Soak that the scheduler uses.
type roundJudge interface {
	Judge(ctx context.Context, worker int, mutants []*model.Mutant) (model.Verdict, error)
	Stands(model.Verdict) bool
	TestName(id string) string
}

// A round is a set of mutants that are judged together. Its verdict is empty until it has been reported once.
type round struct {
	number  int
	judge   roundJudge
	mutants []*model.Mutant
	verdict model.Verdict
}

// A scheduler hands rounds to the workers, and reports their verdicts.
type scheduler struct {
	settings   config.Rounds
	candidates []candidate
	judges     []roundJudge
	outline    map[string]reports.Located

	mu        sync.Mutex
	tell      func(reports.Round) error
	describer *reports.Describer
	counts    reports.Counts
	started   int
	// kills holds recent kills; retry holds the rounds to run again.
	kills, retry []round
}

func newScheduler(settings config.Rounds, outline *reports.Report, tell func(reports.Round) error) *scheduler {
	s := &scheduler{
		settings: settings, outline: map[string]reports.Located{},
		tell: tell, describer: reports.NewDescriber(outline), counts: reports.Counts{},
	}
	for _, mutant := range outline.All() {
		s.outline[mutant.ID] = mutant
	}
	return s
}

// add makes the mutants of one suite candidates for the rounds.
func (s *scheduler) add(judge roundJudge, mutants []*model.Mutant) {
	for _, m := range mutants {
		s.candidates = append(s.candidates, candidate{m, len(s.judges)})
	}
	s.judges = append(s.judges, judge)
}

func (s *scheduler) run(ctx context.Context, workers int) error {
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			for r, ok := s.next(); ok; r, ok = s.next() {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if r.mutants == nil {
					suite, mutants := draw(s.candidates, s.settings, r.number)
					r.judge, r.mutants = s.judges[suite], mutants
				}
				verdict, err := r.judge.Judge(ctx, worker, r.mutants)
				if err == nil {
					err = s.settle(r, verdict)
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

// next returns a worker's next round. A worker may stop while others run: one that withdraws a kill retries it itself.
func (s *scheduler) next() (r round, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.retry) > 0 {
		r, s.retry = s.retry[0], s.retry[1:]
		return r, true
	}
	s.started++
	return round{number: s.started}, s.settings.Forever || s.started <= s.settings.Count
}

// settle reports a round's verdict, and withdraws the earlier kills that no longer stand.
func (s *scheduler) settle(r round, verdict model.Verdict) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.enter(&r, verdict)
	if verdict.Detected() {
		s.kills = append(s.kills[max(0, len(s.kills)+1-rememberedKills):], r)
	}
	s.kills = slices.DeleteFunc(s.kills, func(kill round) bool {
		if err != nil || kill.judge.Stands(kill.verdict) {
			return false
		}
		err = s.enter(&kill, model.Verdict{Status: reports.Pending, Reason: "a flaky test puts its kill in doubt, so it runs again"})
		s.retry = append(s.retry, kill)
		return true
	})
	return err
}

func (s *scheduler) enter(r *round, verdict model.Verdict) error {
	record := reports.Round{
		Round: r.number, Seed: s.settings.Seed, Status: verdict.Status, StatusReason: verdict.Reason,
		KillingTest: r.judge.TestName(verdict.Killer), Failure: verdict.Failure, Duration: verdict.Milliseconds,
		Probe: reports.ProbeOf(verdict.Status, verdict.ExitCode), Replaces: r.verdict.Status,
	}
	for _, m := range r.mutants {
		located := s.outline[m.ID]
		located.Status = verdict.Status
		record.Mutants = append(record.Mutants, s.describer.Result(located.File, located.Mutant, verdict.ExitCode))
	}
	if record.Replaces != "" {
		s.counts[record.Replaces]--
	}
	s.counts[verdict.Status]++
	r.verdict = verdict
	return s.tell(record)
}

// A candidate is a mutant that a round can draw, with the number of its suite.
type candidate struct {
	*model.Mutant
	suite int
}

// draw returns a round's suite and its mutants, by file and position. They depend on nothing but the arguments.
// A round is smaller than was asked for only if no further mutant fits.
func draw(candidates []candidate, settings config.Rounds, number int) (suite int, mutants []*model.Mutant) {
	random := rand.New(rand.NewPCG(uint64(settings.Seed), uint64(number)))
	size := settings.Least + random.IntN(settings.Most-settings.Least+1)
	for _, at := range random.Perm(len(candidates)) {
		if next := candidates[at]; len(mutants) == 0 || next.suite == suite && fits(next.Mutant, mutants) {
			if suite, mutants = next.suite, append(mutants, next.Mutant); len(mutants) == size {
				break
			}
		}
	}
	slices.SortFunc(mutants, func(a, b *model.Mutant) int {
		return cmp.Or(cmp.Compare(a.Source.Path, b.Source.Path), a.Start-b.Start)
	})
	return suite, mutants
}

// fits reports whether a mutant can join those drawn. They must not touch, since two changed tokens can merge into a
// third. The file must still parse, or the syntax error would count as a kill.
func fits(next *model.Mutant, drawn []*model.Mutant) bool {
	together := []mutators.Mutant{next.Mutant}
	for _, other := range drawn {
		if other.Source == next.Source {
			if other.Start <= next.End && next.Start <= other.End {
				return false
			}
			together = append(together, other.Mutant)
		}
	}
	return len(together) == 1 || next.Source.ParsesWith(together...)
}
