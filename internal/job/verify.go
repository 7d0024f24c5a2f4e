package job

import (
	"context"

	"mutbox/internal/config"
	"mutbox/reports"
)

// Verify is like Retest, but gives each mutant the whole suite in a sandbox of its own, and takes nothing from the cache.
func Verify(ctx context.Context, cfg *config.Config, ui UI, selectors []Selector) (*reports.Recheck, error) {
	if cfg.Untrusted {
		return nil, distrust("verify").WithHint("use mutbox run --untrusted --verify-survivors")
	}
	isolated := *cfg
	isolated.Isolate = true
	return recheck(ctx, &isolated, ui, selectors, pass{}, overrule)
}

// overrule marks the verdicts of a run as verified, and counts those that overturn earlier ones. The run measures no
// coverage, so that is taken over.
func overrule(before, isolated *reports.Report) {
	earlier, run := before.ByID(), isolated.Mutbox
	run.Verified, run.Changed = 0, 0
	for _, file := range isolated.Files {
		for i := range file.Mutants {
			now := &file.Mutants[i]
			if now.Status == reports.Pending || now.Status == reports.Ignored {
				continue
			}
			then := earlier[now.ID]
			if run.Verified++; now.Status.Detected() != then.Status.Detected() {
				run.Changed++
			} else if now.Status.Undetected() && then.Status.Undetected() {
				now.Status, now.StatusReason = then.Status, then.StatusReason
			}
			now.CoveredBy, now.Static = then.CoveredBy, then.Static
			now.Mutbox.Verified, now.Mutbox.Check = true, "alone"
			if then.Mutbox != nil {
				now.Mutbox.CoveringTests = then.Mutbox.CoveringTests
			}
		}
	}
}
