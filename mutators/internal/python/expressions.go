package python

import (
	"math/big"
	"strconv"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

func (r *reader) binary(n *node) {
	for i := 1; i+1 < len(n.Children); i += 2 {
		operator := n.Children[i]
		r.add(g.Site{
			Role: g.Binary, Span: operator.Span, Token: binaryTokens[operator.Kind], Slot: slotOf(n),
			Operands: []g.Operand{operandOf(n.Children[i-1]), operandOf(n.Children[i+1])},
		})
	}
}

func (r *reader) prefix(n *node) {
	operator, operand := n.Children[0], n.Child("argument")
	if operator.Is("+", "-") && operand.Spells("0") {
		return
	}
	r.add(g.Site{
		Role: g.Prefix, Span: operator.Span, Token: prefixTokens[operator.Kind], Slot: slotOf(n),
		Operands: []g.Operand{operandOf(operand)},
	})
}

func (r *reader) compound(n *node) {
	operator := n.Child("operator")
	r.add(g.Site{Role: g.Compound, Span: operator.Span, Token: binaryTokens[strings.TrimSuffix(operator.Kind, "=")]})
}

func (r *reader) condition(n *node) {
	s := siteOf(g.Condition, n)
	s.Slot, s.Operands = slotOf(n), []g.Operand{operandOf(n)}
	if n.Is("not_operator") {
		s.Token, s.Operands[0] = g.Not, operandOf(n.Child("argument"))
	}
	r.add(s)
}

func (r *reader) ternaryPart(n *node) {
	if n.Previous().Is("if") {
		r.condition(n)
		arms := []g.Operand{operandOf(n.PreviousPart()), operandOf(n.NextPart())}
		if !isStarred(n.Parent) {
			r.add(g.Site{Role: g.Branches, Span: n.Parent.Span, Operands: arms})
		}
	}
}

// isStarred goes by the text, since tree-sitter may hang the star of `*a.b()` on the `a`.
func isStarred(n *node) bool { return strings.HasPrefix(n.Text, "*") }

// maxDigits keeps arithmetic on literals quick, and below Python's own limit on decimal ones.
const maxDigits = 4000

var bases = map[string]int{"0x": 16, "0o": 8, "0b": 2}

func numeralOf(n *node) *g.Numeral {
	if !n.Is("integer", "float") || len(n.Text) > maxDigits {
		return nil
	}
	numeral, digits := &g.Numeral{Base: 10}, strings.ToLower(strings.ReplaceAll(n.Text, "_", ""))
	if rest, imaginary := strings.CutSuffix(digits, "j"); imaginary {
		digits, numeral.Suffix = rest, "j"
	}
	if n.Kind == "float" {
		numeral.Float, _ = strconv.ParseFloat(digits, 64) // out of range is infinite, as in Python
		return numeral
	}
	if base, ok := bases[digits[:min(2, len(digits))]]; ok {
		numeral.Base, numeral.Prefix, digits = base, digits[:2], digits[2:]
	}
	var ok bool
	if numeral.Integer, ok = new(big.Int).SetString(digits, numeral.Base); !ok {
		return nil
	}
	return numeral
}

func (r *reader) number(n *node) {
	s := g.Site{Role: g.Number, Span: n.Span, Slot: slotOf(n), Numeral: numeralOf(n)}
	if (n.Previous().Is("-") && !n.Parent.Is("binary_operator")) || n.Parent.Is("complex_pattern") {
		s.Token = g.Minus
	}
	if s.Numeral != nil {
		r.add(s)
	}
}

func emptied(empty string) func(*reader, *node) {
	return func(r *reader, n *node) {
		if n.First() != nil && !isTarget(n) {
			r.removable(g.Collection, n, n.Span, empty)
		}
	}
}

// isTarget finds the lists and tuples of `del (a, b)` and `with f() as (a, b)`, which hold no values.
func isTarget(n *node) bool {
	for n.Parent.Is("list", "tuple", "expression_list", "parenthesized_expression", "list_splat") {
		n = n.Parent
	}
	return n.Parent.Is("delete_statement", "as_pattern_target")
}

func (r *reader) defaultValue(n *node) {
	if !n.Is("ellipsis") {
		s := siteOf(g.Default, n)
		s.Numeral, s.Literal = numeralOf(n), literalOf(n)
		r.add(s)
	}
}

// sliceBound leaves alone a bound that says what leaving it out would.
func (r *reader) sliceBound(n *node) {
	var bounds [3]*node
	position := 0
	for _, child := range n.Parent.Children {
		if child.Named {
			bounds[position] = child
		} else {
			position++
		}
	}
	start, step := bounds[0], bounds[2]
	if !n.Is("none") && (n != start || !n.Spells("0") || step != nil) && (n != step || !n.Spells("1")) {
		r.removable(g.SliceBound, n, n.Span, "")
	}
}
