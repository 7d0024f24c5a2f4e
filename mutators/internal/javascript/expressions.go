package javascript

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// noSubtraction is for joined strings, whose difference is NaN, or does not compile.
var noSubtraction = map[g.Token]string{g.Subtract: ""}

func (r *reader) binary(n *node) {
	s := precedence.Operator(g.Binary, n.Child("operator"), operatorOf(n), n.Child("left"), n.Child("right"))
	if s.Token == g.Add && r.types.isText(n) {
		s.Spell = noSubtraction
	}
	r.Add(s)
	if isLogical(n) {
		r.clauses(n)
	}
}

// prefix leaves alone the sign of zero, and a value that nothing uses, as in `!function () {}()`.
func (r *reader) prefix(n *node) {
	operator, operand := n.Child("operator"), n.Child("argument")
	if (operator.Is("+", "-") && operand.Spells("0")) || n.Parent.Is("expression_statement") {
		return
	}
	r.Add(precedence.Operator(g.Prefix, operator, prefixTokens[operator.Kind], operand))
}

func (r *reader) step(n *node) {
	operator := n.Child("operator")
	r.Add(g.Site{Role: g.Step, Span: operator.Span, Token: prefixTokens[operator.Kind]})
}

func (r *reader) compound(n *node) {
	operator := n.Child("operator")
	s := g.Site{Role: g.Compound, Span: operator.Span, Token: binaryTokens[strings.TrimSuffix(operator.Kind, "=")]}
	if r.types.isText(n.Child("left")) || r.types.isText(n.Child("right")) {
		s.Spell = noSubtraction
	}
	r.Add(s)
	if s.Token == g.And || s.Token == g.Or || s.Token == g.Coalesce { // the `=` stays, so nothing groups anew
		operands := []g.Operand{{Binding: g.Tightest}, {Binding: g.Tightest}}
		r.Add(g.Site{Role: g.Binary, Span: syntax.Between(operator.Start, operator.End-1), Token: s.Token, Operands: operands})
	}
}

func (r *reader) condition(n *node) {
	s := siteOf(g.Condition, n)
	s.Slot, s.Operands = slotOf(n), []g.Operand{precedence.Operand(n)}
	if isNegation(n) {
		s.Token, s.Operands[0] = g.Not, precedence.Operand(n.Child("argument"))
	}
	r.Add(s)
}

func (r *reader) ternary(n *node) {
	r.condition(n.Child("condition"))
	r.Branches(precedence.Operand(n.Child("consequence")), precedence.Operand(n.Child("alternative")))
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
	r.Removable(g.OptionalChain, mark, span, text)
}

// exactBits is the size of the integers that a Number can tell from the next one.
const exactBits = 53

func numeralOf(n *node) *g.Numeral {
	if !n.Is("number") {
		return nil
	}
	numeral := g.Notation{LegacyOctal: true, Infinite: true}.Parse(n.Text, strings.TrimSuffix(n.Text, "n"))
	if numeral != nil && numeral.Suffix == "" && numeral.Integer != nil && numeral.Integer.BitLen() > exactBits {
		numeral.Float, _ = numeral.Integer.Float64()
		numeral.Integer = nil
	}
	return numeral
}

func (r *reader) number(n *node) {
	s := g.Site{Role: g.Number, Span: n.Span, Slot: slotOf(n), Numeral: numeralOf(n)}
	if n.Parent.Is("unary_expression") && n.Previous().Is("-") {
		s.Token = g.Minus
	}
	if s.Numeral != nil {
		r.Add(s)
	}
}

func literalOf(n *node) *g.Literal {
	if !n.Is("string", "template_string") {
		return nil
	}
	return g.NewLiteral(n.Text[:1], n.Text[:1], syntax.Between(n.Start+1, n.End-1))
}

// stringLiteral leaves alone markup, and a tagged template, whose text is in the language of its tag.
func (r *reader) stringLiteral(n *node) {
	if !n.Parent.Is("jsx_attribute") && n.Field != "arguments" {
		r.Add(g.Site{Role: g.String, Span: n.Span, Literal: literalOf(n)})
		r.patternString(n)
	}
}

func emptied(empty string) func(*reader, *node) {
	return func(r *reader, n *node) {
		if n.First() != nil {
			r.Removable(g.Collection, n, n.Span, empty)
		}
	}
}

// result adds the sites of what a function returns.
func result(role g.Role) func(*reader, *node) {
	return func(r *reader, n *node) {
		if n.Is("statement_block") {
			return
		}
		r.Add(r.valueSite(role, n))
		if r.isPredicate(n) {
			r.Add(siteOf(g.Predicate, n))
		}
		if role == g.LambdaBody && !n.Spells("undefined", "void 0") {
			r.Removable(g.ShortBody, n, n.Span, r.nothingLike(n))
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
		r.Add(r.valueSite(g.Assigned, n))
	}
}

func (r *reader) defaultValue(n *node) {
	s := r.valueSite(g.Default, n)
	s.Numeral, s.Literal = numeralOf(n), literalOf(n)
	r.Add(s)
}
