package cli

import (
	"bytes"
	"context"
	"os"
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
	told := map[string]bool{}
	work := func(ctx context.Context, cfg *config.Config, ui job.UI, selectors []job.Selector) (*reports.Recheck, error) {
		// A script gets the lines in the order of the files.
		if isInteractive(os.Stdout) && !cfg.StdoutIsTaken() {
			ui.Result = printingKills(ui, told)
		}
		return job.Retest(ctx, cfg, ui, selectors)
	}
	return c.withCache(ctx, cfg, func() error {
		return c.recheck(ctx, cfg, work, selectors, func(t reports.Terminal, answer *reports.Recheck) {
			t.Answers(answer, onlyIDs, told)
			t.Tally(answer)
		})
	})
}

// printingKills returns a job.UI.Result that prints each kill as it comes, and notes its ID in told.
func printingKills(ui job.UI, told map[string]bool) func(reports.Result) error {
	return func(result reports.Result) error {
		var line bytes.Buffer
		terminalOf(os.Stdout, &line).Kill(result)
		told[result.ID] = true
		_, _ = aboveBar(ui, os.Stdout).Write(line.Bytes()) // the lines that follow show a closed pipe
		return nil
	}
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
