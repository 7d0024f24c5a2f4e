package cli

import (
	"context"
	"slices"

	"mutbox/internal/config"
	"mutbox/internal/job"
	"mutbox/reports"
)

var retestCommand = &command{
	Name: "retest", Arguments: selectorArguments + " [-- TEST COMMAND]", Summary: "see which undetected mutants today's tests kill",
	About: "Judges the undetected mutants of the last results against today's code and tests. It prints\n" +
		"a line for each that has changed, counts the rest, and updates the results.",
	Examples: []example{
		{"mutbox retest", "all undetected mutants, after you have written a test"},
		{"mutbox retest 3fa9", "one mutant"},
		{"mutbox retest src/shop/price.py:11", "the undetected mutants of one line"},
	},
	groups:   sandboxGroups(config.Verdicts, config.Caching, config.Run, config.Reporting),
	everyday: []string{"pytest-args", "no-cache", "workers", "sandbox", "image", "report", "output"},
	most:     anyNumber, takesCommand: true,
	run: retest,
}

func retest(ctx context.Context, c *call) error {
	cfg, err := c.loadForSandbox(ctx, config.Input{Command: c.trailing, StartsSandbox: true})
	if err != nil {
		return err
	}
	selectors, err := c.selectors(cfg)
	if err != nil {
		return err
	}
	onlyIDs := len(selectors) > 0 && !slices.ContainsFunc(selectors, func(selector job.Selector) bool { return selector.ID == "" })
	return c.withCache(ctx, cfg, func() error {
		return c.recheck(ctx, cfg, job.Retest, selectors, func(t reports.Terminal, answer *reports.Recheck) {
			t.Answers(answer, onlyIDs)
			t.Tally(answer)
		})
	})
}

// A rechecker is job.Retest or job.Verify.
type rechecker func(context.Context, *config.Config, job.UI, []job.Selector) (*reports.Recheck, error)

// recheck judges some mutants again, writes the reports of the standing results, and has show print the answer.
func (c *call) recheck(ctx context.Context, cfg *config.Config, work rechecker, selectors []job.Selector, show func(reports.Terminal, *reports.Recheck)) error {
	var answer *reports.Recheck
	_, err := c.judge(ctx, cfg, func(ui job.UI) (_ *reports.Report, err error) {
		if answer, err = work(ctx, cfg, ui, selectors); answer == nil {
			return nil, err
		}
		return answer.After, err
	}, func(t reports.Terminal, _ *reports.Report) { show(t, answer) })
	if err != nil {
		return err
	}
	return incomplete(answer.Run)
}
