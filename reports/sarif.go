package reports

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"strings"
)

// MaxSARIFResults is how many results GitHub shows for one run.
const MaxSARIFResults = 5000

// A Finding is a result in SARIF: a mutant, or a message with no location.
type Finding struct {
	Rule, Level, Text string
	Mutant            *Located
}

// A SARIFRule explains the findings that name it.
type SARIFRule struct{ ID, Summary, Help string }

var mutantRules = []SARIFRule{
	{string(Survived), "A change to the code fails no test", "Add an assertion that fails with this change, or accept the mutant if it changes no behaviour."},
	{string(NoCoverage), "No test reaches the code", "Add a test that runs this code and checks what it does."},
}

func writeSARIF(w *bufio.Writer, r *Report) error {
	var findings []Finding
	for _, m := range ranked(NewDescriber(r).Gaps(r.Undetected())) {
		findings = append(findings, Finding{Rule: string(m.Status), Level: "warning", Mutant: &m})
	}
	return WriteSARIF(w, r, mutantRules, findings)
}

type object = map[string]any

// WriteSARIF writes SARIF 2.1.0. Findings past the limit are counted in a notification.
func WriteSARIF(w io.Writer, r *Report, rules []SARIFRule, findings []Finding) error {
	// A brace would begin a placeholder, and a bracket a link.
	literal := strings.NewReplacer("{", "{{", "}", "}}", `\`, `\\`, "[", `\[`, "]", `\]`)
	message := func(text string) object { return object{"text": literal.Replace(text)} }
	described, results, notifications, describer := []object{}, []object{}, []object{}, NewDescriber(r)
	for _, rule := range rules {
		described = append(described, object{
			"id": rule.ID, "shortDescription": message(rule.Summary), "fullDescription": message(rule.Summary + ". " + rule.Help), "help": message(rule.Help),
		})
	}
	for _, finding := range findings[:min(len(findings), MaxSARIFResults)] {
		result := object{"ruleId": finding.Rule, "level": finding.Level, "message": message(Printable(finding.Text))}
		if finding.Level == "none" {
			result["kind"] = "pass"
		}
		if m := finding.Mutant; m != nil {
			start, end := m.Location.Start, m.Location.End
			result["message"] = message(cmp.Or(Printable(finding.Text), describer.finding(*m)))
			result["partialFingerprints"] = object{"mutant/v1": m.ID}
			result["locations"] = []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": (&url.URL{Path: r.inRepository(m.File)}).String()},
				"region":           object{"startLine": start.Line, "startColumn": start.Column, "endLine": end.Line, "endColumn": end.Column},
			}}}
		}
		results = append(results, result)
	}
	if rest := len(findings) - len(results); rest > 0 {
		notifications = append(notifications, object{"message": message("Left out for want of room: " + Plural(rest, "result") + ".")})
	}
	unjudged := r.run().Unjudged
	for _, u := range unjudged[:min(len(unjudged), MaxSARIFResults)] {
		notifications = append(notifications, object{"message": message(Printable("Not judged: " + u.Place() + ": " + u.Reason + "."))})
	}
	encoded, err := json.Marshal(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{"name": "mutbox", "rules": described}}, "columnKind": "utf16CodeUnits", "results": results,
			"invocations": []object{{"executionSuccessful": r.Counts().Open()+len(unjudged) == 0, "toolExecutionNotifications": notifications}},
		}},
	})
	if err == nil {
		_, err = w.Write(append(InertJSON(encoded), '\n'))
	}
	return err
}
