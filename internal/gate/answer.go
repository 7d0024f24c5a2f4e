package gate

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"mutbox/reports"
)

// Formats are those in which check and prove answer.
var Formats = []string{"text", "json", "sarif"}

// maxListed bounds the mutants that a text names for one rule.
const maxListed = 20

var sarifRules = []reports.SARIFRule{
	{ID: "fail-under", Summary: "The mutation score is too low", Help: "Add tests that fail with the undetected mutants."},
	{ID: "fail-on-undetected", Summary: "A mutant is undetected", Help: "Add a test that fails with this change."},
	{ID: "diff", Summary: "A changed test no longer detects a mutant", Help: "Restore what the test checked, or record the mutant with mutbox accept."},
	{ID: "accepted", Summary: "An undetected mutant is not accepted", Help: "Add a test that fails with this change, or record it with mutbox accept."},
}

// An Answer is what check or prove found.
type Answer struct {
	Judgement Judgement
	Report    *reports.Report
	// Proof says that each rule was meant to be breached.
	Proof bool
}

func (a Answer) holds(o Outcome) bool { return o.Breached == a.Proof }

// Passed reports whether every rule did as it should.
func (a Answer) Passed() bool {
	return !slices.ContainsFunc(a.Judgement, func(o Outcome) bool { return !a.holds(o) })
}

func (a Answer) line(o Outcome) string {
	words := map[[2]bool]string{{false, false}: "passed", {false, true}: "FAILED", {true, true}: "can fail", {true, false}: "CANNOT FAIL"}
	return fmt.Sprintf("%s %s: %s", o.Rule, words[[2]bool{a.Proof, o.Breached}], o.Message)
}

// Write answers in one of the Formats.
func (a Answer) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		fields := map[string]any{"passed": a.Passed(), "rules": a.Judgement}
		if scope := a.Report.ScopeText(); scope != "" && !a.Proof {
			fields["scope"] = scope
		}
		encoded, err := json.Marshal(fields)
		if err == nil {
			_, err = fmt.Fprintf(w, "%s\n", reports.InertJSON(encoded))
		}
		return err
	case "sarif":
		return reports.WriteSARIF(w, a.Report, sarifRules, a.findings())
	}
	for _, o := range a.Judgement {
		fmt.Fprintln(w, reports.Printable(a.line(o)))
		if o.Rule != "accepted" && o.Rule != "diff" || a.Proof {
			continue
		}
		describer := reports.NewDescriber(a.Report)
		for _, m := range o.Mutants[:min(len(o.Mutants), maxListed)] {
			fmt.Fprintln(w, reports.Printable(fmt.Sprintf("  %s:%d  %s  %s", m.File, m.Location.Start.Line, m.ID, describer.Change(m))))
		}
		if rest := len(o.Mutants) - maxListed; rest > 0 {
			fmt.Fprintf(w, "  … and %d more: mutbox check --format json\n", rest)
		}
	}
	return nil
}

func (a Answer) findings() (findings []reports.Finding) {
	for _, o := range a.Judgement {
		switch {
		case a.holds(o) && a.Proof:
			findings = append(findings, reports.Finding{Rule: o.Rule, Level: "none", Text: a.line(o)})
		case a.Proof:
			findings = append(findings, reports.Finding{Rule: o.Rule, Level: "error", Text: a.line(o)})
		default:
			for _, m := range o.Mutants {
				findings = append(findings, reports.Finding{Rule: o.Rule, Level: "error", Mutant: &m})
			}
		}
	}
	return findings
}

// Pressing returns the mutants to point out, and whether they breach a rule. If an accepted list passes, there are none.
func (a Answer) Pressing() (mutants []reports.Located, breach bool) {
	for _, o := range slices.Backward(a.Judgement) {
		if o.Breached {
			return o.Mutants, true
		}
	}
	if slices.ContainsFunc(a.Judgement, func(o Outcome) bool { return o.Rule == "accepted" }) {
		return nil, false
	}
	return a.Report.Undetected(), false
}
