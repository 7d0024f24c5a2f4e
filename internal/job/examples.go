package job

import (
	"context"
	"errors"
	"slices"
	"time"

	"mutbox/internal/config"
	"mutbox/internal/explain"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/store"
	"mutbox/reports"
	"mutbox/sandbox"
)

// exampleTime is the longest that calls are varied, for all suites together.
const exampleTime = 15 * time.Second

// FindExamples seeks a call that tells each mutant from the original, and adds what it finds to the last results, here and in .mutbox/.
func FindExamples(ctx context.Context, cfg *config.Config, ui UI, last *reports.Report, mutants []reports.Located) error {
	folder, err := lockStore(cfg)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	// Another run may have ended since the results were read.
	kept, err := store.LastReport(cfg.Root)
	if err != nil || kept.Mutbox == nil {
		return err
	}
	j, err := openOnUnchanged(ctx, cfg, ui, last, mutants...)
	defer j.close()
	if err != nil {
		return err
	}
	// Nobody has asked for these calls, and one with a changed path or address could do harm.
	if !j.backend.Info().Has(sandbox.Confines) || reachesOut(cfg) {
		return errors.New("the tests can reach outside the sandbox, so only mutbox suggest varies their calls")
	}
	// A search that fails is not made again for the same results, as it may have taken long.
	found, err := j.seekExamples(ctx, last, mutants)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	last.AddExamples(found)
	kept.Mutbox.Examples = last.Mutbox.Examples
	return errors.Join(err, folder.SaveReport(kept))
}

// seekExamples gives each mutant its example or an empty text, also if it fails.
func (j *job) seekExamples(ctx context.Context, last *reports.Report, mutants []reports.Located) (found map[string]string, err error) {
	found = map[string]string{}
	for _, mutant := range mutants {
		found[mutant.ID] = ""
	}
	for _, own := range j.bySuite(mutants) {
		runner, can := own.suite.runner.(lang.Suggester)
		if !can {
			continue
		}
		search := &suggesting{job: j, last: last}
		if err = search.start(ctx, runner, own); err == nil && search.language != nil {
			err = search.addExamples(ctx, own.mutants, exampleTime*time.Duration(len(own.mutants))/time.Duration(len(mutants)), found)
		}
		if err != nil {
			break
		}
	}
	return found, err
}

// addExamples takes only tests that pass once in a new process. That leaves out those which rely on what the suite has set up.
func (s *suggesting) addExamples(ctx context.Context, mutants []*model.Mutant, limit time.Duration, found map[string]string) error {
	search, err := s.search(ctx, mutants, limit)
	if err != nil {
		return err
	}
	p := proof{secrets: s.secrets, try: s.try}
	s.ui.Progress.Stage("checking that the examples pass")
	passing, err := p.passing(ctx, slices.DeleteFunc(search.Tests, func(test *explain.Test) bool {
		return test.Example == "" || len(test.Example) > reports.MaxExampleBytes || p.holdsSecret(test)
	}), 1)
	for id, offers := range search.Offers {
		if at := slices.IndexFunc(offers, func(test *explain.Test) bool { return slices.Contains(passing, test) }); at >= 0 {
			found[id] = offers[at].Example
		}
	}
	return err
}
