package javascript

import (
	"math/big"
	"strconv"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// noSubtraction is for joined strings, whose difference is NaN, or does not compile.
var noSubtraction = map[g.Token]string{g.Subtract: ""}

func (r *reader) binary(n *node) {
	s := g.Site{
		Role: g.Binary, Span: n.Child("operator").Span, Token: operatorOf(n), Slot: slotOf(n),
		Operands: []g.Operand{operandOf(n.Child("left")), operandOf(n.Child("right"))},
	}
	if s.Token == g.Add && r.types.isText(n) {
		s.Spell = noSubtraction
	}
	r.add(s)
}

// prefix leaves alone the sign of zero, and a value that nothing uses, as in `!function () {}()`.
func (r *reader) prefix(n *node) {
	operator, operand := n.Child("operator"), n.Child("argument")
	if (operator.Is("+", "-") && operand.Spells("0")) || n.Parent.Is("expression_statement") {
		return
	}
	r.add(g.Site{
		Role: g.Prefix, Span: operator.Span, Token: prefixTokens[operator.Kind], Slot: slotOf(n),
		Operands: []g.Operand{operandOf(operand)},
	})
}

func (r *reader) step(n *node) {
	operator := n.Child("operator")
	r.add(g.Site{Role: g.Step, Span: operator.Span, Token: prefixTokens[operator.Kind]})
}

func (r *reader) compound(n *node) {
	operator := n.Child("operator")
	s := g.Site{Role: g.Compound, Span: operator.Span, Token: binaryTokens[strings.TrimSuffix(operator.Kind, "=")]}
	if r.types.isText(n.Child("left")) || r.types.isText(n.Child("right")) {
		s.Spell = noSubtraction
	}
	r.add(s)
	if s.Token == g.And || s.Token == g.Or || s.Token == g.Coalesce { // the `=` stays, so nothing groups anew
		operands := []g.Operand{{Binding: g.Tightest}, {Binding: g.Tightest}}
		r.add(g.Site{Role: g.Binary, Span: syntax.Between(operator.Start, operator.End-1), Token: s.Token, Operands: operands})
	}
}

func (r *reader) condition(n *node) {
	s := siteOf(g.Condition, n)
	s.Slot, s.Operands = slotOf(n), []g.Operand{operandOf(n)}
	if n.Is("unary_expression") && n.Child("operator").Is("!") {
		s.Token, s.Operands[0] = g.Not, operandOf(n.Child("argument"))
	}
	r.add(s)
}

func (r *reader) ternary(n *node) {
	r.condition(n.Child("condition"))
	arms := []g.Operand{operandOf(n.Child("consequence")), operandOf(n.Child("alternative"))}
	r.add(g.Site{Role: g.Branches, Span: syntax.Between(arms[0].Start, arms[1].End), Operands: arms})
}

// optionalChain writes `a!.b` in TypeScript, which runs as `a.b` does and still compiles.
func (r *reader) optionalChain(n *node) {
	subject := n.Children[0]
	mark := subject.Next()
	if !mark.Spells("?.") || subject.Is("number") {
		return
	}
	span, text := mark.Span, ""
	if r.types != nil {
		span.Start, text = subject.End, "!"+r.text[subject.End:mark.Start]
	}
	if n.Is("member_expression") {
		text += "."
	}
	r.removable(g.OptionalChain, mark, span, text)
}

// maxDigits keeps arithmetic on literals quick.
const maxDigits = 4000

// exactBits is the size of the integers that a Number can tell from the next one.
const exactBits = 53

var bases = map[string]int{"0x": 16, "0o": 8, "0b": 2}

func numeralOf(n *node) *g.Numeral {
	if !n.Is("number") || len(n.Text) > maxDigits {
		return nil
	}
	numeral := &g.Numeral{Base: 10}
	digits, isBig := strings.CutSuffix(strings.ToLower(strings.ReplaceAll(n.Text, "_", "")), "n")
	if base, ok := bases[digits[:min(2, len(digits))]]; ok {
		numeral.Base, numeral.Prefix, digits = base, digits[:2], digits[2:]
	} else if len(digits) > 1 && digits[0] == '0' && strings.Trim(digits, "01234567") == "" {
		numeral.Base, numeral.Prefix = 8, "0"
	}
	integer, ok := new(big.Int).SetString(digits, numeral.Base)
	switch {
	case !ok:
		numeral.Float, _ = strconv.ParseFloat(digits, 64) // out of range is infinite, as in JavaScript
	case isBig:
		numeral.Integer, numeral.Suffix = integer, "n"
	case integer.BitLen() > exactBits:
		numeral.Float, _ = integer.Float64()
	default:
		numeral.Integer = integer
	}
	return numeral
}

func (r *reader) number(n *node) {
	s := g.Site{Role: g.Number, Span: n.Span, Slot: slotOf(n), Numeral: numeralOf(n)}
	if n.Parent.Is("unary_expression") && n.Previous().Is("-") {
		s.Token = g.Minus
	}
	if s.Numeral != nil {
		r.add(s)
	}
}

func literalOf(n *node) *g.Literal {
	if !n.Is("string", "template_string") {
		return nil
	}
	quote := n.Text[:1]
	return &g.Literal{Content: syntax.Between(n.Start+1, n.End-1), Empty: contentOf(n) == "", Open: quote, Close: quote}
}

// stringLiteral leaves alone markup, and a tagged template, whose text is in the language of its tag.
func (r *reader) stringLiteral(n *node) {
	if !n.Parent.Is("jsx_attribute") && n.Field != "arguments" {
		r.add(g.Site{Role: g.String, Span: n.Span, Literal: literalOf(n)})
		r.patternString(n)
	}
}

func emptied(empty string) func(*reader, *node) {
	return func(r *reader, n *node) {
		if n.First() != nil {
			r.removable(g.Collection, n, n.Span, empty)
		}
	}
}

func value(role g.Role) func(*reader, *node) {
	return func(r *reader, n *node) {
		if !n.Is("statement_block") {
			r.add(r.valueSite(role, n))
		}
	}
}

// valueSite is a value that null may replace, or in TypeScript another value of its type.
func (r *reader) valueSite(role g.Role, n *node) g.Site {
	s := siteOf(role, n)
	if r.types != nil {
		s.Spell = r.types.standIns(n)
	}
	return s
}

// assigned leaves out `const [a, b] = null`, which can only fail.
func (r *reader) assigned(n *node) {
	if !n.Is("assignment_expression") && !holderOf(n).Is("array_pattern", "object_pattern") {
		r.add(r.valueSite(g.Assigned, n))
	}
}

func (r *reader) defaultValue(n *node) {
	s := r.valueSite(g.Default, n)
	s.Numeral, s.Literal = numeralOf(n), literalOf(n)
	r.add(s)
}
