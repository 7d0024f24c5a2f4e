package javascript

import (
	"regexp"
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// These return the kind of value that they take, so the code still runs without them.
var (
	droppedMethods = g.Set(strings.Fields(`filter sort toSorted reverse toReversed trim trimStart trimEnd toLowerCase toUpperCase
		toLocaleLowerCase toLocaleUpperCase replace replaceAll padStart padEnd normalize clone catch finally where orderBy limit`)...)
	unwrappedFunctions = g.Set(strings.Fields(`structuredClone cloneDeep _.cloneDeep encodeURIComponent decodeURIComponent encodeURI escapeHtml
		escapeRegExp Math.abs Math.floor Math.ceil Math.round Math.trunc path.normalize path.basename`)...)
)

// wrapper finds the calls that can be left out of an expression. statement_removal has those that are a statement.
func (r *reader) wrapper(call *node) {
	function, arguments := call.Child("function"), call.Child("arguments")
	receiver, name, first := function.Child("object"), lastName(function), arguments.First()
	isStatement := call.Outermost("await_expression").Parent.Is("expression_statement")
	switch {
	case !arguments.Is("arguments"), isStatement && name != "catch" && name != "finally":
	case len(function.Text) <= maxReference && unwrappedFunctions[function.Text]:
		r.unwrapTo(call, first)
	case function.Spells("Math.min", "Math.max") && len(arguments.Parts()) == 2:
		r.unwrapTo(call, first)
		r.unwrapTo(call, first.NextPart())
	case !function.Is("member_expression") || r.isNamespace(receiver):
	case name == "filter" && r.types != nil && (first.Spells("Boolean") || first.Child("return_type") != nil): // it narrows the items' type
		r.Add(g.Site{Role: g.Wrapper, Span: receiver.Next().Span, IllTyped: true, Removal: g.Without(r.text, g.Link(r.text, receiver.Span, receiver.Next().Span, call.End))})
	case droppedMethods[name], name == "slice" && (first == nil || first.Spells("0") && first.NextPart() == nil):
		r.DropLink(r.text, receiver, receiver.Next(), call)
	}
}

var namespaceName = regexp.MustCompile(`^([_$R]|[A-Z][a-z]\w*|path|router|history|location)$`)

// isNamespace finds what only holds functions, as in `_.filter(a)`.
func (r *reader) isNamespace(n *node) bool {
	return n.Is("this", "super") || n.Is("identifier") && (namespaceName.MatchString(n.Text) || r.modules[n.Text] != "" && n.Text != strings.ToUpper(n.Text))
}

func (r *reader) unwrapTo(call, kept *node) {
	if kept != nil && !kept.Is("number", "string", "spread_element") {
		r.Removable(g.Wrapper, call, call.Span, g.Fit(kept.Text, bindingOf(kept), slotOf(call)))
	}
}

// clauses keeps the guard of `a && a instanceof T`, which adds nothing.
func (r *reader) clauses(n *node) {
	left, right := n.Child("left"), n.Child("right")
	var tested *node
	if right.Child("operator").Is("instanceof") {
		tested = right.Child("left")
	} else if right.Child("function").Spells("Array.isArray") {
		tested = right.Child("arguments").First()
	}
	if operatorOf(n) != g.And || !tested.Spells(left.Text) {
		r.DropLeft(n, right.Text)
	}
	r.DropRight(r.text, n)
}

var (
	askingName  = regexp.MustCompile(`^[_#]*(is|has|can|should|was)[A-Z_]`)
	truthMakers = g.Set("Boolean", "includes", "startsWith", "endsWith", "has", "test", "some", "every")
)

// isPredicate reports whether n, which a function returns, is a truth value.
func (r *reader) isPredicate(n *node) bool {
	function := n.Within(functionKinds...)
	switch {
	case function == nil || siteOf(g.Predicate, n).Token != g.Other:
		return false
	case function.Parent.Is("arguments") && takesPredicate[lastName(calleeOf(function.Parent.Parent))]:
		return true
	case function.Child("return_type") != nil:
		return r.types != nil && r.types.resultOf(function).plain == "false"
	}
	return r.isTruth(n) || askingName.MatchString(lastName(function.Child("name"))+lastName(holderOf(function)))
}

func (r *reader) isTruth(n *node) bool {
	switch n = unwrap(n); {
	case isLogical(n):
		return r.isTruth(n.Child("right"))
	case n.Is("call_expression") && (truthMakers[lastName(calleeOf(n))] || askingName.MatchString(lastName(calleeOf(n)))):
		return true
	}
	return r.types.guess(n) == "false"
}

// await leaves alone `return await a` outside a try, which the caller cannot tell from `return a`.
func (r *reader) await(n *node) {
	isResult := n.Parent.Is("return_statement", "arrow_function")
	if !isResult || n.Within(append([]string{"try_statement"}, functionKinds...)...).Is("try_statement") {
		r.Removable(g.Await, n, n.Span, n.First().Text)
	}
}

// spread also turns the copy `[...a]` into `a`, where the result is kept or changed.
func (r *reader) spread(n *node) {
	switch whole := n.Parent; {
	case whole.Is("jsx_expression") && whole.Parent.Is("jsx_opening_element", "jsx_self_closing_element"):
		r.Removable(g.Spread, n, r.withSpace(whole), "")
	case !whole.Is("array", "object"):
	case n.PreviousPart() != nil || n.NextPart() != nil:
		r.Removable(g.Spread, n, g.WithComma(r.text, n), "")
	case n.First().Is("identifier", "member_expression") && (whole.Field == "value" || whole.Field == "right" || whole.Parent.Is("return_statement") ||
		whole.Parent.Child("property").Spells("sort", "reverse")):
		r.Removable(g.Spread, n, whole.Span, n.First().Text)
	}
}

var (
	// lookProp matches the props that change only how an element looks, or that serve tools.
	lookProp = regexp.MustCompile(`^(key|class|className|style|sx|css|data-.*|testID|width|height|size|color|fill|stroke.*)$`)
	// actingProps change what an element does even if their value is a plain string.
	actingProps = []string{"type", "href", "to", "name", "role", "htmlFor", "method", "action", "target", "rel"}
)

func (r *reader) prop(n *node) {
	name := n.First()
	if !lookProp.MatchString(name.Text) && !n.LastChild().First().Is("number") && (!n.LastChild().Is("string") || slices.Contains(actingProps, name.Text)) {
		r.Removable(g.Prop, n, r.withSpace(n), "")
	}
}

// isHTML reports whether an element is one of the browser's, all of whose props are optional.
func isHTML(element *node) bool {
	name := element.Child("name")
	return name.Is("identifier") && name.Text[0] >= 'a'
}

// withSpace returns a prop with the blanks after it, or else with those before it.
func (r *reader) withSpace(prop *node) syntax.Span {
	if prop.NextPart() != nil {
		return g.WithBlanks(r.text, prop)
	}
	return syntax.Between(len(strings.TrimRight(r.text[:prop.Start], " ")), prop.End)
}
