package cli

import (
	"context"
	"path/filepath"

	"mutbox/internal/config"
	"mutbox/internal/job"
	"mutbox/internal/store"
	"mutbox/mutators"
	"mutbox/reports"
)

var oneLineFlag = ownFlag("one-line", "", "print file:line:column: message, for an editor")

// A resultView is what results, gaps and show have in common: the mutants that were asked for, and their gaps.
type resultView struct {
	root     string
	report   *reports.Report
	terminal reports.Terminal
	mutants  []reports.Located
	// gaps are those of the whole report, so that a gap has one rank whatever is asked for.
	gaps  []reports.Gap
	gapOf func(reports.Located) *reports.Gap

	describer *reports.Describer
	testNames map[string]string
	functions map[string][]mutators.Function
}

func (c *call) viewResults(ctx context.Context, cfg *config.Config, all bool) (*resultView, error) {
	report, err := c.chosenReport(ctx, cfg)
	if err != nil {
		return nil, err
	}
	v := &resultView{
		root: cfg.Root, report: report, terminal: c.marking(c.terminal(), report),
		describer: reports.NewDescriber(report), testNames: report.TestNames(), functions: map[string][]mutators.Function{},
	}
	if v.mutants, err = c.selected(cfg, report, all); err != nil {
		return nil, err
	}
	v.findGaps()
	return v, nil
}

func (v *resultView) findGaps() {
	v.gaps = v.terminal.OpenGaps(v.report)
	v.gapOf = reports.GapsByMutant(v.gaps)
}

// mayRunTests is false for results that are a stranger's or came with the project.
func (c *call) mayRunTests(view *resultView) bool {
	run := view.report.Mutbox
	return !c.isOn(noRunFlag) && run != nil && !run.Untrusted && !store.ReportIsCommitted(view.root)
}

// lookCloser does work that runs the project's tests. What the command prints stands without that, so a failure is only a notice.
func (c *call) lookCloser(ctx context.Context, failure string, work func(*config.Config, job.UI) error) {
	_ = c.stdout.Flush() // the last flush reports a failure
	cfg, err := c.loadQuietly(config.Input{StartsSandbox: true})
	if err == nil && !cfg.Untrusted && cfg.Script != "" {
		cfg, err = c.loadForSandbox(ctx, config.Input{StartsSandbox: true})
	}
	if err == nil && !cfg.Untrusted {
		ui := c.startUI(ctx)
		// The run has given its notices, and a question would be out of place here.
		ui.Notice, ui.Confirm = func(string) {}, func(string) bool { return false }
		err = work(cfg, ui)
		c.stopUI()
	}
	if err != nil && ctx.Err() == nil {
		c.notice(failure + ": " + err.Error())
	}
}

// noteAge says so if the results are not the whole and present truth.
func (c *call) noteAge(report *reports.Report) {
	if report.Mutbox != nil && !report.Mutbox.Complete {
		c.notice("the last run is incomplete: some mutants have no verdict")
	}
	if report.Mutbox != nil && report.Mutbox.Outdated != "" {
		c.notice("some verdicts are from before " + report.Mutbox.Outdated + " changed; mutbox run judges them again")
	}
}

func (v *resultView) printOneLine(m reports.Located) {
	advice := ""
	if gap := v.gapOf(m); gap != nil {
		advice = gap.Advice
	}
	v.terminal.Located(v.describer, shortPath(filepath.Join(v.root, m.File)), m, advice)
}

func (v *resultView) dossier(m reports.Located) reports.Dossier {
	dossier := v.describer.Dossier(m, v.testNames, v.functionAt)
	// The example is known to fail only on the gap's lead.
	if dossier.Gap = v.gapOf(m); dossier.Gap != nil && dossier.Gap.Mutants[0].ID != m.ID {
		dossier.Gap = new(*dossier.Gap)
		dossier.Gap.Example = ""
	}
	return dossier
}

func (v *resultView) dossiers() (all []reports.Dossier) {
	for _, m := range v.mutants {
		all = append(all, v.dossier(m))
	}
	return all
}

// functionAt returns the source of the innermost named function around an offset, as the report has it.
func (v *resultView) functionAt(file string, offset int) string {
	text := v.report.Files[file].Source
	if _, parsed := v.functions[file]; !parsed {
		v.functions[file] = nil
		// A file that is stored in another encoding would get other offsets.
		if source, err := mutators.Decode(file, []byte(text)); err == nil && source.Text == text {
			v.functions[file] = source.Functions()
		}
	}
	if function, found := mutators.FunctionAt(v.functions[file], offset); found {
		return text[function.Start:function.End]
	}
	return ""
}
