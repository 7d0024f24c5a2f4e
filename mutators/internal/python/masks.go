package python

import (
	"strings"

	"mutbox/mutators/internal/syntax"
)

var parser = syntax.Dialect{Language: language, Harmless: isTypeDefault, Masks: []syntax.Mask{
	// Python 3.15 has lazy imports. The statement must keep its indentation.
	syntax.Replace(`(?m)(?:^|[;:])[ \t]*(lazy[ \t]+import)\b`, "import"),
	syntax.Replace(`(?m)(?:^|[;:])[ \t]*(lazy[ \t]+from)\b`, "from"),
}}

// isTypeDefault finds the defaults of type parameters, which the grammar lacks and which are never mutated.
func isTypeDefault(fault *node) bool {
	return fault.Within("type_parameter") != nil && strings.Contains(fault.Text, "=")
}
