package javascript

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

var loopKinds = []string{"for_statement", "for_in_statement", "while_statement", "do_statement"}

func (r *reader) statement(n *node) {
	if n.Is("throw_statement") || hasEffect(n.First()) {
		r.dropStatement(g.Statement, n)
	} else if n.First().Is("yield_expression") && n.First().First() != nil {
		r.dropStatement(g.Effect, n)
	}
}

func hasEffect(n *node) bool {
	n = unwrap(n)
	if n.Is("unary_expression") {
		return n.Child("operator").Is("delete") || hasEffect(n.Child("argument"))
	}
	return n.Is("call_expression", "new_expression", "await_expression", "assignment_expression",
		"augmented_assignment_expression", "update_expression")
}

// dropStatement leaves an empty statement, so that the lines on each side stay apart.
func (r *reader) dropStatement(role g.Role, n *node) {
	if !n.Parent.Is(blocks...) {
		r.Removable(role, n, n.Span, "{}")
		return
	}
	span := n.Span
	// In code without semicolons, one that guards the next line counts as the end of this statement.
	if end := n.LastChild(); end.Is(";") && strings.Contains(r.text[end.Previous().End:end.Start], "\n") {
		span.End = end.Previous().End
	}
	r.Removable(role, n, span, ";")
}

// lines is the span to remove with n. The blanks before a closing brace stay, as they indent it.
func (r *reader) lines(n *node) syntax.Span {
	if !n.Next().Is("}") {
		return g.WithBlanks(r.text, n)
	}
	return n.Span
}

func (r *reader) ifStatement(n *node) {
	if r.guardsTests(n) {
		return
	}
	r.condition(n.Child("condition").First())
	then, otherwise := n.Child("consequence"), n.Child("alternative").First()
	switch {
	case otherwise == nil:
		if then.Is("statement_block") {
			then = then.First()
		}
		if then.Is("return_statement", "throw_statement") {
			r.dropStatement(g.Guard, n)
		}
	case canMove(then) && canMove(otherwise):
		r.Branches(g.Operand{Span: then.Span}, g.Operand{Span: otherwise.Span})
	}
}

// canMove finds the statements that end by themselves, and that no `else` can join.
func canMove(n *node) bool {
	return n.Is("statement_block", "empty_statement") || n.LastChild().Is(";")
}

func (r *reader) loopCondition(n *node) {
	switch {
	case n.Is("empty_statement"):
		r.Add(g.Site{Role: g.LoopCondition, Span: n.Span, Spell: map[g.Token]string{g.False: "false;"}})
	case n.Parent.Is("while_statement"):
		r.Add(siteOf(g.LoopCondition, n.First()))
	default:
		r.Add(siteOf(g.LoopCondition, n))
	}
}

// doWhile wraps the loop, since its own condition comes too late to stop the first round.
func (r *reader) doWhile(n *node) {
	r.Add(g.Site{Role: g.LoopCondition, Span: n.Children[0].Span, Spell: map[g.Token]string{g.False: "while (false) do"}})
}

func (r *reader) loopItems(n *node) {
	s := siteOf(g.LoopItems, n)
	if r.types != nil { // the items of a bare [] have the type never
		s.Spell = map[g.Token]string{g.NoItems: "[] as any[]"}
	}
	r.Add(s)
}

// jump leaves alone the `break` of a switch or of a labelled block.
func (r *reader) jump(n *node) {
	target := n.Within(append([]string{"switch_statement"}, loopKinds...)...)
	if label := n.Child("label"); label != nil {
		target = n.Within("labeled_statement")
		for target != nil && !target.Child("label").Spells(label.Text) {
			target = target.Within("labeled_statement")
		}
		target = target.Child("body")
	}
	if n.Is("continue_statement") || target.Is(loopKinds...) {
		r.Add(siteOf(g.Jump, n.Children[0]))
	}
}

func (r *reader) arm(n *node) { r.Removable(g.Arm, n, r.lines(n), "") }

func (r *reader) decorator(n *node) { r.Removable(g.Decorator, n, r.lines(n), "") }

func (r *reader) handler(n *node) {
	first, caught := n.Child("body").First(), n.Child("parameter")
	switch {
	case first.Is("throw_statement") && caught != nil && first.First().Spells(caught.Text): // as good as gone already
	case n.Next() == nil: // a try needs one clause
		r.Removable(g.Handler, n, n.Span, "finally {}")
	default:
		r.Removable(g.Handler, n, r.lines(n), "")
	}
}

func (r *reader) body(block *node) {
	if !block.Parent.Is(functionKinds...) {
		return
	}
	first := block.First()
	for isDirective(first) {
		first = first.NextPart()
	}
	if first == nil || (first.Is("return_statement") && first.First() == nil) {
		return
	}
	s := g.Site{Role: g.Body, Span: first.FirstToken("string", "template_string", "regex").Span, Separator: "; "}
	if r.types != nil {
		s.Spell = map[g.Token]string{g.Return: r.types.earlyReturn(block.Parent)}
		if !block.Parent.Child("name").Spells("constructor") {
			s.Spell[g.Escape] = "return " + r.nothingLike(first.First())
		}
	}
	r.Add(s)
}

// nothingLike spells a value that differs from n, and that TypeScript takes for any type.
func (r *reader) nothingLike(n *node) string {
	text := "undefined"
	if n.Spells("null", text) {
		text = spell[g.Something]
	}
	if r.types != nil {
		text += " as never"
	}
	return text
}

func isDirective(n *node) bool { return n.Is("expression_statement") && n.First().Is("string") }

// lastStatement returns the statement in which a block or an arm ends, n itself if it is neither, or nil.
func lastStatement(n *node) *node {
	for n.Is("statement_block", "switch_case", "switch_default", "else_clause") {
		if n = n.LastChild(); !n.Named {
			n = n.PreviousPart()
		}
	}
	return n
}

// exits reports whether the code after n is never reached from n's last statement.
func exits(n *node) bool {
	return lastStatement(n).Is("return_statement", "throw_statement", "break_statement", "continue_statement")
}

func hasExit(statement *node) bool {
	return exits(statement.Child("consequence")) || exits(statement.Child("alternative"))
}
