package javascript

import (
	"regexp"

	g "mutbox/mutators/internal/grammar"
)

var asksForSystem = regexp.MustCompile(`^(process\.platform|os\.platform\(\)|Deno\.build\.os)`)

// findNoise notes the regions of noise that n makes.
func (r *reader) findNoise(n *node) {
	switch n.Kind {
	case "if_statement", "ternary_expression":
		r.platform.Choose(&r.Collector, n.Child("condition"), n.Child("consequence"), n.Child("alternative"))
	case "switch_case":
		// An arm that another falls into runs after all.
		if before := n.PreviousPart(); before == nil || exits(before) {
			r.Noisy(n.Span, r.platform.Case(unwrap(n.Parent.Parent.Child("value")).Text, n.Child("value").Text))
		}
	case "variable_declarator":
		if value := n.Child("value"); value != nil {
			r.noiseOfVariable(n.Parent, n.Child("name"), value)
		}
	case "throw_statement":
		if isText(n.First()) {
			r.Noisy(n.First().Span, g.Wording)
		}
		if function := n.Parent.Parent; function.Is(functionKinds...) && n.PreviousPart() == nil && g.Unimplemented.MatchString(n.Text) {
			r.Noisy(function.Span, g.Stub)
		}
	case "arguments":
		r.noiseOfArguments(n)
	}
}

func (r *reader) noiseOfVariable(statement, name, value *node) {
	if statement.Outermost("export_statement").Parent.Is("program") {
		r.Noisy(value.Span, r.platform.Learn(name.Text, value.Text))
	}
	// `const message = "..."`, for the error or the warning in the next statement.
	if call := statement.NextPart().First(); call.Child("arguments").First().Spells(name.Text) && isText(value) && takesMessage(call) {
		r.Noisy(value.Span, g.Wording)
	}
}

func (r *reader) noiseOfArguments(list *node) {
	call := list.Parent
	hasMessage, isAssertion := takesMessage(call), assertionName.MatchString(lastName(calleeOf(call)))
	for i, n := range list.Parts() {
		switch {
		case n.Is("string") && g.IsUTF8(n.Text) && r.noiseOfDropping(n) == g.SpelledDefault:
			r.Noisy(n.Span, g.SpelledDefault)
		case (hasMessage || isAssertion && i > 0 && n.NextPart() == nil) && isText(n) && g.IsWording(n):
			r.Noisy(n.Span, g.Wording)
		}
	}
}

var warners = g.Set("warn", "warning", "emitWarning", "deprecate")

// takesMessage finds the calls that make an error or give a warning.
func takesMessage(call *node) bool {
	callee := calleeOf(call)
	name := lastName(callee)
	if class := call.Within(classKinds...).Child("name"); callee.Is("super") && class != nil {
		name = class.Text
	}
	return call.Parent.Is("throw_statement") || g.ErrorName.MatchString(name) || warners[name] || callee.Spells("console.error")
}

// isText reports whether n is a string that a literal shapes.
func isText(n *node) bool {
	if n = unwrap(n); operatorOf(n) == g.Add {
		return isText(n.Child("right")) || isText(n.Child("left"))
	}
	return n.Is("string", "template_string")
}
