package grammar

import "mutbox/mutators/internal/syntax"

// A Place is the kind of a node's parent, and its field there.
type Place [2]string

// Find calls what a reader has for a node's kind, and then for its place.
func Find[R any](r R, n *syntax.Node, byKind map[string]func(R, *syntax.Node), byPlace map[Place]func(R, *syntax.Node)) {
	if find, ok := byKind[n.Kind]; ok {
		find(r, n)
	}
	if n.Parent != nil {
		if find, ok := byPlace[Place{n.Parent.Kind, n.Field}]; ok {
			find(r, n)
		}
	}
}

// A Collector gathers the sites of one node at a time. Each reader embeds one.
type Collector struct{ sites []Site }

// Add notes a site.
func (c *Collector) Add(s Site) { c.sites = append(c.sites, s) }

// Removable notes that n can be removed by writing text over a span.
func (c *Collector) Removable(role Role, n *syntax.Node, span syntax.Span, text string) {
	c.Add(Site{Role: role, Span: n.Span, Removal: Edit{Span: span, Text: text}})
}

// Branches notes two arms that can change places.
func (c *Collector) Branches(first, second Operand) {
	c.Add(Site{Role: Branches, Span: syntax.Between(first.Start, second.End), Operands: []Operand{first, second}})
}

// Take returns the sites that were added since the last call. Later ones reuse their memory.
func (c *Collector) Take() (sites []Site) {
	sites, c.sites = c.sites, c.sites[:0]
	return sites
}

// A Precedence tells how tightly an expression binds, and the loosest binding that may stand in its place.
type Precedence struct{ BindingOf, SlotOf func(*syntax.Node) Binding }

// Operand describes an expression where it stands.
func (p Precedence) Operand(n *syntax.Node) Operand {
	return Operand{Span: n.Span, Binding: p.BindingOf(n), Slot: p.SlotOf(n)}
}

// Operator returns the site of a binary or a prefix operator.
func (p Precedence) Operator(role Role, operator *syntax.Node, token Token, operands ...*syntax.Node) Site {
	s := Site{Role: role, Span: operator.Span, Token: token, Slot: p.SlotOf(operator.Parent)}
	for _, operand := range operands {
		s.Operands = append(s.Operands, p.Operand(operand))
	}
	return s
}
