package job

import (
	"cmp"
	"context"
	"slices"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/standing"
	"mutbox/internal/store"
	"mutbox/reports"
)

// Verify judges some mutants of the last run again, each in a sandbox of its own, and updates that run's report.
// With no IDs it takes the undetected ones.
func Verify(ctx context.Context, cfg *config.Config, ui UI, ids []string) (*reports.Report, error) {
	if cfg.Untrusted {
		return nil, fault.Refuse("verify starts from the report in .mutbox/, which --untrusted does not believe").
			WithHint("use mutbox run --untrusted --verify-survivors")
	}
	folder, err := lockStore(cfg)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	last, err := store.LastReport(cfg.Root)
	if err != nil {
		return nil, err
	}
	picked, err := pick(last, ids)
	if err != nil {
		return nil, err
	}
	if len(picked) == 0 {
		ui.Notice("the last run left no undetected mutant to verify")
		return last, nil
	}
	isolated := sameCommand(cfg, last)
	isolated.Isolate, isolated.CoveredOnly = true, false
	j, err := openOn(ctx, isolated, ui, last, picked)
	defer j.close()
	if err != nil {
		return nil, err
	}
	ctx, cancel := j.withMaxTime(ctx)
	defer cancel()
	results := newResults(j)
	stopped := j.judge(ctx, results, pass{rechecking: true})
	if !results.begun {
		return nil, stopped
	}
	overrule(last, results.finish())
	return last, j.save(folder, last, stopped)
}

func pick(last *reports.Report, ids []string) ([]reports.Located, error) {
	if len(ids) == 0 {
		return slices.DeleteFunc(last.All(), func(mutant reports.Located) bool { return !mutant.Status.Undetected() }), nil
	}
	var picked []reports.Located
	for _, id := range ids {
		mutant, err := last.Find(id)
		if err != nil {
			return nil, err
		}
		if mutant.Status == reports.Ignored {
			return nil, fault.Refuse("mutant %s is ignored, so it has no verdict to verify", mutant.ID)
		}
		picked = append(picked, mutant)
	}
	return picked, nil
}

// overrule replaces verdicts in the last report with those from running each mutant in a sandbox of its own.
func overrule(last, isolated *reports.Report) {
	last.Finish()
	verdicts := map[string]reports.Mutant{}
	for _, mutant := range isolated.All() {
		if mutant.Status != reports.Pending && mutant.Status != reports.Ignored {
			verdicts[mutant.ID] = mutant.Mutant
		}
	}
	run := last.Mutbox
	run.Verified, run.Changed, run.Seconds = len(verdicts), 0, isolated.Mutbox.Seconds
	changed := ""
	if run.Inputs != nil {
		changed = run.Inputs.Changed(isolated.Mutbox.Inputs)
		run.Inputs, run.Outdated = isolated.Mutbox.Inputs, cmp.Or(changed, run.Outdated)
	}
	for _, file := range last.Files {
		for i, before := range file.Mutants {
			now, verified := verdicts[before.ID]
			if !verified {
				if changed != "" {
					standing.Outdate(&file.Mutants[i])
				}
				continue
			}
			if now.Status.Detected() != before.Status.Detected() {
				run.Changed++
			} else if now.Status.Undetected() && before.Status.Undetected() {
				// The pass measures no coverage.
				now.Status, now.StatusReason = before.Status, before.StatusReason
			}
			now.CoveredBy, now.Static = before.CoveredBy, before.Static
			now.Mutbox.Verified, now.Mutbox.Check = true, "alone"
			if before.Mutbox != nil {
				now.Mutbox.CoveringTests = before.Mutbox.CoveringTests
			}
			file.Mutants[i] = now
		}
	}
	// Tests may have been added since the last run, which is the usual reason to verify.
	last.AddTests(isolated.TestFiles)
	run.AddFindings(&reports.Run{Notices: isolated.Mutbox.Notices, FlakyTests: isolated.Mutbox.FlakyTests})
	last.TakeBackFlakyKills()
	last.Finish()
}
