package ruby

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// isStatement reports whether n stands by itself, with or without modifiers.
func isStatement(n *node) bool {
	for n.Field == "body" && strings.HasSuffix(n.Parent.Kind, "_modifier") {
		n = n.Parent
	}
	return n.Parent.Is("program", statements)
}

// resultOf returns the method or block whose value n gives by coming last, or nil.
func resultOf(n *node) *node {
	for ; n.Parent != nil; n = n.Parent {
		switch parent := n.Parent; parent.Kind {
		case "method", "singleton_method", "block", "do_block":
			if n.Field != "body" || dropsResult(parent) {
				return nil
			}
			return parent
		case statements:
			if n.Next() != nil {
				return nil
			}
		case "body_statement", "begin":
			if n.Is("ensure") || (n.Is(statements) && elseAfter(n) != nil) {
				return nil
			}
		case "if", "unless", "elsif", "if_modifier", "unless_modifier", "case", "case_match", "when", "in_clause", "rescue":
			if !n.Is("then", "else", "elsif", "when", "in_clause") && n.Field != "body" {
				return nil
			}
		case "then", "else", "block_body":
		default:
			return nil
		}
	}
	return nil
}

// dropsResult finds constructors and setters, whose callers never see what they return.
func dropsResult(method *node) bool {
	name := method.Child("name")
	return name.Is("setter") || name.Spells("initialize", "initialize_copy", "[]=")
}

// elseAfter returns the else clause among the siblings after n, or nil.
func elseAfter(n *node) *node {
	for n != nil && !n.Is("else") {
		n = n.NextPart()
	}
	return n
}

func (r *reader) statement(n *node) {
	if isVisibility(n) {
		return
	}
	owner := resultOf(n)
	if isStatement(n) {
		// A bare name whose value is not used must be a call, and not a local variable.
		if n.Is("call", "assignment", "operator_assignment", "yield", "super") || isAppend(n) || (n.Is("identifier") && (owner == nil || isRaise(n))) {
			r.removable(g.Statement, n, n.Span, spell[g.Null])
		}
		if isGuard(n) {
			r.removable(g.Guard, n, n.Span, spell[g.Null])
		}
	}
	switch {
	case owner == nil || !isValue(n):
	case owner.Is("block", "do_block"):
		r.nullable(r.siteOf(g.LambdaBody, n))
		r.predicate(n, owner)
	default:
		r.nullable(r.siteOf(g.Returned, n))
		r.predicate(n, owner)
	}
}

// isValue leaves out what only leads to a result, and what has none of interest.
func isValue(n *node) bool {
	return !isExit(n) && !strings.HasSuffix(n.Kind, "_modifier") && !n.Is(
		statements, "body_statement", "block_body", "then", "else", "elsif", "when", "in_clause", "rescue", "empty_statement",
		"if", "unless", "case", "case_match", "begin", "while", "until", "for", "method", "singleton_method", "class", "module", "singleton_class",
	)
}

func isRaise(n *node) bool { return callsPlainly(n, "raise", "fail") }

func isExit(n *node) bool { return n.Is("return", "next", "break", "redo", "retry") || isRaise(n) }

func isGuard(n *node) bool {
	if n.Is("if_modifier", "unless_modifier") {
		return isExit(n.Child("body"))
	}
	return n.Is("if", "unless") && n.Child("alternative") == nil && isExit(codeOf(n.Child("consequence")).First())
}

func (r *reader) jump(n *node) {
	if keyword := n.Children[0]; !n.Is("return") {
		r.Add(r.siteOf(g.Jump, keyword))
	}
	if values := argumentsOf(n).Parts(); len(values) == 1 {
		r.nullable(r.siteOf(g.Returned, values[0]))
		r.predicate(values[0], n.Within("method", "singleton_method", "block", "do_block"))
	} else if len(values) > 1 {
		r.nullable(g.Site{Role: g.Returned, Span: syntax.Between(values[0].Start, values[len(values)-1].End)})
	}
}

