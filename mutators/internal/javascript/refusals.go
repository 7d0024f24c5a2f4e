package javascript

import (
	"regexp"

	g "mutbox/mutators/internal/grammar"
)

// refuses reports whether a strict compiler would most likely reject the mutants of a site of n.
func (t *types) refuses(s g.Site, n *node) bool {
	switch s.Role {
	case g.Binary, g.Prefix:
		return t.flipsNarrowing(s, n) || t.leavesUndefined(s, n)
	case g.Condition, g.Branches, g.Guard:
		return t.narrows(n.Child("condition"))
	case g.LoopCondition:
		return t.narrows(n) || (s.Token == g.True || n.Is("empty_statement")) && t.mustReturn(n.Parent)
	case g.String, g.Default:
		return s.Literal != nil && t.isTypeName(n)
	case g.Collection:
		return !t.mayBeEmpty(n)
	case g.Argument:
		return !t.isOptional(n)
	case g.Statement:
		return t.isNeeded(n)
	case g.Arm:
		return t.completesSwitch(n)
	case g.Clause:
		return t.narrows(n) || !t.isPlainChoice(n)
	case g.Await:
		return !n.Parent.Is("expression_statement", "return_statement")
	case g.Spread:
		return n.Parent.Is("jsx_expression") && !isHTML(n.Parent.Parent) || n.Parent.Is("object") && !t.mayBeEmpty(n.Parent) && !followsSpread(n)
	case g.Prop:
		return !isHTML(n.Parent)
	}
	return false
}

// mattersUnchecked reports whether a site that the compiler would refuse has the mutants of real bugs where none runs.
func mattersUnchecked(s g.Site, n *node) bool {
	switch s.Role {
	case g.String, g.Default, g.Collection, g.Argument:
		return false
	case g.Statement:
		return n.Is("throw_statement")
	}
	return true
}

// isPlainChoice reports whether either operand of n can stand for the whole: nothing uses the value, or both have one type.
func (t *types) isPlainChoice(n *node) bool {
	whole := outermostTest(n)
	return whole.Field == "condition" || isNegation(whole) || whole.Parent.Is("expression_statement", "template_substitution") || t.guess(n) != ""
}

// followsSpread finds the `...b` of `{...a, ...b}`, which mostly holds only some of the properties.
func followsSpread(n *node) bool { return n.PreviousPart().Is("spread_element") }

// leavesUndefined finds `a ?? b` and `a || b` that give a default: with `&&` the result may be missing.
func (t *types) leavesUndefined(s g.Site, n *node) bool {
	if s.Token != g.Coalesce && s.Token != g.Or {
		return false
	}
	whole := outermostTest(n)
	if whole.Field == "condition" || isNegation(whole) || whole.Parent.Is("expression_statement", "template_substitution", "jsx_expression") {
		return false
	}
	z := t.expected(n)
	return z.null == "" && t.guess(n.Child("left")) == "" && (s.Token == g.Coalesce || t.guess(n.Child("right")) != "false")
}

// mustReturn reports whether n ends a function that returns a value, so that no code may run on past n.
func (t *types) mustReturn(n *node) bool {
	function := n.Within(functionKinds...)
	for ; function != nil && n != function; n = n.Parent {
		if (n.Parent.Is("statement_block") && n.NextPart() != nil) || (n.Parent.Is("if_statement") && n.Parent.Child("alternative") == nil) {
			return false
		}
	}
	return t.returnsValue[function] || function.Child("return_type").First().Spells("never")
}

// tagLike matches the strings that are likely to be members of a union.
var tagLike = regexp.MustCompile(`^[\w-]{1,40}$`)

// isTypeName reports whether a string is likely to have a literal type, which no other string fits.
func (t *types) isTypeName(n *node) bool {
	if t.literals[contentOf(n)] && t.expected(n).plain != emptyText {
		return true
	}
	if !tagLike.MatchString(contentOf(n)) {
		return false
	}
	for n.Parent.Is("parenthesized_expression") || (n.Parent.Is("ternary_expression") && n.Field != "condition") {
		n = n.Parent
	}
	switch parent := n.Parent; parent.Kind {
	case "subscript_expression":
		return n.Field == "index"
	case "binary_expression":
		other := parent.Child("left")
		if other == n {
			other = parent.Child("right")
		}
		return bindingOf(parent) == equality && t.isUnion(other) || parent.Child("operator").Is("in") && t.narrows(parent)
	case "switch_case":
		return t.isUnion(parent.Parent.Parent.Child("value"))
	case "pair":
		return discriminants[lastName(parent.Child("key"))]
	}
	return false
}

