package rust

import (
	"unicode"

	g "mutbox/mutators/internal/grammar"
)

func functionOf(n *node) *node {
	return n.Within("function_item", "closure_expression", "async_block")
}

func (r *reader) learnFlow(n *node) {
	switch n.Kind {
	case "function_item", "closure_expression":
		r.markResults(n.Child("body"), n.Child("return_type"))
	case "return_expression":
		r.markResults(n.First(), functionOf(n).Child("return_type"))
	case "break_expression":
		if !carriesValue(n) {
			r.ending[targetOf(n)] = true
		}
	}
}

// markResults finds the expressions that give n its value.
func (r *reader) markResults(n, returned *node) {
	switch {
	case n == nil || returned == nil || r.unbuilt[n]:
	case n.Is("block"):
		r.markResults(r.tailOf(n), returned)
	case n.Is("unsafe_block", "else_clause"):
		r.markResults(n.First(), returned)
	case n.Is("if_expression"):
		r.markResults(n.Child("consequence"), returned)
		r.markResults(n.Child("alternative"), returned)
	case n.Is("match_expression"):
		for _, arm := range n.Child("body").Parts() {
			r.markResults(arm.Child("value"), returned)
		}
	case !n.Is("loop_expression", "while_expression", "for_expression", "const_block"):
		r.results[n] = returned
	}
}

// lastOf returns the last statement or expression of a block that is built, or nil.
func (r *reader) lastOf(block *node) *node {
	last := lastPart(block)
	for last != nil && (r.unbuilt[last] || isAttribute(last) || last.Is("label", "function_item", "empty_statement")) {
		last = last.PreviousPart()
	}
	return last
}

// tailOf returns the expression that is a block's value, or nil.
func (r *reader) tailOf(block *node) *node {
	switch last := r.lastOf(block); {
	case last == nil || lastChildIs(last, ";"):
		return nil
	case last.Is("expression_statement"):
		return last.First()
	default:
		return last
	}
}

func lastChildIs(n *node, kind string) bool { return len(n.Children) > 0 && n.LastChild().Is(kind) }

var (
	divergingMacros    = g.Set("panic", "unreachable", "todo", "unimplemented", "bail")
	divergingFunctions = g.Set("exit", "abort", "unreachable_unchecked", "resume_unwind", "panic_any", "handle_alloc_error")
)

// diverges reports whether control never comes back from n.
func (r *reader) diverges(n *node) bool {
	switch {
	case n.Is("block"):
		return r.diverges(r.lastOf(n))
	case n.Is("expression_statement", "unsafe_block"):
		return r.diverges(n.First())
	case n.Is("call_expression"):
		name := calledName(n)
		return divergingFunctions[name] && !n.Child("function").Is("field_expression") || r.functions[name].Child("return_type").Is("never_type")
	}
	return n.Is("return_expression", "break_expression", "continue_expression") || divergingMacros[macroName(n)]
}

func carriesValue(jump *node) bool { return jump.LastChild().Named && !jump.LastChild().Is("label") }

// targetOf returns the loop or block that a break or continue leaves, or nil.
func targetOf(jump *node) *node {
	label := jump.First()
	if !label.Is("label") {
		return jump.Within("loop_expression", "while_expression", "for_expression")
	}
	target := jump.Parent
	for target != nil && (!target.Children[0].Is("label") || target.Children[0].Text != label.Text) {
		target = target.Parent
	}
	return target
}

// wildcardOf returns the last arm of a match if that takes anything, or nil.
func (r *reader) wildcardOf(arms *node) *node {
	arm := r.lastOf(arms)
	pattern := arm.Child("pattern")
	if pattern == nil || len(pattern.Children) > 1 || !takesAnything(pattern.Children[0]) {
		return nil
	}
	return arm
}

func takesAnything(pattern *node) bool {
	if pattern.Is("tuple_pattern") {
		return allParts(pattern, takesAnything)
	}
	return pattern.Is("_", "remaining_field_pattern") || pattern.Is("identifier") && !unicode.IsUpper(rune(pattern.Text[0]))
}
