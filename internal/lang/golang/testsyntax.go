package golang

import (
	"regexp"

	"mutbox/internal/changes"
)

// testSyntax tells which tests an edit changes.
var testSyntax = changes.TestSyntax{
	Test:       regexp.MustCompile(`^func ((?:Test|Example|Fuzz)\w*)\(`),
	Definition: regexp.MustCompile(`^(?:func (?:\([^)]*\) )?|type |var |const )(\w+)`),
	Import:     regexp.MustCompile(`^import\b`),
	Comment:    regexp.MustCompile(`^//( [^+]|$)`),
	Intrusive:  regexp.MustCompile(`(?m)^func (init|TestMain|\([^)]*\) (Setup|TearDown|Before|After)\w*)\(`),
}