// isUnion reports whether an expression that is compared with a string is likely to have only a few values.
func (t *types) isUnion(n *node) bool {
	n = unwrap(n)
	return n.Child("operator").Is("typeof") ||
		!t.isText(n) && (discriminants[lastName(n)] || t.declarationOf(n).Child("type").First().Is("type_identifier"))
}

// mayBeEmpty reports whether the type of an array or object literal outlasts the loss of its contents.
func (t *types) mayBeEmpty(n *node) bool {
	z := t.expected(n)
	if z.loose || z.plain == n.Text[:1]+n.LastChild().Text {
		return true
	}
	if n.Is("object") {
		return n.Parent.Is("arguments") && takesAnything[lastName(calleeOf(n.Parent.Parent))]
	}
	// These places mostly give the items a type, which a bare [] lacks.
	return n.Parent.Is("pair", "assignment_expression", "jsx_expression") && !holderOf(n).Is("array_pattern") ||
		n.Parent.Is("arguments") && n.Parent.Parent.Is("call_expression") && !calleeOf(n.Parent.Parent).Spells("Promise.all")
}

var takesAnything = g.Set("log", "debug", "info", "warn", "error", "stringify")

// requiredArguments counts the arguments that well-known functions and methods cannot do without.
var requiredArguments = map[string]int{
	"log": 0, "debug": 0, "info": 0, "warn": 0, "error": 0, "Error": 0, "TypeError": 0, "RangeError": 0, "SyntaxError": 0,
	"push": 0, "unshift": 0, "concat": 0, "min": 0, "max": 0, "join": 0, "slice": 0, "sort": 0, "flat": 0,
	"toFixed": 0, "toString": 0, "String": 0, "Number": 0, "Date": 0,
	"splice": 1, "substring": 1, "indexOf": 1, "lastIndexOf": 1, "includes": 1, "startsWith": 1, "endsWith": 1, "split": 1,
	"padStart": 1, "padEnd": 1, "parseInt": 1, "stringify": 1, "setTimeout": 1, "setInterval": 1, "RegExp": 1,
	"addEventListener": 2, "removeEventListener": 2,
}

// isOptional reports whether a call does without an argument. Only the last can go, or the rest would shift.
func (t *types) isOptional(argument *node) bool {
	call := argument.Parent.Parent
	if t.functionOf(call) != nil {
		parameter := t.parameterOf(argument)
		return parameter.Child("pattern").Is("rest_pattern") ||
			argument.NextPart() == nil && (parameter.Is("optional_parameter") || parameter.Child("value") != nil)
	}
	required, known := requiredArguments[lastName(calleeOf(call))]
	return known && argument.NextPart() == nil && g.PositionOf(argument) >= required
}

var assertionName = regexp.MustCompile(`^(assert|invariant)`)

// isNeeded reports whether the compiler counts on a statement: to set a variable, to call super, or to stop.
func (t *types) isNeeded(statement *node) bool {
	guard := statement.Parent
	if guard.Is("statement_block") {
		guard = guard.Parent
	}
	isGuarded := guard.Is("if_statement") && t.narrows(guard.Child("condition"))
	switch effect := unwrap(statement.First()); {
	case statement.Is("throw_statement"):
		return isGuarded || t.mustReturn(statement)
	case effect.Is("assignment_expression"):
		return t.setsFirst(effect) || isGuarded && setsDefault(guard)
	case effect.Is("call_expression"):
		callee := effect.Child("function")
		return callee.Is("super") || assertionName.MatchString(lastName(callee)) && t.isUsedAfter(effect.Child("arguments").First(), statement)
	}
	return false
}

// setsFirst reports whether an assignment is to a variable or field that has no value without it.
func (t *types) setsFirst(assignment *node) bool {
	target := assignment.Child("left")
	declaration := t.declarationOf(target)
	if declaration.Child("value") != nil || declaration.ChildOfKind("?", "!") != nil {
		return false
	}
	if z := t.zeroesOf(declaration.Child("type")); z.loose || z.null == "undefined" {
		return false
	}
	function := assignment.Within(functionKinds...)
	if declaration.Is("public_field_definition") {
		return function.Child("name").Spells("constructor")
	}
	return declaration.Is("variable_declarator") && declaration.Within(functionKinds...) == function
}

var checksExhaustion = regexp.MustCompile(`\bnever\b|Never|nreachable|xhaustive`)

// completesSwitch reports whether a switch has to cover every value, and would not without this arm.
func (t *types) completesSwitch(arm *node) bool {
	fallback := t.defaults[arm.Parent]
	if fallback != nil && fallback != arm {
		return checksExhaustion.MatchString(fallback.Text[:min(len(fallback.Text), maxReference)])
	}
	return t.mustReturn(arm.Parent.Parent)
}
