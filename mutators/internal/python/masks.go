package python

import (
	"bytes"
	"regexp"
	"strings"

	"mutbox/mutators/internal/syntax"
)

var parser = syntax.Dialect{Language: language, Harmless: isTypeDefault, Masks: []syntax.Mask{
	// Python 3.15 has lazy imports. The statement must keep its indentation.
	syntax.Replace(`(?m)(?:^|[;:])[ \t]*(lazy[ \t]+import)\b`, "import"),
	syntax.Replace(`(?m)(?:^|[;:])[ \t]*(lazy[ \t]+from)\b`, "from"),
	// It also has `{**a for a in b}`, which groups as `{*a for a in b}` does.
	syntax.Replace(`\{\s*\*(\*)(?:[^{}()\[\],]|\([^(){}]*\)|\[[^\[\]{}]*\])*?\sfor\s`, ""),
	joinOutdentedLines,
}}

// isTypeDefault finds the defaults of type parameters, which the grammar lacks and which are never mutated.
func isTypeDefault(fault *node) bool {
	return fault.Within("type_parameter") != nil && strings.Contains(fault.Text, "=")
}

// layoutToken matches a string, a comment, a bracket, or a line break with the indentation after it.
var layoutToken = regexp.MustCompile(`(?s)"""(?:\\.|.)*?"""|'''(?:\\.|.)*?'''|"(?:\\.|[^"\n])*?"|'(?:\\.|[^'\n])*?'|#[^\n]*|[\[\](){}]|\\\r?\n|\n[ \t]*`)

// joinOutdentedLines hides the break before a line in brackets that starts left of its statement, where the grammar ends the block.
func joinOutdentedLines(text []byte) {
	depth, indent, afterComment := 0, 0, false
	for _, at := range layoutToken.FindAllIndex(text, -1) {
		token := text[at[0]:at[1]]
		switch {
		case bytes.ContainsAny(token[:1], "([{"):
			depth++
		case bytes.ContainsAny(token[:1], ")]}"):
			depth = max(depth-1, 0)
		case token[0] == '\n' && depth == 0:
			indent = len(token)
		case token[0] == '\n' && len(token) < indent && !afterComment:
			token[0] = ' '
		}
		afterComment = token[0] == '#'
	}
}
