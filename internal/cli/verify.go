package cli

import (
	"context"

	"mutbox/internal/config"
	"mutbox/internal/job"
	"mutbox/reports"
)

var verifyCommand = &command{
	Name: "verify", Arguments: "[ID...] [-- TEST COMMAND]", Summary: "judge mutants again, each in a container of its own",
	About: "Gives these mutants, or the last run's survivors, the whole suite from cold, each in a\n" +
		"container of its own. That shares no shortcut with a normal run, and is slower than retest.",
	Examples: []example{
		{"mutbox verify", "the last run's survivors"},
		{"mutbox verify 3fa9 07be", "two mutants"},
	},
	groups:   sandboxGroups(config.Run, config.Reporting),
	everyday: []string{"pytest-args", "timeout", "workers", "sandbox", "image", "report", "output"},
	most:     anyNumber, takesCommand: true, complete: lastIDs,
	run: verify,
}

func verify(ctx context.Context, c *call) error {
	var selectors []job.Selector
	for _, argument := range c.arguments {
		id, err := config.ParseID(argument)
		if err != nil {
			return err
		}
		selectors = append(selectors, job.Selector{ID: id})
	}
	cfg, err := c.loadForSandbox(ctx, config.Input{Command: c.trailing, StartsSandbox: true})
	if err != nil {
		return err
	}
	return c.recheck(ctx, cfg, job.Verify, selectors, func(t reports.Terminal, answer *reports.Recheck) {
		t.Answers(answer, true, nil)
		t.Verified(answer)
	})
}
