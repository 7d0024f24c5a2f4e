package cli

import (
	"context"

	"mutbox/internal/config"
	"mutbox/reports"
)

var allFlag = ownFlag("all", "", "every mutant, whatever its verdict")

var resultsCommand = &command{
	Name: "results", Summary: "list the last run's undetected mutants",
	About: "Lists the mutants of the last run that survived or that no test reaches.",
	Examples: []example{
		{"mutbox results", "what the tests miss"},
		{"mutbox results --all --json", "every verdict, for a script"},
	},
	groups: []config.Group{config.Where},
	own:    []config.Option{allFlag, jsonFlag},
	run:    configured(results),
}

func results(ctx context.Context, c *call, cfg *config.Config) error {
	report, err := c.chosenReport(ctx, cfg)
	if err != nil {
		return err
	}
	if report.Mutbox != nil && !report.Mutbox.Complete {
		c.notice("the last run is incomplete: some mutants have no verdict")
	}
	if report.Mutbox != nil && report.Mutbox.Outdated != "" {
		c.notice("some verdicts are from before " + report.Mutbox.Outdated + " changed; mutbox run judges them again")
	}
	if !c.isOn(jsonFlag) {
		c.marking(c.terminal(), report).Results(report, c.isOn(allFlag))
		return nil
	}
	if c.isOn(allFlag) {
		return printJSON(c.stdout, report.All())
	}
	return printJSON(c.stdout, report.Undetected())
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
