package node

import (
	"regexp"

	"mutbox/internal/changes"
)

// testSyntax tells which tests an edit changes.
var testSyntax = changes.TestSyntax{
	Test:       regexp.MustCompile(`^(?:await\s+)?(?:it|test|specify|Deno\.test)(?:\.\w+)*[(\x60](?:\s*["'\x60]([^"'\x60\\$%]*))?`),
	Group:      regexp.MustCompile(`^(?:await\s+)?(?:describe|context|suite)(?:\.\w+)*[(\x60]()`),
	Definition: regexp.MustCompile(`^(?:export\s+)?(?:async\s+)?(?:function\*?|const|let|var|class|interface|type|enum)\s+([\w$]+)`),
	Import:     regexp.MustCompile(`^import\b|^(const|let|var)\s[^=]*=\s*require\([^()]*\)(\.\w+)*;?$`),
	Comment:    regexp.MustCompile(`^//`),
	Intrusive:  regexp.MustCompile(`\.only\b|\b(fit|fdescribe)\(|\bonly:\s*true`),
}
