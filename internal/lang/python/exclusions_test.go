package python

import (
	"slices"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/testkit"
)

func TestLinesThatTheSettingsExcludeFromCoverageAreIgnored(t *testing.T) {
	for file, text := range map[string]string{
		".coveragerc":    "[report]\r\nexclude_lines =\r\n    # a comment\r\n    def __repr__\r\n    (?<!only )python\r\n",
		"setup.cfg":      "[coverage:report]\nexclude_also = ^\\s*def __repr__\n",
		"pyproject.toml": "[tool.coverage.report]\nexclude_also = ['def __repr__', '']\n",
	} {
		options := langtest.Plant(t, "", map[string]string{file: text, "a.py": "def f(): a + b\n\ndef __repr__():\n    a + b\n"})
		options.Operators = []string{"arithmetic"}
		targets, _, err := langtest.Scan(t, Language{}, options).Mutants(t.Context(), options)
		testkit.Must(t, err)
		var reasons []string
		for _, m := range targets[0].Mutants {
			reasons = append(reasons, m.Ignored)
		}
		if !slices.Equal(reasons, []string{"", "excluded from coverage"}) {
			t.Errorf("%s: got %q", file, reasons)
		}
	}
}
