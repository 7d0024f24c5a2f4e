package cli

import (
	"context"
	"path/filepath"

	"mutbox/internal/config"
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
	v.gaps = v.terminal.OpenGaps(report)
	v.gapOf = reports.GapsByMutant(v.gaps)
	return v, nil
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
	dossier.Gap = v.gapOf(m)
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
