package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/mutators"
	"mutbox/reports"
)

var (
	tracebackFlag = ownFlag("traceback", "", "run the killing test again in the sandbox, and print its whole failure")
	noRunFlag     = ownFlag("no-run", "", "run no tests, and use only what the last results hold")
)

var showCommand = &command{
	Name: "show", Arguments: selectorArguments, Summary: "show a mutant: its diff, verdict, tests and gap",
	About: "Shows a mutant of the last run: the diff, the verdict and how it was reached, the tests that\n" +
		"ran it, and the one that killed it. For one survivor in Python or JavaScript, it runs those\n" +
		"tests in the sandbox with the mutant off and on, and says whether they lack an input or an\n" +
		"assertion. For a regex mutant it looks for a text that tells the two patterns apart.",
	Examples: []example{
		{"mutbox show 3fa9", "a unique prefix of the ID is enough"},
		{"mutbox show src/shop/price.py:41", "the undetected mutants of a line"},
		{"mutbox show 3fa9 --traceback", "see how the killing test fails"},
	},
	groups:   sandboxGroups(),
	everyday: []string{"C", "sandbox", "image"},
	own:      []config.Option{functionFlag, operatorsFlag, jsonFlag, noRunFlag, tracebackFlag},
	most:     anyNumber, complete: lastIDs,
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
	if !c.selectsAny() {
		return fault.Refuse("show needs a mutant's ID, a path, --function or --operators").WithHint("mutbox gaps lists what is worth a look")
	}
	view, err := c.viewResults(ctx, cfg, false)
	if err != nil {
		return err
	}
	if c.isOn(jsonFlag) {
		dossiers := view.dossiers()
		for i, mutant := range view.mutants {
			dossiers[i].Why = c.whyUndetected(ctx, view, mutant)
		}
		return cmp.Or(context.Cause(ctx), printJSON(c.stdout, dossiers))
	}
	if len(view.mutants) == 0 {
		c.notice("no undetected mutant is there; mutbox results --all lists the others too")
	}
	for i, mutant := range view.mutants {
		if i > 0 {
			fmt.Fprintln(c.stdout)
		}
		view.terminal.Show(view.report, mutant, view.gapOf(mutant))
		if why := c.whyUndetected(ctx, view, mutant); why != nil {
			view.terminal.Why(*why)
		}
		c.printWitness(view.report, mutant)
		if c.isOn(tracebackFlag) {
			if err := c.printTraceback(ctx, cfg, mutant); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

// whyUndetected returns nil if that is not known. It runs tests only for a single mutant.
func (c *call) whyUndetected(ctx context.Context, view *resultView, mutant reports.Located) *reports.Why {
	if mutant.Status == reports.NoCoverage {
		return &reports.Unreached
	}
	if len(view.mutants) > 1 || !job.CanTellWhy(view.report, mutant) || !c.mayRunTests(view) {
		return nil
	}
	var why reports.Why
	c.lookCloser(ctx, "cannot tell why it survived", func(cfg *config.Config, ui job.UI) (err error) {
		why, err = job.Why(ctx, cfg, ui, view.report, mutant)
		return err
	})
	if why.Needs == "" {
		return nil
	}
	return &why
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
