// Package gate decides whether a report passes the user's rules, such as a lowest score, and keeps the list of accepted mutants.
package gate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/reports"
)

// maxNamedEntries bounds the stale entries that one message names.
const maxNamedEntries = 20

// Rules are what a run must keep to.
type Rules struct {
	FailUnder        *float64
	FailOnUndetected bool
	Accepted         string // absolute
}

// HasRules reports whether any rule is set.
func (r Rules) HasRules() bool { return r != Rules{} }

// An Outcome says how one rule fared.
type Outcome struct {
	// Rule is named like its flag.
	Rule     string `json:"rule"`
	Breached bool   `json:"breached"`
	Message  string `json:"message"`
	// Mutants are those that breach it.
	Mutants []reports.Located `json:"mutants"`
}

// A Judgement has an outcome for each rule that is set.
type Judgement []Outcome

// Judge applies the rules and the accepted list, which may be nil. If the list is stale, it returns both a judgement and a refusal.
func Judge(rules Rules, list *List, evidence Evidence) (judgement Judgement, err error) {
	if err := evidence.refusal(); err != nil {
		return nil, err
	}
	report := evidence.Report
	counts, undetected := report.Counts(), report.Undetected()
	score, hasScore := counts.Score()
	if !hasScore && (report.Mutbox == nil || report.Mutbox.Scope.Diff == "") {
		return nil, fault.Refuse("the gate has no score to judge: no mutant counts towards one").WithHint("widen the scope")
	}
	rule := func(name string, breached bool, mutants []reports.Located, format string, args ...any) {
		outcome := Outcome{name, breached, fmt.Sprintf(format, args...), []reports.Located{}}
		if breached {
			outcome.Mutants = append(outcome.Mutants, mutants...)
		}
		judgement = append(judgement, outcome)
	}
	// The score is rounded down, so that one just below the limit is never shown as the limit.
	shown := math.Floor(score*100+1e-9) / 100
	switch least := rules.FailUnder; {
	case least == nil:
	case !hasScore:
		rule("fail-under", false, nil, "the change has no mutant to count")
	case score < *least:
		rule("fail-under", true, undetected, "the score of %v%% is below %v%%", shown, *least)
	default:
		rule("fail-under", false, nil, "the score of %v%% reaches %v%%", shown, *least)
	}
	if rules.FailOnUndetected {
		rule("fail-on-undetected", len(undetected) > 0, undetected, "undetected mutants: %d", len(undetected))
	}
	// One lost mutant may not move a score, so this rule comes with any other.
	if lost := lostMutants(report, list); len(lost) > 0 {
		rule("diff", true, lost, "undetected mutants that %s detects: %d", report.Mutbox.Scope.Diff, len(lost))
	}
	if list == nil {
		return judgement, nil
	}
	m, err := list.match(report)
	if err != nil {
		return nil, err
	}
	added := m.unaccepted()
	rule("accepted", len(added) > 0, added, "undetected mutants: %d new, %d accepted in %s", len(added), len(undetected)-len(added), list.Name)
	return judgement, m.refuseStale()
}

// lostMutants returns those that the base of --diff detects, unless they are accepted.
func lostMutants(report *reports.Report, list *List) []reports.Located {
	if report.Mutbox == nil || report.Mutbox.Scope.Diff == "" {
		return nil
	}
	reasons := list.Reasons(report)
	return slices.DeleteFunc(report.Undetected(), func(m reports.Located) bool {
		_, accepted := reasons[m.ID]
		return accepted || m.Mutbox == nil || m.Mutbox.Lost == ""
	})
}

func (m *matching) refuseStale() error {
	var stale []string
	for i, entry := range m.Entries {
		if why := m.staleness(i); why != "" {
			stale = append(stale, fmt.Sprintf("entry %d (%s) %s", i+1, entry, why))
		}
	}
	if len(stale) == 0 {
		return nil
	}
	if rest := len(stale) - maxNamedEntries; rest > 0 {
		stale = append(stale[:maxNamedEntries], fmt.Sprintf("and %d more", rest))
	}
	return fault.Refuse("%s is stale:\n%s", m.Name, strings.Join(stale, "\n")).WithHint("mutbox accept --prune drops these entries")
}
