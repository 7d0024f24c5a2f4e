package job

import (
	"context"
	"errors"
	"slices"

	"mutbox/internal/engine"
	"mutbox/internal/judge"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/store"
	"mutbox/internal/typecheck"
	"mutbox/reports"
)

const networkNotice = "the tests have a network: mutants can damage whatever they reach"

// A pass holds the choices for one call of judge.
type pass struct {
	// earlier is the journal of a run that was cut short.
	earlier []store.Record
	// warming runs the baseline even if the cache has every verdict.
	cached, rechecking, warming bool
	// stop, once closed, ends the pass with the plans that are running.
	stop <-chan struct{}
	// survey, if set, asks only which mutants the tests that it chooses can see. See judge.Options.
	survey func([]model.Test) func(id string) bool
}

// judge runs the engine on each suite in turn.
func (j *job) judge(ctx context.Context, results *results, p pass) error {
	if hasNetwork(j.cfg) {
		j.notice(networkNotice)
	}
	results.begun = results.begun || len(j.suites) == 0
	for _, s := range j.suites {
		err := j.explain(ctx, s, j.judgeSuite(ctx, s, results, p))
		if err == nil {
			continue
		} else if s.begun && !errors.As(err, new(*judge.BaselineError)) {
			return err
		}
		if err := j.setAside(ctx, &lang.SuiteError{Name: s.Name, Targets: s.Targets, Err: err}); err != nil {
			return err
		}
		results.drop(s)
	}
	return j.failures()
}

func (j *job) judgeSuite(ctx context.Context, s *suite, results *results, p pass) (err error) {
	mutants := s.mutants()
	if len(mutants) == 0 {
		results.begun = true
		return nil
	}
	own := results.observe(s, mutants)
	options := j.engineOptions(s, mutants, own)
	var cached *recalled
	options.Rechecking, options.Survey, options.Stop = p.rechecking, p.survey, p.stop
	if p.cached {
		j.enter("cache")
		if cached, err = j.recall(s, mutants); err != nil {
			return err
		}
		if options.Earlier, own.allCached = cached.known.Records, cached.known.Complete && !p.warming; own.allCached {
			own.take(options.Earlier)
			j.notice(cached.known.Notices...)
			own.Ready(cached.known.Baseline)
			return nil
		}
		j.lend(cached, s, &options)
	}
	if p.survey != nil {
		own.take(options.Earlier)
		return engine.Run(ctx, options)
	}
	for _, e := range p.earlier {
		if e.Suite == s.Name {
			options.Earlier = append(options.Earlier, e.Record)
		}
	}
	rejected, err := j.checkTypes(ctx, s, mutants, options.Earlier)
	if err != nil {
		return err
	}
	options.Earlier = append(options.Earlier, rejected...)
	own.take(options.Earlier)
	for i, record := range options.Earlier {
		options.Earlier[i] = j.unmasking().record(record)
	}
	if err := engine.Run(ctx, options); err != nil {
		return err
	}
	if j.explainFailingTests(ctx, own); cached != nil {
		j.remember(cached, own, p.earlier)
	}
	return nil
}

// checkTypes gives a verdict to each mutant that has none yet and that the type checker rejects.
func (j *job) checkTypes(ctx context.Context, s *suite, mutants []*model.Mutant, earlier []model.Record) (records []model.Record, err error) {
	checker, serves := typecheck.For(j.cfg.TypeChecker, s.Language.Info(), j.tree.Code)
	if !serves {
		if j.cfg.TypeChecker != "" {
			j.notice("--type-checker " + j.cfg.TypeChecker + " does not check the " + s.Name + " code")
		}
		return nil, nil
	}
	j.enter("types")
	j.ui.Progress.Stage("checking types")
	judged := map[string]bool{}
	for _, record := range earlier {
		judged[record.Mutant] = !record.Verdict.Status.Open()
	}
	rejections, err := checker.Check(ctx, typecheck.Options{
		Mutants: slices.DeleteFunc(slices.Clone(mutants), func(m *model.Mutant) bool { return judged[m.ID] }),
		Runner:  s.runner, Start: s.start, Workers: j.workers(), Timeout: j.cfg.BaselineTimeout, Dir: s.Dir, Log: j.ui.Log,
	})
	for id, message := range rejections {
		verdict := model.Verdict{Status: reports.CompileError, Reason: "the type checker rejects it", Failure: message, ExitCode: reports.NoExitCode}
		records = append(records, model.Record{Mutant: id, Verdict: verdict})
	}
	return records, err
}

func (j *job) engineOptions(s *suite, mutants []*model.Mutant, observer engine.Observer) engine.Options {
	cfg := j.cfg
	policy := judge.Options{
		Workers: j.workers(), Scarce: j.isRemote(), Mutants: mutants, Isolate: cfg.Isolate, VerifySurvivors: cfg.VerifySurvivors, External: reachesOut(cfg),
		AllTests: cfg.NoStats, CoveredOnly: cfg.CoveredOnly, FlakyRuns: cfg.FlakyRuns,
		TimeoutMultiplier: cfg.TimeoutMultiplier, Timeout: cfg.Timeout, BaselineTimeout: cfg.BaselineTimeout,
	}
	return engine.Options{Options: policy, Runner: s.runner, Start: s.start, Kept: s.boxes, Observer: observer, Log: j.ui.Log}
}

// keepLog writes a file to .mutbox/, which it makes if need be.
func (j *job) keepLog(name string, text []byte) error {
	folder, err := store.Open(j.cfg.Root)
	if err != nil {
		return err
	}
	return errors.Join(folder.WriteFile(name, text), folder.Close())
}
