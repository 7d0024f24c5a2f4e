package cli

import (
	"context"

	"mutbox/internal/config"
	"mutbox/reports"
)

var allFlag = ownFlag("all", "", "every mutant, whatever its verdict")

var resultsCommand = &command{
	Name: "results", Arguments: selectorArguments, Summary: "list the last run's undetected mutants",
	About: "Lists the mutants of the last run that survived or that no test reaches, by file and line.",
	Examples: []example{
		{"mutbox results", "what the tests miss"},
		{"mutbox results src/shop/price.py:40-60", "in some lines"},
		{"mutbox results --one-line", "for an editor's list of errors"},
		{"mutbox results --all --json", "every verdict, for a script"},
	},
	groups: []config.Group{config.Where},
	own:    []config.Option{allFlag, functionFlag, operatorsFlag, jsonFlag, oneLineFlag},
	most:   anyNumber,
	run:    configured(results),
}

func results(ctx context.Context, c *call, cfg *config.Config) error {
	view, err := c.viewResults(ctx, cfg, c.isOn(allFlag))
	if err != nil {
		return err
	}
	c.noteAge(view.report)
	switch {
	case c.isOn(jsonFlag):
		return printJSON(c.stdout, view.dossiers())
	case c.isOn(oneLineFlag):
		for _, m := range view.mutants {
			view.printOneLine(m)
		}
	default:
		view.terminal.Results(view.report, view.mutants)
	}
	return nil
}

// marking returns a terminal that marks a report's accepted mutants. It reads the list that the gate would use, even for
// a command that has no gate. The marks are only a help, so any fault of that list is left to the gate.
func (c *call) marking(terminal reports.Terminal, report *reports.Report) reports.Terminal {
	if cfg, err := c.loadQuietly(config.Input{Groups: []config.Group{config.Where, config.Trust, config.Snapshot, config.Gating}}); err == nil {
		if list, err := cfg.ReadList(); err == nil {
			terminal.Accepted = list.Reasons(report)
		}
	}
	return terminal
}

// lastVerdict finds in the last run the mutant that the first argument names.
func (c *call) lastVerdict(ctx context.Context, cfg *config.Config) (*reports.Report, reports.Located, error) {
	id, err := config.ParseID(c.arguments[0])
	if err != nil {
		return nil, reports.Located{}, err
	}
	report, err := c.chosenReport(ctx, cfg)
	if err != nil {
		return nil, reports.Located{}, err
	}
	mutant, err := report.Find(id)
	return report, mutant, err
}
