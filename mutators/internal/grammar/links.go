package grammar

import (
	"strings"

	"mutbox/mutators/internal/syntax"
)

// Link returns the span to remove with the link of a chain that starts with a mark, such as a dot, and goes to end.
// kept is what comes before it. A link that has its own line takes that along, so that the mutant is shown there.
func Link(text string, kept, mark syntax.Span, end int) syntax.Span {
	rest := strings.TrimLeft(text[end:], " \t\r\n")
	after, continues := strings.CutPrefix(rest, mark.In(text))
	isSameMark := continues && after != "" && after[0] != '.' && (after[0] == ' ' || !IsWordByte(text[mark.Start]))
	if isSameMark && strings.Contains(text[kept.End:mark.Start], "\n") {
		return syntax.Between(mark.Start, len(text)-len(rest))
	}
	return syntax.Between(kept.End, end)
}

// Without returns the edit that removes a span, and keeps the words on each side apart.
func Without(text string, span syntax.Span) Edit {
	if span.End < len(text) && IsWordByte(text[span.Start-1]) && IsWordByte(text[span.End]) {
		return Edit{Span: span, Text: " "}
	}
	return Edit{Span: span}
}

// DropLink notes that the call of a method can be left out. mark is the dot before its name.
func (c *Collector) DropLink(text string, receiver, mark, call *syntax.Node) {
	span := syntax.Between(mark.Start, call.End)
	c.Add(Site{Role: Wrapper, Span: span, Removal: Without(text, Link(text, receiver.Span, mark.Span, call.End))})
}

// DropLeft notes that `a and b` can become `b`. Of a longer chain only the first operand goes that way, as DropRight takes the others.
func (c *Collector) DropLeft(n *syntax.Node, kept string) {
	left := n.Children[0]
	if left.Kind != n.Kind || left.Children[1].Text != n.Children[1].Text {
		c.Removable(Clause, left, n.Span, kept)
	}
}

// DropRight notes that `a and b` can become `a`.
func (c *Collector) DropRight(text string, n *syntax.Node) {
	span := Link(text, n.Children[0].Span, n.Children[1].Span, n.End)
	c.Add(Site{Role: Clause, Span: n.LastChild().Span, Removal: Without(text, span)})
}

// IsWordByte reports whether a byte can be part of a name.
func IsWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// Fit puts an expression in parentheses if it binds more loosely than its slot allows.
func Fit(text string, binding, slot Binding) string {
	if binding < slot {
		return "(" + text + ")"
	}
	return text
}

// maxPosition bounds the search for an argument's position.
const maxPosition = 20

// PositionOf counts the arguments before one, up to a bound.
func PositionOf(argument *syntax.Node) (position int) {
	for n := argument.PreviousPart(); n != nil && position < maxPosition; n = n.PreviousPart() {
		position++
	}
	return position
}
