package rustswitch

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators"
)

// A function is one that lies in no other.
type function struct {
	// Span is that of all of it.
	mutators.Span
	name string
	body *mutators.Node
	// start and end enclose the body, without its braces and its inner attributes.
	start, end int
	bodyStart  int
	// constness is the keyword of a const fn, and empty for any other.
	constness mutators.Span
	// inlining is its attribute that asks for that, or empty.
	inlining mutators.Span
	// canBeCopied is false if it returns impl Trait. Its copies would have to agree on one type, so that one could
	// compile only thanks to another, or fail only because of it.
	canBeCopied bool
	// returns is its return type, and isAsync says that its body may wait.
	returns string
	isAsync bool
	// parameters has the names of those that are no patterns, the last first.
	parameters []string
	// underMacro says that an attribute macro may rewrite the body, and so must see the copies too.
	underMacro bool
	// restored says that it is left as it is in the source.
	restored bool

	entry    model.Probe
	probes   map[site]model.Probe
	switches []*Switch
}

func (f *function) isConst() bool { return f.constness != mutators.Span{} }

// isLarge reports whether a copy for each mutant would make much text.
func (f *function) isLarge() bool { return len(f.switches)*(f.end-f.start) > 16<<10 }

// usesClosures reports whether each copy is a closure. The time and memory that checking borrows takes grow with the
// square of a body's size, and a closure is a body of its own.
func (f *function) usesClosures() bool { return f.isLarge() && !f.isAsync && !f.isConst() }

// takesChoices reports whether it has choices in place of copies, where a mutant allows that.
func (f *function) takesChoices() bool {
	return (f.isLarge() || !f.canBeCopied) && !f.isConst() && !f.underMacro
}

// limitCopies sends the mutants for which there is no room to the plain path.
func (f *function) limitCopies() {
	room := 256 << 10
	if !f.canBeCopied {
		room = 0
	} else if f.usesClosures() {
		room = 4 << 20
	}
	for _, s := range f.switches {
		if s.Number != 0 && !s.isChoice {
			if room -= f.end - f.start; room < 0 {
				s.Number = 0
			}
		}
	}
}

// dropChoices turns its choices at a site into copies, or all of them for the empty site. It reports whether there were any.
func (f *function) dropChoices(at site) (found bool) {
	for _, s := range f.switches {
		if s.isChoice && (s.choice == at || at == site{}) {
			s.isChoice, found = false, true
		}
	}
	f.limitCopies()
	return found
}

// findFunctions returns the functions of a file in their order.
func findFunctions(n *mutators.Node) (all []*function) {
	body := n.Child("body")
	if !n.Is("function_item") || body == nil {
		for _, child := range n.Children {
			all = append(all, findFunctions(child)...)
		}
		return all
	}
	f := &function{Span: n.Span, name: n.Child("name").Text, body: body, bodyStart: body.Start, start: body.Start + len("{"), end: body.End - len("}"), probes: map[site]model.Probe{}}
	for attribute := n.Previous(); attribute.Is("attribute_item"); attribute = attribute.Previous() {
		if asksToInline(attribute.Text) {
			f.inlining = attribute.Span
		}
	}
	for first := body.First(); first.Is("inner_attribute_item"); first = first.NextPart() {
		f.start = first.End
	}
	if keyword := n.ChildOfKind("function_modifiers").ChildOfKind("const"); keyword != nil {
		f.constness = keyword.Span
	}
	returned := n.Child("return_type")
	if f.returns = "()"; returned != nil {
		f.returns = returned.Text
	}
	f.isAsync = n.ChildOfKind("function_modifiers").ChildOfKind("async") != nil
	f.canBeCopied = returned == nil || !returned.Any(func(part *mutators.Node) bool { return part.Is("abstract_type") })
	f.underMacro = isUnderMacro(n)
	for _, parameter := range slices.Backward(n.Child("parameters").Parts()) {
		if name := cmp.Or(parameter.ChildOfKind("self"), parameter.Child("pattern")); name.Is("self", "identifier") {
			f.parameters = append(f.parameters, name.Text)
		}
	}
	return []*function{f}
}

var (
	inlineHint  = regexp.MustCompile(`^#\[(?:inline|inline\(always\)|cfg_attr\((.*),inline(?:\(always\))?,?\))\]$`)
	parentheses = regexp.MustCompile(`\([^()]*\)`)
)

// asksToInline reports whether that is all that an attribute says.
func asksToInline(attribute string) bool {
	match := inlineHint.FindStringSubmatch(strings.Join(strings.Fields(attribute), ""))
	if match == nil {
		return false
	}
	// A comma outside the condition's parentheses starts a further attribute.
	condition := match[1]
	for parentheses.MatchString(condition) {
		condition = parentheses.ReplaceAllString(condition, "")
	}
	return !strings.Contains(condition, ",")
}

var builtInAttribute = regexp.MustCompile(`^#\[\s*(inline|cold|must_use|doc|allow|warn|deny|forbid|expect|cfg|cfg_attr|deprecated|track_caller|` +
	`no_mangle|export_name|unsafe|target_feature|macro_use|automatically_derived|proc_macro\w*|rustfmt|clippy|mutants)\b`)

func isUnderMacro(item *mutators.Node) bool {
	for ; item != nil; item = item.Parent {
		for attribute := item.Previous(); attribute.Is("attribute_item"); attribute = attribute.Previous() {
			if !builtInAttribute.MatchString(attribute.Text) {
				return true
			}
		}
	}
	return false
}

// A site is where a probe or a choice goes: before a statement if it is empty, and otherwise around an expression.
type site = mutators.Span

// probeSite returns the innermost site that runs whenever a mutant does.
func probeSite(text string, n *mutators.Node, m mutators.Mutant) (found site, ok bool) {
	for mutated := (mutators.Span{Start: m.Start, End: m.End}); n != nil && !takesNoProbes(n); {
		inner := childAround(n, mutated)
		switch {
		case inner == nil:
		case n.Is("block") && !isDeclaration(inner):
			if offset, fits := gapBefore(text, inner); fits {
				found, ok = site{Start: offset, End: offset}, true
			}
		case n.Is("match_arm") && inner.Field == "value" && !inner.Is("block"):
			found, ok = inner.Span, true
		}
		n = inner
	}
	return found, ok
}

func childAround(n *mutators.Node, span mutators.Span) *mutators.Node {
	for _, child := range n.Children {
		if child.Named && child.Contains(span) {
			return child
		}
	}
	return nil
}

// takesNoProbes finds code that may run at compile time, and the arguments of macros, which may become text.
func takesNoProbes(n *mutators.Node) bool {
	return n.Is("const_item", "static_item", "const_block", "enum_item", "type_arguments", "macro_call", "macro_items") || n.Field == "length" ||
		n.Is("function_item") && n.ChildOfKind("function_modifiers").ChildOfKind("const") != nil
}

// isDeclaration finds what stands among statements, but has its effect wherever it is used.
func isDeclaration(n *mutators.Node) bool {
	return strings.HasSuffix(n.Kind, "_item") || n.Is("macro_items", "label")
}

// gapBefore returns the end of what comes before a statement. That is mostly on an earlier line, so a probe there moves no column.
func gapBefore(text string, statement *mutators.Node) (offset int, ok bool) {
	for statement.Previous().Is("attribute_item") {
		statement = statement.Previous()
	}
	offset = statement.Previous().End
	// A brace between the two belongs to a cfg_if!, which may leave out the earlier one.
	return offset, !strings.ContainsAny(text[offset:statement.Start], "{}")
}
