package rust

import (
	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// Any other macro may bind a name or return.
var effectMacros = g.Set("print", "println", "eprint", "eprintln", "write", "writeln", "ensure")

func (r *reader) statement(n *node) {
	effect := n.First().Inside("try_expression", "await_expression", "parenthesized_expression")
	if r.isRemovable(effect) || effect.Is("macro_invocation") && n.First().Is("try_expression") {
		r.Removable(g.Statement, n, syntax.Between(firstAttribute(n).Start, n.End), "")
	}
}

// bareAssignment handles one that has no semicolon, as the value of an arm or a block.
func (r *reader) bareAssignment(n *node) {
	if n.Parent.Is("match_arm", "block", "closure_expression") && r.isRemovable(n) {
		r.Removable(g.Statement, n, n.Span, "{}")
	}
}

func (r *reader) isRemovable(n *node) bool {
	switch n.Kind {
	case "assignment_expression":
		return !r.initialises(n.Child("left")) && !r.needsFilling(n.Child("left")) && !r.givesType(n.Child("right"))
	case "compound_assignment_expr":
		return true
	case "call_expression":
		// What a `drop` ends is often a borrow.
		return !r.diverges(n) && !n.Child("function").Spells("drop") && !r.needsFilling(receiverOf(n)) && !r.givesType(n)
	}
	return effectMacros[macroName(n)] || isLogging(n)
}

// receiverOf returns what a chain of method calls starts from.
func receiverOf(n *node) *node {
	for n.Is("call_expression") && n.Child("function").Is("field_expression") {
		n = n.Child("function").Child("value")
	}
	return n
}

// initialises finds the target of an assignment that was declared as `let x;`.
func (r *reader) initialises(target *node) bool {
	return target.Is("identifier", "tuple_expression", "array_expression") && target.Any(func(name *node) bool {
		l := r.localOf(name)
		return l != nil && l.deferred
	})
}

// needsFilling finds a variable that has no type but that of what is put into it.
func (r *reader) needsFilling(name *node) bool {
	l := r.localOf(name)
	return l.isFilledLater() && !l.passed
}

func (r *reader) branches(n *node) {
	condition, block, alternative := n.Child("condition"), n.Child("consequence"), n.Child("alternative")
	switch other := alternative.First(); {
	case other.Is("block") && !bindsNames(condition):
		r.Branches(g.Operand{Span: block.Span}, g.Operand{Span: other.Span})
	case alternative != nil || !n.Parent.Is("expression_statement"):
	case condition.Is("let_condition") && lastName(condition.Child("pattern").Child("type")) == "Err":
		r.Removable(g.Handler, n, n.Span, "let _ = "+condition.Child("value").Text+";")
	case block.First() != nil && block.First() == r.lastOf(block) && r.diverges(block) && !isJump(block.First()):
		r.Removable(g.Guard, n, syntax.Between(firstAttribute(n.Parent).Start, n.Parent.End), "")
	}
}

func isJump(n *node) bool {
	return n.Is("break_expression", "continue_expression") || n.Is("expression_statement") && isJump(n.First())
}

func (r *reader) loopCondition(n *node) {
	if !bindsNames(n) {
		r.Add(g.Site{Role: g.LoopCondition, Span: n.Span, Token: constantTokens[unwrap(n).Text]})
	}
}

// loopItems keeps the expression, since the body needs the type of its items.
func (r *reader) loopItems(n *node) {
	none := "IntoIterator::into_iter(" + n.Text + ").take(0)"
	if n.Is("range_expression") {
		none = "(" + n.Text + ").take(0)"
	}
	r.Add(g.Site{Role: g.LoopItems, Span: n.Span, Spell: map[g.Token]string{g.NoItems: none}})
}

func (r *reader) jump(n *node) {
	s, target := g.Site{Role: g.Jump, Span: n.Children[0].Span, Token: g.Break}, targetOf(n)
	if n.Is("continue_expression") {
		s.Token = g.Continue
	}
	// A `loop` that no plain break leaves has a type that such a break would not give it.
	if !carriesValue(n) && (target.Is("while_expression", "for_expression") || target.Is("loop_expression") && r.ending[target]) {
		r.Add(s)
	}
}

func (r *reader) arm(n *node) {
	wildcard := r.wildcardOf(n.Parent)
	if wildcard == nil || wildcard == n {
		return
	}
	// The only arm with a value gives the match its type.
	match := n.Parent.Parent.Outermost("parenthesized_expression")
	isTyped := match.Parent.Is("expression_statement") || r.expectedType(match) != nil
	if isTyped || r.diverges(n.Child("value")) || r.hasOtherValue(n) {
		r.Removable(g.Arm, n, g.WithBlanks(r.Text, n), "")
	}
}

func (r *reader) hasOtherValue(arm *node) bool {
	for _, step := range []func(*node) *node{(*node).PreviousPart, (*node).NextPart} {
		for other := step(arm); other != nil; other = step(other) {
			if value := other.Child("value"); !r.unbuilt[other] && !r.diverges(value) && !value.Spells("None") {
				return true
			}
		}
	}
	return false
}
