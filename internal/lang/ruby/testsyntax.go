package ruby

import (
	"regexp"

	"mutbox/internal/changes"
)

// testSyntax tells which tests an edit changes.
var testSyntax = changes.TestSyntax{
	Test:       regexp.MustCompile(`^def\s+(test_\w*)|^(?:it|specify|example|scenario|test)\b[\s(]*(?:["']([^"'\\#]*))?`),
	Group:      regexp.MustCompile(`^(?:RSpec\.)?(?:describe|context|feature)\b|^(?:class|module)\s+(\w+)`),
	Definition: regexp.MustCompile(`^def\s+(\w+)|^let\(:(\w+)\)|^([A-Z]\w*)\s*=[^=]`),
	Import:     regexp.MustCompile(`^require(_relative)?\b`),
	Comment:    regexp.MustCompile(`^#`),
	Hook:       regexp.MustCompile(`^\s*def\s+(setup|teardown|before_\w+|after_\w+|run|assert\w*|refute\w*)\b`),
	Intrusive:  regexp.MustCompile(`(?m)RSpec\.configure|^\s*f(it|describe|context)\b|:focus\b|\bfocus:`),
}
