package javascript

import (
	"regexp"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

var (
	// continuation starts a line that would be read as more of the line above, if that has no semicolon.
	continuation = regexp.MustCompile("^(?:[(\\[`/*<]|\\+(?:[^+]|$)|-(?:[^-]|$))")
	// noExpression starts what is read as a block or a declaration where a statement may stand.
	noExpression = regexp.MustCompile(`^(?:\{|(?:async\s+)?function\b|class\b)`)
	// fusing are the characters that make another token when they meet.
	fusing = g.Set("++", "--", "//", "/*", "!=")
)

// Allows implements grammar.Reader. Mend repairs all else that an edit can break.
func (r *reader) Allows(n *node, _ g.Edit) bool { return !r.misread[n] }

// Mend implements grammar.Mender: it keeps an edit from running into the tokens and the lines around it.
func (r *reader) Mend(n *node, e g.Edit) g.Edit {
	if e.Text == "" {
		if n.Is("decorator") && continuation.MatchString(r.text[e.End:]) && followsOpenLine(n.Parent, e.Start) {
			e.Text = ";"
		}
		return e
	}
	first := n
	for first.Start == e.Start && first.Parent != nil && !first.Parent.Is(blocks...) && !opensBody(first) {
		first = first.Parent
	}
	if first.Start == e.Start && !n.Is("expression_statement", "throw_statement", "if_statement", "statement_block") {
		if opensBody(first) && noExpression.MatchString(e.Text) {
			e.Text = "(" + e.Text + ")"
		}
		if continuation.MatchString(e.Text) && followsOpenLine(first, e.Start) {
			e.Text = ";" + e.Text
		}
	}
	e.Text = space(r.text[:e.Start], e.Text) + e.Text
	e.Text += space(e.Text, r.text[e.End:])
	return e
}

// opensBody reports whether n stands where a brace would open a block.
func opensBody(n *node) bool {
	return n.Is("expression_statement") || n.Parent.Is("export_statement") || (n.Parent.Is("arrow_function") && n.Field == "body")
}

// followsOpenLine reports whether a statement starts at an offset, after one that only the line's end closes.
func followsOpenLine(statement *node, start int) bool {
	before := statement.Previous()
	return statement.Start == start && statement.Parent.Is(blocks...) && before != nil && before.Named &&
		!strings.HasSuffix(before.Text, ";") && !continuation.MatchString(statement.Text)
}

// learnMisreadings finds `f = () => {}` or `i++` above a line that starts with a bracket. No call or index
// can follow those, so JavaScript ends the statement there, but tree-sitter reads on.
func (r *reader) learnMisreadings(n *node) {
	if !n.Is("arrow_function", "update_expression") || bindingOf(n) >= slotOf(n) || n.Next() == nil {
		return
	}
	for _, argument := range n.Next().Children {
		r.misread[argument] = true
	}
	for n = n.Parent; !n.Is(blocks...) && !r.misread[n]; n = n.Parent {
		r.misread[n] = true
	}
}

func space(before, after string) string {
	if before == "" || after == "" {
		return ""
	}
	last, first := before[len(before)-1], after[0]
	if fusing[string([]byte{last, first})] || (first == '$' || first == '#') && 'a' <= last && last <= 'z' {
		return " "
	}
	return ""
}
