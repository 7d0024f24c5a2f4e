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
	var contents []syntax.Span
	for _, p := range pieces {
		contents = append(contents, p.content)
	}
	quote := pieces[0].quote[:1]
	return g.NewLiteral(strings.Trim(pieces[0].prefix, "rfu")+quote, quote, contents...)
}

func (r *reader) stringLiteral(n *node) {
	if !n.Parent.Is("concatenated_string") {
		r.Add(g.Site{Role: g.String, Span: n.Span, Literal: literalOf(n)})
		r.pattern(n)
	}
}
