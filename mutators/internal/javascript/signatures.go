package javascript

import (
	"cmp"

	g "mutbox/mutators/internal/grammar"
)

// libraryMethods has the well-known functions and methods whose arguments are not like those of any other.
var libraryMethods = g.Signatures(map[string]string{
	"log debug info warn error push unshift concat min max assign": "*", "call apply bind": "this= *", "splice": "start *",
	"map flatMap filter forEach find findIndex findLast some every then catch finally keys values entries parse isArray all race " +
		"test exec match has get add floor ceil round abs String Number Boolean encodeURIComponent fetch": "first second=",
	"replace replaceAll set on addListener defineProperty": "first second third=", "addEventListener removeEventListener": "type listener capture=false",
	"reduce": "callback initial=", "includes indexOf startsWith": "item from=0", "parseInt": "text radix=10", "join": `separator=","`,
	"slice substring": "start=0 end=", "flat": "depth=1", "toFixed": "digits=0", "toString": `encoding="utf-8"`, "from": `source encoding="utf-8"`,
})

// learnFunctions notes the file's functions, and the names that it tests for a missing value.
func (r *reader) learnFunctions(n *node) {
	switch {
	case n.Is(functionKinds...):
		name := lastName(cmp.Or(n.Child("name"), holderOf(n)))
		if class := n.Parent.Parent; name == "constructor" {
			name = lastName(class.Child("name"))
		}
		if _, seen := r.functions[name]; seen || name == "" {
			n = nil
		}
		r.functions[name] = n
	case n.Is("identifier") && isTested(n):
		r.doubted[n.Text] = true
	}
}

func isTested(n *node) bool {
	parent := n.Parent
	return n.Outermost("parenthesized_expression").Field == "condition" || n.Next().Spells("?.") || isNegation(parent) ||
		parent.Is("unary_expression") && parent.Child("operator").Is("typeof") || isLogical(parent) && n.Field == "left" ||
		parent.Is("binary_expression") && parent.Child("right").Spells("undefined", "null", "void 0")
}

// readSignature takes a parameter without a default to be optional if its name is tested, as in `options || {}`.
func (r *reader) readSignature(function *node) *g.Signature {
	s := &g.Signature{}
	parameters := function.Child("parameters").Parts()
	if only := function.Child("parameter"); only != nil {
		parameters = []*node{only}
	}
	for _, p := range parameters {
		name, value := cmp.Or(p.Child("pattern"), p.Child("left"), p), cmp.Or(p.Child("value"), p.Child("right"))
		switch {
		case name.Is("rest_pattern"):
			s.Variadic = true
		case value != nil:
			s.Add(g.Parameter{Default: value.Text, Optional: true}, true)
		default:
			s.Add(g.Parameter{Optional: p.Is("optional_parameter") || r.doubted[name.Text]}, true)
		}
	}
	s.Variadic = s.Variadic || len(parameters) == 0 // it reads `arguments`
	return s
}

// noiseOfDropping judges the removal of an argument. A missing one is no error in itself, so the last one of an unknown
// function may go. Without any other, the rest would move up.
func (r *reader) noiseOfDropping(n *node) g.Noise {
	callee := calleeOf(n.Parent.Parent)
	name, isLast := lastName(callee), n.NextPart() == nil
	signature := libraryMethods[name]
	if own := r.functions[name]; own != nil && (callee.Is("identifier") || callee.Child("object").Is("this")) {
		signature = r.signatures.Get(own, r.readSignature)
	}
	if n.Is("spread_element") || signature == nil && isLast {
		return 0
	}
	noise := signature.Dropping(g.PositionOf(n), isLast, n.Text)
	if r.types != nil {
		return noise & g.SpelledDefault // the types have shown that it is optional
	}
	return noise
}
