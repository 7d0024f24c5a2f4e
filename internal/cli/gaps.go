package cli

import (
	"context"
	"slices"

	"mutbox/internal/config"
	"mutbox/reports"
)

var gapsCommand = &command{
	Name: "gaps", Arguments: selectorArguments, Summary: "list the tests to write, the most useful first",
	About: "Groups the undetected mutants that one test would kill, says which test that is, and ranks\n" +
		"the groups by the harm that a bug there is likely to do. Accepted mutants are left out.",
	Examples: []example{
		{"mutbox gaps", "all gaps of the last run"},
		{"mutbox gaps src/shop --function 'Cart.*'", "those of one class"},
		{"mutbox gaps --json", "each with its diffs, function and tests, for a script"},
	},
	groups: []config.Group{config.Where},
	own:    []config.Option{functionFlag, operatorsFlag, jsonFlag, oneLineFlag},
	most:   anyNumber,
	run:    configured(listGaps),
}

func listGaps(ctx context.Context, c *call, cfg *config.Config) error {
	view, err := c.viewResults(ctx, cfg, false)
	if err != nil {
		return err
	}
	c.noteAge(view.report)
	wanted := map[int]bool{}
	for _, m := range view.mutants {
		if gap := view.gapOf(m); gap != nil {
			wanted[gap.Rank] = true
		}
	}
	gaps := slices.DeleteFunc(slices.Clone(view.gaps), func(gap reports.Gap) bool { return !wanted[gap.Rank] })
	switch {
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
