package ruby

import (
	"regexp"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

func numeralOf(n *node) *g.Numeral {
	if !n.Is("integer", "float", "rational", "complex") {
		return nil
	}
	return g.Notation{LegacyOctal: true, Infinite: true}.Parse(n.Text, strings.TrimRight(n.Text, "ri"))
}

func (r *reader) number(n *node) {
	s := g.Site{Role: g.Number, Span: n.Span, Slot: slotOf(n), Numeral: numeralOf(n)}
	if sign := prefixOf(n.Parent); sign == g.Minus || sign == g.Plus {
		s.Token = g.Minus
	}
	if s.Numeral != nil && !n.Parent.Is("rational", "complex") {
		r.Add(s)
	}
}

var (
	tightRemainder = regexp.MustCompile(`%[rqQwWiIsx]%\(|[\w.@$]*\w%\(`)
	beforeValue    = regexp.MustCompile(`^(|and|or|not|if|elsif|unless|while|until|case|when|in|then|else|do|return|next|break)%`)
)

// maskRemainders turns `a%(b)`, in which tree-sitter would see a string, into `a*(b)`. Both operators group alike.
func maskRemainders(text string) string {
	if !strings.Contains(text, "%(") {
		return text
	}
	return tightRemainder.ReplaceAllStringFunc(text, func(match string) string {
		if beforeValue.MatchString(match) {
			return match
		}
		return strings.Replace(match, "%", "*", 1)
	})
}

func literalOf(n *node) *g.Literal {
	pieces := []*node{n}
	if n.Is("chained_string") {
		pieces = n.Children
	} else if !n.Is("string") {
		return nil
	}
	quote := `"`
	if strings.HasPrefix(n.Text, "'") {
		quote = "'"
	}
	var contents []syntax.Span
	for _, piece := range pieces {
		contents = append(contents, contentOf(piece))
	}
	return g.NewLiteral(quote, quote, contents...)
}

// contentOf returns what stands between the delimiters of a string or a pattern.
func contentOf(n *node) syntax.Span {
	return syntax.Between(n.Children[0].End, n.LastChild().Start)
}

// stringLiteral leaves out `"a": b`, whose key is a symbol.
func (r *reader) stringLiteral(n *node) {
	if !n.Parent.Is("chained_string") && (n.Field != "key" || !n.Next().Is(":")) {
		r.Add(g.Site{Role: g.String, Span: n.Span, Literal: literalOf(n)})
	}
}

func emptied(empty string) func(*reader, *node) {
	return func(r *reader, n *node) {
		if n.First() != nil {
			r.removable(g.Collection, n, n.Span, empty)
		}
	}
}
