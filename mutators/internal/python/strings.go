package python

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// A piece is one pair of quotes, of which a literal may have several in a row.
type piece struct {
	prefix, quote string
	content       syntax.Span
}

func piecesOf(n *node) []piece {
	quoted := []*node{n}
	if n.Is("concatenated_string") {
		quoted = n.Children
	}
	pieces := make([]piece, len(quoted))
	for i, s := range quoted {
		opener := s.Children[0]
		prefix := strings.TrimRight(opener.Text, "\"'`")
		quote := opener.Text[len(prefix):]
		pieces[i] = piece{strings.ToLower(prefix), quote, syntax.Between(opener.End, max(opener.End, s.End-len(quote)))}
	}
	return pieces
}

func literalOf(n *node) *g.Literal {
	if !n.Is("string", "concatenated_string") {
		return nil
	}
	pieces := piecesOf(n)
	first, quote := pieces[0], pieces[0].quote[:1]
	literal := &g.Literal{
		Content: syntax.Between(first.content.Start, pieces[len(pieces)-1].content.End),
		Empty:   true, Open: strings.Trim(first.prefix, "rfu") + quote, Close: quote,
	}
	for _, p := range pieces {
		literal.Empty = literal.Empty && p.content.Start == p.content.End
	}
	return literal
}

func (r *reader) stringLiteral(n *node) {
	if !n.Parent.Is("concatenated_string") {
		r.add(g.Site{Role: g.String, Span: n.Span, Literal: literalOf(n)})
		r.pattern(n)
	}
}
