package job

import (
	"context"
	"slices"

	"mutbox/internal/config"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/reports"
)

// openOn opens a job on some mutants of the last run, whatever scope that run had.
func openOn(ctx context.Context, cfg *config.Config, ui UI, last *reports.Report, picked []reports.Located) (*job, error) {
	narrowed := *cfg
	narrowed.Paths, narrowed.Mutate, narrowed.Ignore, narrowed.Mutants = nil, nil, nil, nil
	narrowed.Choice = project.Choice{}
	narrowed.Operators, narrowed.SkipOperators = []string{"all"}, nil
	ids := map[string]bool{}
	for _, mutant := range picked {
		ids[mutant.ID] = true
		if !slices.Contains(narrowed.Paths, mutant.File) {
			narrowed.Paths = append(narrowed.Paths, mutant.File)
		}
	}
	j := newJob(&narrowed, ui)
	j.keep = func(target project.Target) project.Target {
		target.Mutants = slices.DeleteFunc(target.Mutants, func(m mutators.Mutant) bool { return !ids[m.ID] })
		// A pragma that was there already was overridden in the last run. A new one counts.
		if file := last.Files[target.Source.Path]; file == nil || file.Source == target.Source.Text {
			for i := range target.Mutants {
				target.Mutants[i].Ignored = ""
			}
		}
		return target
	}
	return j, j.open(ctx)
}

// sameCommand takes the test command from the last run, unless the configuration has one. The report may have come with
// a stranger's project, so the command is trusted no more than its tests are.
func sameCommand(cfg *config.Config, last *reports.Report) *config.Config {
	same := *cfg
	if len(same.Command) == 0 && last.Mutbox != nil {
		same.Command = last.Mutbox.Command
	}
	return &same
}
