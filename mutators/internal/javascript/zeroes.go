package javascript

import (
	"cmp"
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// zeroes are the empty values that a type allows. Each is "" if the syntax does not show one.
type zeroes struct {
	plain string // 0, "", false, [] and the like
	null  string // null or undefined
	loose bool   // the type is any, which nothing narrows
}

const emptyText = `""`

var (
	plainZeroes = map[string]string{
		"number": "0", "bigint": "0n", "string": emptyText, "boolean": "false", "object": "{}",
		"Array": "[]", "ReadonlyArray": "[]", "Iterable": "[]", "Partial": "{}",
		"Map": "new Map()", "ReadonlyMap": "new Map()", "Set": "new Set()", "ReadonlySet": "new Set()",
	}
	nonZeroes = map[string]string{"0": "1", "0n": "1n", emptyText: spell[g.Something], "false": "true"}
)

// something spells a value that is neither null nor false.
func (z zeroes) something() string {
	if z.loose {
		return spell[g.Something]
	}
	return nonZeroes[z.plain]
}

func (t *types) zeroesOf(annotation *node) zeroes {
	if annotation == nil {
		return zeroes{}
	}
	return t.zeroes.Get(annotation, t.readType)
}

func (t *types) readType(n *node) (z zeroes) {
	switch n.Kind {
	case "type_annotation", "parenthesized_type", "readonly_type":
		return t.zeroesOf(n.First())
	case "array_type":
		z.plain = "[]"
	case "type_predicate_annotation":
		z.plain = "false"
	case "union_type":
		for _, member := range n.Parts() {
			more := t.zeroesOf(member)
			z.plain, z.null = cmp.Or(z.plain, more.plain), cmp.Or(z.null, more.null)
		}
	case "object_type", "interface_body":
		if n.Parent.ChildOfKind("extends_type_clause") == nil && !slices.ContainsFunc(n.Parts(), isRequired) {
			z.plain = "{}"
		}
	case "generic_type":
		if n.Child("name").Spells("Record") && n.Child("type_arguments").First().Spells("string", "number", "PropertyKey") {
			return zeroes{plain: "{}"}
		}
		return t.zeroesOf(n.Child("name"))
	case "predefined_type", "type_identifier", "literal_type":
		return t.readTypeName(n.Text)
	}
	return z
}

func (t *types) readTypeName(name string) zeroes {
	switch name {
	case "any", "unknown":
		return zeroes{null: "null", loose: true}
	case "null", "undefined":
		return zeroes{null: name}
	case "void":
		return zeroes{null: "undefined"}
	}
	if definition, ok := t.named[name]; ok {
		return t.zeroesOf(definition)
	}
	return zeroes{plain: plainZeroes[name]}
}

func isRequired(member *node) bool {
	return !member.Is("index_signature") && member.ChildOfKind("?") == nil
}

func (t *types) zeroesOfDeclaration(declaration *node) zeroes {
	z := t.zeroesOf(declaration.Child("type"))
	if initial := declaration.Child("value"); initial != nil && declaration.Child("type") == nil {
		z.plain = t.guess(initial)
	}
	if declaration.ChildOfKind("?") != nil {
		z.null = cmp.Or(z.null, "undefined")
	}
	return z
}

var takesPredicate = g.Set("filter", "some", "every", "find", "findIndex", "findLast", "findLastIndex")

// resultOf returns the zero values that a function may return.
func (t *types) resultOf(function *node) zeroes {
	result := function.Child("return_type")
	switch promise := result.First(); {
	case function == nil || function.ChildOfKind("*") != nil:
		return zeroes{}
	case result == nil && function.Parent.Is("arguments"):
		switch name := lastName(calleeOf(function.Parent.Parent)); {
		case takesPredicate[name]:
			return zeroes{plain: "false"}
		case name == "forEach" || name == "setTimeout":
			return zeroes{null: "undefined"}
		}
	case promise.Child("name").Spells("Promise"):
		z := t.zeroesOf(promise.Child("type_arguments").First())
		if zero := cmp.Or(z.plain, z.null); function.ChildOfKind("async") == nil && zero != "" {
			return zeroes{plain: "Promise.resolve(" + zero + ")"}
		}
		return z
	}
	return t.zeroesOf(result)
}

// builtinResults holds the zero of what well-known functions and methods return.
var builtinResults = func() map[string]string {
	results := map[string]string{}
	for zero, names := range map[string]string{
		emptyText: "String toString toFixed toISOString toLowerCase toUpperCase trim trimStart trimEnd padStart padEnd " +
			"join repeat replace replaceAll substring charAt stringify encodeURIComponent decodeURIComponent",
		"0":     "Number parseInt parseFloat indexOf lastIndexOf findIndex charCodeAt getTime now floor ceil round abs min max pow sqrt",
		"false": "Boolean includes startsWith endsWith has test some every",
	} {
		for name := range strings.FieldsSeq(names) {
			results[name] = zero
		}
	}
	return results
}()

// guess returns the zero of the type that an expression has, if its form shows a string, a number or a boolean.
func (t *types) guess(n *node) string {
	if t == nil {
		return guessByForm(t, n)
	}
	return t.guessed.Get(n, func(n *node) string { return cmp.Or(guessByForm(t, n), t.guessByName(n)) })
}

func guessByForm(t *types, n *node) string {
	switch n.Kind {
	case "string", "template_string":
		return emptyText
	case "true", "false":
		return "false"
	case "number":
		if strings.HasSuffix(n.Text, "n") {
			return "0n"
		}
		return "0"
	case "parenthesized_expression", "non_null_expression":
		return t.guess(n.First())
	case "unary_expression":
		return map[string]string{"!": "false", "-": "0", "+": "0", "~": "0"}[n.Child("operator").Kind]
	case "ternary_expression":
		return t.shared(n.Child("consequence"), n.Child("alternative"))
	case "binary_expression":
		return t.guessBinary(n)
	}
	return ""
}

func (t *types) shared(a, b *node) string {
	if zero := t.guess(b); zero != "" && zero == t.guess(a) {
		return zero
	}
	return ""
}

func (t *types) guessBinary(n *node) string {
	left, right := n.Child("left"), n.Child("right")
	switch binding := bindingOf(n); {
	case binding == equality || binding == relation:
		return "false"
	case binding <= conjunction:
		return t.shared(left, right)
	case operatorOf(n) != g.Add:
		return "0"
	}
	second := t.guess(right)
	if second == emptyText {
		return second
	}
	if first := t.guess(left); first == emptyText || first == second {
		return first
	}
	return ""
}

func (t *types) guessByName(n *node) string {
	var z zeroes
	switch {
	case n.Is("call_expression"):
		if function := t.functionOf(n); function != nil {
			z = t.zeroesOf(function.Child("return_type"))
		} else {
			z.plain = builtinResults[lastName(calleeOf(n))]
		}
	case n.Is("member_expression") && n.Child("property").Spells("length", "size"):
		z.plain = "0"
	case n.Is("identifier", "member_expression"):
		z = t.zeroesOfDeclaration(t.declarationOf(n))
	}
	if z.null != "" || nonZeroes[z.plain] == "" {
		return ""
	}
	return z.plain
}

// isText reports whether n is surely a string. In JavaScript, where t is nil, only literals show that.
func (t *types) isText(n *node) bool { return t.guess(n) == emptyText }
