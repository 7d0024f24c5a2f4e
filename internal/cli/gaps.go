package cli

import (
	"context"
	"slices"

	"mutbox/internal/config"
	"mutbox/internal/job"
	"mutbox/reports"
)

var gapsCommand = &command{
	Name: "gaps", Arguments: selectorArguments, Summary: "list the tests to write, the most useful first",
	About: "Groups the undetected mutants that one test would kill, says which test that is, and ranks\n" +
		"the groups by the harm that a bug there is likely to do. Accepted mutants are left out.\n" +
		"In Python and JavaScript it first varies the calls of your tests in the sandbox, once for each\n" +
		"run, to find an example for the first gaps. Those that have one then come first.",
	Examples: []example{
		{"mutbox gaps", "all gaps of the last run"},
		{"mutbox gaps src/shop --function 'Cart.*'", "those of one class"},
		{"mutbox gaps --json", "each with its diffs, function and tests, for a script"},
	},
	groups:   sandboxGroups(),
	everyday: []string{"C", "sandbox", "image"},
	own:      []config.Option{functionFlag, operatorsFlag, jsonFlag, oneLineFlag, noRunFlag},
	most:     anyNumber,
	run:      listGaps,
}

func listGaps(ctx context.Context, c *call) error {
	cfg, err := c.load(config.Input{Groups: []config.Group{config.Where, config.Logging}})
	if err != nil {
		return err
	}
	view, err := c.viewResults(ctx, cfg, false)
	if err != nil {
		return err
	}
	c.noteAge(view.report)
	// An editor waits for the answer, and has no room for an example.
	if !c.isOn(oneLineFlag) {
		c.findExamples(ctx, view)
	}
	switch gaps := view.selectedGaps(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case c.isOn(jsonFlag):
		return printJSON(c.stdout, view.withMutants(gaps))
	case c.isOn(oneLineFlag):
		for _, gap := range gaps {
			view.printOneLine(gap.Lead())
		}
	default:
		view.terminal.Gaps(view.report, gaps)
	}
	return nil
}

// selectedGaps returns those that hold a mutant which was asked for.
func (v *resultView) selectedGaps() []reports.Gap {
	wanted := map[int]bool{}
	for _, m := range v.mutants {
		if gap := v.gapOf(m); gap != nil {
			wanted[gap.Rank] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(v.gaps), func(gap reports.Gap) bool { return !wanted[gap.Rank] })
}

func (c *call) findExamples(ctx context.Context, view *resultView) {
	gaps := slices.DeleteFunc(view.selectedGaps(), func(gap reports.Gap) bool { return !job.CanWatch(view.report.Files[gap.File]) })
	byGap := reports.ToTry(gaps)
	if len(byGap) == 0 || !c.mayRunTests(view) {
		return
	}
	const failure = "cannot look for examples"
	// This comes first, since even reading the whole configuration may run the project's code.
	if cfg, err := c.loadQuietly(config.Input{StartsSandbox: true}); err == nil && !job.Confines(cfg) {
		c.notice(failure + ": " + job.ErrUnconfined.Error())
		return
	}
	c.lookCloser(ctx, failure, func(cfg *config.Config, ui job.UI) error {
		defer view.findGaps()
		return job.FindExamples(ctx, cfg, ui, view.report, byGap)
	})
}

type gapWithMutants struct {
	reports.Gap
	Mutants []reports.Dossier `json:"mutants"`
}

func (v *resultView) withMutants(gaps []reports.Gap) (listed []gapWithMutants) {
	for _, gap := range gaps {
		entry := gapWithMutants{Gap: gap}
		for _, m := range gap.Mutants {
			dossier := v.dossier(reports.Located{File: gap.File, Mutant: *m})
			dossier.Gap = nil
			entry.Mutants = append(entry.Mutants, dossier)
		}
		listed = append(listed, entry)
	}
	return listed
}