func (r *reader) loopCondition(n *node) {
	loop, s := n.Parent, r.siteOf(g.LoopCondition, n)
	switch {
	case loop.Child("body").Is("begin"): // it runs once before its condition is read
		s = g.Site{Role: g.LoopCondition, Span: loop.Span, Spell: map[g.Token]string{g.False: spell[g.Null]}}
	case loop.Is("until", "until_modifier"):
		s.Token, s.Spell = g.Other, map[g.Token]string{g.False: spell[g.True]}
	}
	r.Add(s)
}

func (r *reader) arm(n *node) {
	if n.PreviousPart().Is(n.Kind) || n.NextPart().Is(n.Kind) {
		r.removable(g.Arm, n, g.WithBlanks(r.text, n), "")
	}
}

func (r *reader) otherwise(n *node) {
	code := codeOf(n)
	switch {
	case code == nil:
	case n.Parent.Is("case_match"), n.Parent.Is("case") && !code.Spells("nil"):
		r.removable(g.Arm, n, g.WithBlanks(r.text, n), "")
	case n.Parent.Is("if", "unless", "elsif"):
		if first := codeOf(n.Parent.Child("consequence")); first != nil {
			r.branches(g.Operand{Span: first.Span}, g.Operand{Span: code.Span})
		}
	}
}

func (r *reader) handler(n *node) {
	r.caughtType(n)
	code, last := codeOf(n.Child("body")), !n.NextPart().Is("rescue")
	only := last && !n.PreviousPart().Is("rescue")
	switch {
	case last && code.Spells("raise"): // as good as gone already
	case only && code != nil:
		r.removable(g.Handler, n, code.Span, "raise")
	case !only || elseAfter(n) == nil: // an else needs a rescue
		r.removable(g.Handler, n, g.WithBlanks(r.text, n), "")
	}
}

func (r *reader) trailingHandler(n *node) {
	r.removable(g.Handler, n.Child("handler"), syntax.Between(n.Child("body").End, n.End), "")
}

// outsideStandardError holds the types that `rescue StandardError` would not widen.
var outsideStandardError = []string{
	"StandardError", "ScriptError", "LoadError", "NotImplementedError", "SyntaxError", "NoMemoryError",
	"SecurityError", "SignalException", "Interrupt", "SystemExit", "SystemStackError",
}

func (r *reader) caughtType(clause *node) {
	types := clause.Child("exceptions")
	if types == nil {
		widened := map[g.Token]string{g.AnyThrowable: "rescue " + spell[g.AnyThrowable]}
		r.Add(g.Site{Role: g.CaughtType, Span: clause.Children[0].Span, Token: g.AnyError, Spell: widened, Noise: g.WidestCatch})
		return
	}
	s := g.Site{Role: g.CaughtType, Span: types.Span}
	for _, caught := range types.Parts() {
		if caught.Is("scope_resolution") && caught.Child("scope") == nil {
			caught = caught.Child("name")
		}
		if caught.Spells(spell[g.AnyThrowable]) {
			return
		}
		if caught.Spells(outsideStandardError...) {
			s.Token, s.Noise = g.AnyError, g.WidestCatch
		}
	}
	r.Add(s)
}

func (r *reader) body(n *node) {
	first := codeOf(n).First()
	if !n.Is("body_statement") || first == nil || first.Spells("return") {
		return
	}
	s := g.Site{Role: g.Body, Span: first.FirstToken(heredocOpener).Span, Separator: "; "}
	if first.Spells("return nil") || first.Is("nil") && first.Next() == nil {
		s.Spell = map[g.Token]string{g.Return: "", g.Escape: "return " + spell[g.Something]}
	}
	if before := strings.TrimRight(r.text[:first.Start], " \t"); strings.HasSuffix(before, "\n") {
		s.Separator = textIf(strings.HasSuffix(before, "\r\n"), "\r") + "\n" + r.text[len(before):first.Start]
	}
	r.Add(s)
}
