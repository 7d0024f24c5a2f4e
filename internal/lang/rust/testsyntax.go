package rust

import (
	"regexp"

	"mutbox/internal/changes"
)

// testSyntax tells which tests an edit changes.
var testSyntax = changes.TestSyntax{
	Test:       regexp.MustCompile(`^(?:pub\s+)?(?:async\s+)?fn\s+(\w+)`),
	Group:      regexp.MustCompile(`^(?:pub(?:\(\w+\))?\s+)?mod\s+(\w+)\s*\{`),
	Definition: regexp.MustCompile(`^(?:pub(?:\(\w+\))?\s+)?(?:const|static|struct|enum|type|macro_rules!)\s*(\w+)`),
	Import:     regexp.MustCompile(`^(pub(\(\w+\))?\s+)?(use\s|mod\s+\w+;)`),
	Comment:    regexp.MustCompile(`^//`),
	Prefix:     regexp.MustCompile(`^#\[.*[(\]]$`),
	Inline:     regexp.MustCompile(`#\[(cfg\(.*\btest\b|(\w+::)*test\b)`),
	Example:    regexp.MustCompile(`(?s)//[/!] *\x60{3}.*?\x60{3}`),
}
