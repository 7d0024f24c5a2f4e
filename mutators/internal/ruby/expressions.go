package ruby

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// A variant is another spelling of a pair of tokens. Its two operators group alike.
type variant struct {
	token g.Token
	spell map[g.Token]string
}

var (
	words    = map[g.Token]string{g.And: "and", g.Or: "or"}
	matches  = map[g.Token]string{g.Equal: "=~", g.NotEqual: "!~"}
	defaults = map[g.Token]string{g.And: "&&=", g.Or: "||="}
	ranges   = map[g.Token]string{g.Less: "...", g.LessOrEqual: "..", g.Greater: "", g.GreaterOrEqual: ""}

	variants = map[string]variant{
		"and": {g.And, words}, "or": {g.Or, words}, "=~": {g.Equal, matches}, "!~": {g.NotEqual, matches},
		"&&=": {g.And, defaults}, "||=": {g.Or, defaults}, "...": {g.Less, ranges}, "..": {g.LessOrEqual, ranges},
	}
)

// variant adds the site of an operator whose swap never needs parentheses, and reports whether it is one.
func (r *reader) variant(operator *node) bool {
	v, ok := variants[operator.Text]
	if ok {
		operand := g.Operand{Binding: g.Tightest}
		r.Add(g.Site{Role: g.Binary, Span: operator.Span, Token: v.token, Spell: v.spell, Operands: []g.Operand{operand, operand}})
	}
	return ok
}

func (r *reader) binary(n *node) {
	left, operator, right := n.Child("left"), n.Child("operator"), n.Child("right")
	if operator.Spells("&&", "||", "and", "or") {
		r.clauses(n)
	}
	// Beside a string, `-` and `*` would only raise.
	if r.variant(operator) || isAppend(n) || (operator.Spells("+") && (isText(left) || isText(right))) || (operator.Spells("%") && isText(left)) {
		return
	}
	s := precedence.Operator(g.Binary, operator, binaryTokens[operator.Text], left, right)
	if left.End < operator.Start && operator.End == right.Start { // `a.b /c` would start a pattern
		s.Spell = padded
	}
	r.Add(s)
}

func isText(n *node) bool { return n.Is("string", "chained_string", heredocOpener) }

// isAppend finds the `<<` that adds to a string or a list, neither of which has a `>>`.
func isAppend(n *node) bool {
	if !n.Is("binary") || !n.Child("operator").Spells("<<") {
		return false
	}
	if right := n.Child("right"); isText(right) || right.Is("array", "hash", "simple_symbol") {
		return true
	}
	if n.Field == "left" && n.Parent.Is("binary") {
		return isAppend(n.Parent)
	}
	return isStatement(n) && !n.Child("left").Is("integer") && (resultOf(n) == nil || !n.Child("right").Is("integer"))
}

func (r *reader) interval(n *node) {
	start, stop := n.Child("begin"), n.Child("end")
	if stop != nil && !stop.Is("nil") {
		r.variant(n.Child("operator"))
	}
	if !n.Parent.Is("element_reference") || n.Field == "object" {
		return
	}
	// A range needs one of its ends, and `a[0..-1]` says what leaving them out would.
	if start != nil && !start.Spells("0", "nil") {
		r.removable(g.SliceBound, start, start.Span, textIf(stop == nil, "0"))
	}
	if stop != nil && !stop.Is("nil") && (!stop.Spells("-1") || n.Child("operator").Spells("...")) {
		r.removable(g.SliceBound, stop, stop.Span, textIf(start == nil, spell[g.Null]))
	}
}

func textIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func prefixOf(n *node) g.Token {
	if !n.Is("unary") {
		return g.Other
	}
	if n.Child("operator").Spells("not") {
		return g.Not
	}
	return prefixTokens[n.Child("operator").Text]
}

func (r *reader) prefix(n *node) {
	operator, operand := n.Child("operator"), n.Child("operand")
	if operator.Spells("+", "-") && (operand.Spells("0") || isText(operand)) { // `+"a"` only thaws
		return
	}
	r.Add(precedence.Operator(g.Prefix, operator, prefixOf(n), operand))
}

func (r *reader) compound(n *node) {
	operator := n.Child("operator")
	s := g.Site{Role: g.Compound, Span: operator.Span, Token: binaryTokens[strings.TrimSuffix(operator.Text, "=")]}
	if isText(n.Child("right")) {
		s.Spell = map[g.Token]string{g.Subtract: ""}
	}
	r.variant(operator)
	// A method cannot plainly assign a constant.
	if !n.Child("left").Is("constant", "scope_resolution") || n.Within("method", "singleton_method") == nil {
		r.Add(s)
	}
}

func (r *reader) condition(n *node) {
	s := r.siteOf(g.Condition, n)
	s.Slot, s.Operands = slotOf(n), []g.Operand{precedence.Operand(n)}
	if keyword := n.Previous(); keyword != nil && keyword.End == n.Start { // `if(a)` must not call `if!`
		s.Spell = map[g.Token]string{g.Not: " " + spell[g.Not]}
	}
	if prefixOf(n) == g.Not {
		s.Token, s.Operands[0] = g.Not, precedence.Operand(n.Child("operand"))
	}
	r.Add(s)
}

// ternaryArms leaves out `a ?b:c`, in which a name that moved might read as a character, a label or a symbol.
func (r *reader) ternaryArms(n *node) {
	yes, no := n.Child("consequence"), n.Child("alternative")
	question, colon := yes.Previous(), no.Previous()
	if question.End < yes.Start && yes.End < colon.Start && colon.End < no.Start {
		r.branches(precedence.Operand(yes), precedence.Operand(no))
	}
}

func (r *reader) branches(first, second g.Operand) {
	if !r.splitsHeredoc(first.Span) && !r.splitsHeredoc(second.Span) {
		r.Branches(first, second)
	}
}

func (r *reader) assigned(n *node) {
	if !n.Is("assignment") {
		r.nullable(r.siteOf(g.Assigned, n))
	}
}

func (r *reader) defaultValue(n *node) {
	s := r.siteOf(g.Default, n)
	s.Numeral, s.Literal = numeralOf(n), literalOf(n)
	r.nullable(s)
}
