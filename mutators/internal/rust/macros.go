package rust

import (
	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// The kinds of node that an opened macro becomes.
const (
	macroCall  = "macro_call"  // has the fields of a call
	macroItems = "macro_items" // has a body of items
)

// formatPosition lists the macros whose arguments are expressions, and which of those is a format string.
var formatPosition = map[string]int{
	"vec": -1, "dbg": -1,
	"format": 0, "format_args": 0, "print": 0, "println": 0, "eprint": 0, "eprintln": 0,
	"panic": 0, "unreachable": 0, "todo": 0, "unimplemented": 0, "anyhow": 0, "bail": 0,
	"write": 1, "writeln": 1, "assert": 1, "debug_assert": 1, "ensure": 1,
	"assert_eq": 2, "assert_ne": 2, "debug_assert_eq": 2, "debug_assert_ne": 2,
}

// A disguise makes tree-sitter read a macro's tokens as code. It moves no byte, as its edits are padded with blanks.
type disguise struct {
	syntax.Span
	kind  string
	edits []g.Edit
	dead  []syntax.Span // the branches that are not built
}

func (d *disguise) write(span syntax.Span, text string) {
	d.edits = append(d.edits, g.Edit{Span: span, Text: text})
}

// macroName returns the name of the macro that n invokes, or "".
func macroName(n *node) string {
	if !n.Is(macroCall, "macro_invocation") {
		return ""
	}
	return lastName(n.Children[0])
}

func (f *file) findDisguises() (all []disguise) {
	own := map[string]bool{}
	f.Root.Walk(func(n *node) {
		if n.Is("macro_definition") && n.Child("name") != nil {
			own[n.Child("name").Text] = true
		}
	})
	var search func(n *node)
	search = func(n *node) {
		if bang := n.Previous(); n.Is("token_tree") && bang.Is("!") && bang.Previous().Is("identifier", "scoped_identifier") {
			d, ok := f.disguiseOf(n)
			if !ok || own[lastName(bang.Previous())] {
				return
			}
			all = append(all, d)
		}
		for _, child := range n.Children {
			if !child.Is("macro_definition", "attribute") {
				search(child)
			}
		}
	}
	search(f.Root)
	return all
}

func (f *file) disguiseOf(tokens *node) (disguise, bool) {
	bang, open, closer := tokens.Previous(), tokens.Children[0], tokens.LastChild()
	name, first := lastName(bang.Previous()), bang.Previous()
	for first.Previous().Is("::") {
		if first = first.Previous(); first.Previous().Is("identifier", "crate") {
			first = first.Previous()
		}
	}
	d := disguise{Span: syntax.Between(first.Start, tokens.End)}
	_, takesExpressions := formatPosition[name]
	switch {
	case takesExpressions && !open.Is("{"):
		d.kind = macroCall
		d.write(bang.Span, "")
		d.write(open.Span, "(")
		d.write(closer.Span, ")")
		for _, token := range tokens.Children {
			if token.Is(";") {
				d.write(token.Span, ",")
			}
		}
	case name == "lazy_static" || name == "thread_local":
		d.kind = macroItems
		d.write(syntax.Between(d.Start, open.Start), "extern")
		d.write(open.Span, "{")
		d.write(closer.Span, "}")
	case name == "cfg_if":
		f.inlineBranches(&d, tokens)
	default:
		return d, false
	}
	return d, true
}

// inlineBranches leaves only the contents of `cfg_if! { if #[cfg(a)] { .. } else { .. } }`.
func (f *file) inlineBranches(d *disguise, tokens *node) {
	done, remains, condition := d.Start, yes, yes
	for _, part := range tokens.Children {
		switch {
		case !part.Is("token_tree"):
		case part.Children[0].Is("["):
			condition = f.evaluateAll(part.First().NextPart())
		default:
			d.write(syntax.Between(done, part.Start+1), "")
			if min(remains, condition) == no {
				d.dead = append(d.dead, part.Span)
			}
			done, remains, condition = part.End-1, min(remains, condition.not()), yes
		}
	}
	d.write(syntax.Between(done, d.End), "")
}

// isFormatWithArguments finds the string of `format!("{}", a)`, which must keep its placeholders.
func isFormatWithArguments(n *node) bool {
	if !n.Parent.Is("arguments") || n.NextPart() == nil {
		return false
	}
	position, known := formatPosition[macroName(n.Parent.Parent)]
	for ; known && position > 0; position-- {
		n = n.PreviousPart()
	}
	return known && position == 0 && n != nil && n.PreviousPart() == nil
}
