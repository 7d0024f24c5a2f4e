package python

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

func (r *reader) statement(n *node) {
	if n.Kind != "expression_statement" || unwrap(n.First()).Is("call", "await", "assignment", "augmented_assignment") {
		r.Removable(g.Statement, n, n.Span, "pass")
	} else if n.First().Is("yield") && n.First().First() != nil {
		r.Removable(g.Effect, n, n.Span, "pass")
	}
}

// assigned leaves out `a, b = None`, which can only fail.
func (r *reader) assigned(n *node) {
	if !n.Is("assignment") && !n.Parent.Child("left").Is("pattern_list", "tuple_pattern", "list_pattern") {
		r.Add(siteOf(g.Assigned, n))
	}
}

// loopItems leaves out `async for`, for which no literal will do.
func (r *reader) loopItems(n *node) {
	if !n.Parent.Children[0].Is("async") {
		r.Add(siteOf(g.LoopItems, n))
	}
}

// indentOf returns the blanks before n, and whether it starts its line.
func (r *reader) indentOf(n *node) (string, bool) {
	before := strings.TrimRight(r.text[:n.Start], " \t\f")
	if strings.HasSuffix(before, "\n") && !strings.HasSuffix(strings.TrimRight(before, "\r\n"), `\`) {
		return r.text[len(before):n.Start], true
	}
	return "", false
}

func codeOf(block *node) syntax.Span { return syntax.Between(block.First().Start, block.End) }

func (r *reader) arm(n *node) {
	if n.PreviousPart() != nil || n.NextPart() != nil {
		r.Removable(g.Arm, n, g.WithBlanks(r.text, n), "")
	}
}

func (r *reader) decorator(n *node) {
	if name := r.typingName(n.First()); name == "" || name == "runtime_checkable" {
		r.Removable(g.Decorator, n, g.WithBlanks(r.text, n), "")
	}
}

func (r *reader) handler(n *node) {
	body := n.LastChild()
	last := !n.Next().Is("except_clause")
	switch {
	case last && codeOf(body).In(r.text) == "raise": // as good as gone already
	case last && !n.Previous().Is("except_clause"): // a try needs one
		r.Removable(g.Handler, n, codeOf(body), "raise")
	default:
		r.Removable(g.Handler, n, g.WithBlanks(r.text, n), "")
	}
}

// outsideException holds the types that `except Exception` would not widen.
var outsideException = g.Set("Exception", "KeyboardInterrupt", "SystemExit", "GeneratorExit", "CancelledError")

func (r *reader) caughtType(n *node) {
	if n.Is("as_pattern") {
		n = n.First()
	}
	types := []*node{unwrap(n)}
	if types[0].Is("tuple") {
		types = types[0].Parts()
	}
	s := g.Site{Role: g.CaughtType, Span: n.Span}
	for _, caught := range types {
		if lastName(caught) == spell[g.AnyThrowable] {
			return
		}
		if outsideException[lastName(caught)] {
			s.Token, s.Noise = g.AnyError, g.WidestCatch
		}
	}
	r.Add(s)
}

func (r *reader) consequence(block *node) {
	next := block.NextPart()
	if block.Parent.Is("elif_clause") {
		next = block.Parent.NextPart()
	}
	first := block.First()
	if next == nil && block.Parent.Is("if_statement") && first.Is("return_statement", "raise_statement") {
		r.Removable(g.Guard, block.Parent, block.Parent.Span, "pass")
	}
	if !next.Is("else_clause") {
		return
	}
	other := next.Child("body")
	indent, ownLine := r.indentOf(first)
	otherIndent, otherOwnLine := r.indentOf(other.First())
	if indent == otherIndent && ownLine == otherOwnLine && !declaresNames(block) && !declaresNames(other) {
		r.Branches(g.Operand{Span: codeOf(block)}, g.Operand{Span: codeOf(other)})
	}
}

// declaresNames finds `global` and `nonlocal`, which must not move below a use of their name.
func declaresNames(block *node) bool {
	return (strings.Contains(block.Text, "global") || strings.Contains(block.Text, "nonlocal")) &&
		block.Any(func(n *node) bool { return n.Is("global_statement", "nonlocal_statement") })
}

func (r *reader) body(block *node) {
	first := firstCode(block)
	if first == nil || first.Spells("return") || (first.Spells("pass", "...") && first.NextPart() == nil) {
		return
	}
	s := g.Site{Role: g.Body, Span: first.FirstToken("string").Span, Separator: "; "}
	if first.Spells("return None") {
		// An async generator may return no value, and may have its yield further down.
		if first.NextPart() != nil {
			return
		}
		s.Spell = map[g.Token]string{g.Return: "", g.Escape: "return " + spell[g.Something]}
	}
	if indent, ownLine := r.indentOf(first); ownLine {
		s.Separator = "\n" + indent
		if strings.HasSuffix(r.text[:first.Start], "\r"+s.Separator) {
			s.Separator = "\r" + s.Separator
		}
	}
	r.Add(s)
}

// firstCode returns the first statement after any docstring, or nil.
func firstCode(block *node) *node {
	first := block.First()
	if isDocstring(first) {
		return first.NextPart()
	}
	return first
}

func isDocstring(n *node) bool {
	return n.Is("expression_statement") && len(n.Children) == 1 && unwrap(n.First()).Is("string", "concatenated_string")
}
