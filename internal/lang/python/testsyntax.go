package python

import (
	"regexp"

	"mutbox/internal/changes"
)

// testSyntax tells which tests an edit changes.
var testSyntax = changes.TestSyntax{
	Test:        regexp.MustCompile(`^(?:async\s+)?def\s+(test\w*)`),
	Group:       regexp.MustCompile(`^class\s+(\w+)`),
	Definition:  regexp.MustCompile(`^(?:async\s+)?def\s+(\w+)|^(\w+)\s*(?::[^=]*)?=[^=]`),
	Import:      regexp.MustCompile(`^(from|import)\s`),
	Comment:     regexp.MustCompile(`^#`),
	Prefix:      regexp.MustCompile(`^@`),
	Hook:        regexp.MustCompile(`\bautouse\b|^\s*(def\s+)?(pytestmark|__test__|(?i:set_?up|tear_?down|async(setup|teardown))\w*|run|assert\w*|fail\w*)\b`),
	Intrusive:   regexp.MustCompile(`(?m)^(def\s+)?(pytest_\w+|collect_ignore\w*|load_tests)\b|autouse.*\b(session|package)\b|\b(session|package)\b.*autouse`),
	Example:     regexp.MustCompile(`(?m)^[ \t]*>>> .*(\n[ \t]*([^\s"'\x60]|["'][^"']).*)*`),
	InDocuments: true,
}
