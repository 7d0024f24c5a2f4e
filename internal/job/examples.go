package job

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"mutbox/internal/config"
	"mutbox/internal/explain"
	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/store"
	"mutbox/reports"
	"mutbox/sandbox"
)

// exampleTime is the longest that calls are varied, and then the longest that what was found is checked, for all suites together.
const exampleTime = 12 * time.Second

// ErrUnconfined refuses a search that nobody has asked for, where a call with a changed path or address could do harm.
var ErrUnconfined = errors.New("the tests can reach outside the sandbox, so only mutbox suggest varies their calls")

// Confines reports whether the settings keep the tests inside the sandbox.
func Confines(cfg *config.Config) bool { return cfg.Sandbox != "process" && !reachesOut(cfg) }

// FindExamples seeks a call that tells a mutant of each gap from the original, and adds what it finds to the last results, here and in .mutbox/.
func FindExamples(ctx context.Context, cfg *config.Config, ui UI, last *reports.Report, byGap [][]reports.Located) error {
	j, err := openOnUnchanged(ctx, cfg, ui, last, slices.Concat(byGap...)...)
	defer j.close()
	if err == nil {
		err = j.refuseExamples(last)
	}
	if err != nil {
		return err
	}
	started := time.Now()
	found, callsAlike, err := j.seekExamples(ctx, last, byGap)
	// A search that fails only after a long time is not made again for the same results.
	if ctx.Err() != nil || err != nil && time.Since(started) < 2*exampleTime {
		return cmp.Or(context.Cause(ctx), err)
	}
	last.AddExamples(found, callsAlike)
	return errors.Join(err, keepExamples(cfg, last.Mutbox.Examples))
}

func (j *job) refuseExamples(last *reports.Report) error {
	if !j.backend.Info().Has(sandbox.Confines) || !Confines(j.cfg) {
		return ErrUnconfined
	}
	if !j.secrets.IsEmpty() {
		return errors.New("the tests can read secrets, which an example might hold in a form that cannot be masked")
	}
	for _, name := range cmp.Or(last.Mutbox.Inputs, j.inputs).AllChanged(j.inputs) {
		if last.TestFiles[name] == nil && last.Mutbox.Inputs.Has(name) {
			return fault.Refuse("%s has changed since the last run", name)
		}
	}
	return nil
}

// keepExamples reads the results again, since another run may have ended meanwhile.
func keepExamples(cfg *config.Config, examples *reports.Examples) error {
	folder, err := lockStore(cfg)
	if err != nil {
		return err
	}
	kept, err := store.LastReport(cfg.Root)
	if err == nil && kept.Mutbox != nil {
		kept.Mutbox.Examples = examples
		err = folder.SaveReport(kept)
	}
	return errors.Join(err, folder.Close())
}

// seekExamples gives each mutant its example or an empty text, also if it fails. It counts the calls of those that no call tells from the original.
func (j *job) seekExamples(ctx context.Context, last *reports.Report, byGap [][]reports.Located) (found map[string]string, callsAlike map[string]int, err error) {
	found, callsAlike = map[string]string{}, map[string]int{}
	gapOf := map[string]int{}
	for gap, mutants := range byGap {
		for _, mutant := range mutants {
			found[mutant.ID], gapOf[mutant.ID] = "", gap
		}
	}
	for _, own := range j.bySuite(slices.Concat(byGap...)) {
		runner, can := own.suite.runner.(lang.Suggester)
		if !can {
			continue
		}
		s, limit := &suggesting{job: j, last: last}, exampleTime*time.Duration(len(own.mutants))/time.Duration(len(found))
		if err = s.start(ctx, runner, own); err != nil {
			break
		} else if s.language == nil {
			continue
		}
		p := s.newProof()
		if p.search, err = s.search(ctx, own.mutants, limit); err == nil {
			maps.Copy(callsAlike, p.callsAlike())
			p.deadline = time.Now().Add(limit)
			err = p.examples(ctx, own.mutants, gapOf, found)
		}
		if err != nil {
			break
		}
	}
	return found, callsAlike, err
}

// callsAlike counts the calls that the search tried on each mutant which none of them told from the original.
func (p proof) callsAlike() map[string]int {
	counts := maps.Clone(p.search.Tried)
	maps.DeleteFunc(counts, func(id string, calls int) bool {
		return calls == 0 || p.search.Differs[id] || len(p.search.Offers[id]) > 0
	})
	return counts
}

// examples finds one for each gap, among the tests that pass in a new process and fail there on its mutant. It takes
// the one that kills the mutants of most gaps, which shows that one test closes them all.
func (p proof) examples(ctx context.Context, mutants []*model.Mutant, gapOf map[string]int, found map[string]string) error {
	p.stage("checking the examples")
	passing, err := p.passing(ctx, slices.DeleteFunc(slices.Clone(p.search.Tests), func(test *explain.Test) bool {
		return test.Example == "" || len(test.Example) > reports.MaxExampleBytes || p.isUnfit(test)
	}), 1)
	// A test may pass only before another, or only after it.
	if slices.Reverse(passing); err == nil && len(passing) > 1 {
		passing, err = p.passing(ctx, passing, 2)
	}
	if err != nil {
		return err
	}
	killers, err := p.killersByGap(ctx, passing, mutants, gapOf)
	kills := map[*explain.Test]int{}
	for _, tests := range killers {
		for _, test := range tests {
			kills[test]++
		}
	}
	for id, tests := range killers {
		found[id] = slices.MaxFunc(tests, func(a, b *explain.Test) int { return kills[a] - kills[b] }).Example
	}
	return err
}

// killersByGap returns the tests that fail on one mutant of each gap, by that mutant's ID. It tries the mutant's own tests and the
// best of each other gap, always in the same order. Past the deadline it trusts the search's word that a test fails.
func (p proof) killersByGap(ctx context.Context, passing []*explain.Test, mutants []*model.Mutant, gapOf map[string]int) (map[string][]*explain.Test, error) {
	var best []*explain.Test
	own, hasBest := map[string][]*explain.Test{}, map[int]bool{}
	for _, m := range mutants {
		own[m.ID] = slices.DeleteFunc(slices.Clone(p.search.Offers[m.ID]), func(test *explain.Test) bool { return !slices.Contains(passing, test) })
		if len(own[m.ID]) > 0 && !hasBest[gapOf[m.ID]] {
			best, hasBest[gapOf[m.ID]] = joined(best, own[m.ID][:1]), true
		}
	}
	killers, done := map[string][]*explain.Test{}, map[int]bool{}
	for _, m := range mutants {
		tests := own[m.ID]
		if len(tests) == 0 || done[gapOf[m.ID]] {
			continue
		}
		if time.Now().Before(p.deadline) {
			tests = joined(best, tests)
			statuses, err := p.try(ctx, tests, m, 1)
			if err != nil {
				return killers, err
			}
			tests = slices.DeleteFunc(tests, func(test *explain.Test) bool { return statuses[test] != model.TestFailed })
		}
		if len(tests) > 0 {
			killers[m.ID], done[gapOf[m.ID]] = tests, true
		}
	}
	return killers, nil
}
