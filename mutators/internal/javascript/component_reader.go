package javascript

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/markup"
)

// A componentReader keeps the mutants of a component within what its compiler takes.
type componentReader struct {
	*reader
	inTemplate *reader
	framework
	expressions []markup.Expression
}

// expressionAround returns the expression of the template that holds n, or nil.
func (r *componentReader) expressionAround(n *node) *markup.Expression {
	at := sort.Search(len(r.expressions), func(i int) bool { return r.expressions[i].End >= n.End })
	if at == len(r.expressions) || !r.expressions[at].Contains(n.Span) {
		return nil
	}
	return &r.expressions[at]
}

// Sites implements grammar.Reader. A compiler macro stays, with as many arguments as it has.
func (r *componentReader) Sites(n *node) []g.Site {
	if r.expressionAround(n) != nil {
		return r.inTemplate.Sites(n)
	}
	if r.isMacro(n.Inside("parenthesized_expression", "as_expression", "non_null_expression")) {
		return nil
	}
	isArgument := n.Parent.Is("arguments") && r.isMacro(n.Parent.Parent)
	return slices.DeleteFunc(r.reader.Sites(n), func(s g.Site) bool {
		return isArgument && (s.Role == g.Argument || s.Role == g.ArgumentValue && r.hoists)
	})
}

// Excluded implements grammar.Reader. Svelte's $inspect writes to the console.
func (r *componentReader) Excluded(n *node) string {
	if n.Is("expression_statement") && n.FirstToken().Spells("$inspect") {
		return g.LoggingReason
	}
	return r.reader.Excluded(n)
}

// blockEnd matches what Svelte takes for the end of a block, when it follows a brace.
var blockEnd = regexp.MustCompile(`^\s*/[^/*]`)

// Allows implements grammar.Reader. An edit must not end its expression early.
func (r *componentReader) Allows(n *node, e g.Edit) bool {
	around := r.expressionAround(n)
	if around == nil || !r.reader.Allows(n, e) {
		return r.reader.Allows(n, e)
	}
	if !around.Contains(e.Span) {
		return false
	}
	edited := r.text[around.Start:e.Start] + e.Text + r.text[e.End:around.End]
	if around.Closer == "}}" {
		return !strings.Contains(edited+"}", around.Closer)
	}
	return r.text[around.Start-1] != '{' || !blockEnd.MatchString(edited)
}

var otherQuote = map[string]string{`"`: `'`, `'`: `"`}

// Mend implements grammar.Mender. A new string in an attribute takes the quotes that the attribute does not.
func (r *componentReader) Mend(n *node, e g.Edit) g.Edit {
	if around := r.expressionAround(n); around != nil && otherQuote[around.Closer] != "" {
		e.Text = strings.ReplaceAll(e.Text, around.Closer, otherQuote[around.Closer])
	}
	return r.reader.Mend(n, e)
}
