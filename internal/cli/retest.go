package cli

import (
	"context"
	"regexp"
	"strconv"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/internal/paths"
	"mutbox/reports"
)

var retestCommand = &command{
	Name: "retest", Arguments: "[ID|PATH[:LINE]...] [-- TEST COMMAND]", Summary: "see which undetected mutants today's tests kill",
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
	var selectors []job.Selector
	onlyIDs := len(c.arguments) > 0
	for _, argument := range c.arguments {
		selector, err := selectorOf(cfg, argument)
		if err != nil {
			return err
		}
		selectors, onlyIDs = append(selectors, selector), onlyIDs && selector.ID != ""
	}
	return c.withCache(ctx, cfg, func() error {
		return c.recheck(ctx, cfg, job.Retest, selectors, func(t reports.Terminal, answer *reports.Recheck) {
			t.Answers(answer, onlyIDs)
			t.Tally(answer)
		})
	})
}

var pathAndLine = regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(:\d+)?$`)

// selectorOf takes an argument for a path if there is one of that name, and otherwise for an ID. A column is allowed
// after the line, since mutbox list prints one.
func selectorOf(cfg *config.Config, argument string) (selector job.Selector, err error) {
	name := argument
	if match := pathAndLine.FindStringSubmatch(argument); match != nil && !paths.Exists(cfg.Resolve(name)) {
		name = match[1]
		selector.Line, _ = strconv.Atoi(match[2]) // it has few digits
	}
	if !paths.Exists(cfg.Resolve(name)) {
		if selector.ID, err = config.ParseID(argument); err != nil {
			err = fault.Refuse("%q is neither a path nor a mutant's ID", argument).WithHint("paths start from %s, and mutbox results prints the IDs", cfg.Dir)
		}
		return selector, err
	}
	var inside bool
	if selector.Path, inside = paths.Inside(cfg.Root, paths.Resolve(cfg.Resolve(name))); !inside {
		err = fault.Refuse("%s is outside the project, %s", name, cfg.Root).WithHint("name another project with -C DIR")
	}
	return selector, err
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
