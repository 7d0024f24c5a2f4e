package cli

import (
	"context"
	"fmt"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/mutators"
	"mutbox/reports"
)

var tracebackFlag = ownFlag("traceback", "", "run the killing test again in the sandbox, and print its whole failure")

var showCommand = &command{
	Name: "show", Arguments: "ID", Summary: "show one mutant: its diff, verdict and tests",
	About: "Shows a mutant of the last run: the diff, the verdict and how it was reached, the tests that\n" +
		"ran it, and the one that killed it. For an undetected regex mutant it looks for a text that\n" +
		"tells the two patterns apart. The test and sandbox flags serve --traceback.",
	Examples: []example{
		{"mutbox show 3fa9", "a unique prefix of the ID is enough"},
		{"mutbox show 3fa9 --traceback", "see how the killing test fails"},
	},
	groups:   sandboxGroups(),
	everyday: []string{"C", "sandbox", "image"},
	own:      []config.Option{tracebackFlag},
	least:    1, most: 1, complete: lastIDs,
	run: show,
}

func show(ctx context.Context, c *call) error {
	input := config.Input{Groups: []config.Group{config.Where, config.Logging}}
	if c.isOn(tracebackFlag) {
		input = config.Input{StartsSandbox: true}
	}
	cfg, err := c.load(input)
	if err != nil {
		return err
	}
	report, mutant, err := c.lastVerdict(ctx, cfg)
	if err != nil {
		return err
	}
	c.marking(c.terminal(), report).Show(report, mutant)
	c.printWitness(report, mutant)
	if !c.isOn(tracebackFlag) {
		return nil
	}
	return c.printTraceback(ctx, cfg, mutant)
}

// printWitness prints a text that tells an undetected regex mutant from the original, if it finds one.
func (c *call) printWitness(report *reports.Report, mutant reports.Located) {
	details := mutant.Mutbox
	if details == nil || details.Pattern == "" || !mutant.Status.Undetected() {
		return
	}
	language := mutators.Language(report.Files[mutant.File].Language)
	text, originalMatches, found := mutators.Witness(language, details.Pattern, details.MutatedPattern)
	if !found {
		return
	}
	matcher := "mutated"
	if originalMatches {
		matcher = "original"
	}
	fmt.Fprintln(c.stdout, reports.Printable(fmt.Sprintf("\nonly the %s pattern matches %q", matcher, text)))
}

func (c *call) printTraceback(ctx context.Context, cfg *config.Config, mutant reports.Located) error {
	if err := c.stdout.Flush(); err != nil {
		return err
	}
	if mutant.Status != reports.Killed {
		return fault.Refuse("%s was not killed, so it has no traceback", mutant.ID).
			WithHint("mutbox exec %s -- COMMAND runs anything with the mutant on", mutant.ID)
	}
	output, err := job.Explain(ctx, cfg, c.startUI(ctx), mutant.ID)
	c.stopUI()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.stdout, "\n%s\n", reports.Printable(strings.TrimRight(output, "\r\n")))
	return err
}
