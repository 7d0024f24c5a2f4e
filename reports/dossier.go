package reports

import "cmp"

// A Dossier is a mutant as results --json gives it: with all that a script or a coding agent needs to write a test.
type Dossier struct {
	Located
	Original string `json:"original"`
	Diff     string `json:"diff,omitempty"`
	// Tests has the names for CoveredBy, and KillingTest the name for KilledBy.
	Tests       []string `json:"tests,omitempty"`
	KillingTest string   `json:"killingTest,omitempty"`
	// The rest is only for an undetected mutant.
	FunctionSource string `json:"functionSource,omitempty"`
	Gap            *Gap   `json:"gap,omitempty"`
	Why            *Why   `json:"why,omitempty"`
}

// maxDossierText bounds each text of a dossier, since the mutants of one long line or function would all repeat it.
const maxDossierText = 8 << 10

// Dossier takes the report's TestNames, and a function that returns the source of the function around a byte offset.
func (d *Describer) Dossier(m Located, testNames map[string]string, functionAt func(file string, offset int) string) Dossier {
	source := d.source(m.File)
	dossier := Dossier{Located: m, Original: head(source.change(&m.Mutant).removed, maxDossierText)}
	first, _ := source.bounds(m.Location.Start.Line - contextLines)
	_, last := source.bounds(m.Location.End.Line + contextLines)
	if !m.NoReplacement && m.Location.Start.Line > 0 && last-first <= maxDossierText && m.Location.Start.compare(m.Location.End) <= 0 {
		dossier.Diff = source.unifiedDiff(m.File, &m.Mutant)
	}
	for _, id := range m.CoveredBy {
		dossier.Tests = append(dossier.Tests, cmp.Or(testNames[id], id))
	}
	if len(m.KilledBy) > 0 {
		dossier.KillingTest = cmp.Or(testNames[m.KilledBy[0]], m.KilledBy[0])
	}
	if m.Status.Undetected() {
		dossier.FunctionSource = head(functionAt(m.File, source.offset(m.Location.Start)), maxDossierText)
	}
	return dossier
}
