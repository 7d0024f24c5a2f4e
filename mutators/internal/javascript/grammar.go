// Package javascript holds the Grammars of JavaScript and TypeScript.
package javascript

import (
	"regexp"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
)

// JavaScript's bindings, loosest first.
const (
	sequence g.Binding = iota
	assignment
	coalescence
	disjunction
	conjunction
	bitOr
	bitXor
	bitAnd
	equality
	relation
	shift
	sum
	product
	power
	prefixed
	postfixed
)

// JavaScript describes JavaScript, with JSX. A component counts as JavaScript until its scripts say otherwise.
var JavaScript = withComponents(untyped)

var untyped = g.Grammar{
	Extensions:   []string{".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte"},
	Read:         readJavaScript,
	Blocks:       blocks,
	RunsInPlace:  runsInPlace,
	IsWholeBody:  isWholeBody,
	Anatomy:      anatomyOf,
	Setting:      settingOf,
	Fillers:      []string{";", ""},
	Comment:      "//",
	Declaration:  regexp.MustCompile(`^(?:export\s+)?(?:default\s+)?(?:(?:declare|interface|(?:opaque\s+)?type)\s+[\w${*]|import\s+[\w${*"']|export\s*[{*])`),
	Spell:        spell,
	Binding:      bindings,
	Counterparts: g.Pairs(counterparts, "find findLast", "findIndex findLastIndex"),
	Regex:        regex.ECMAScript,
}

// TypeScript describes TypeScript, in which `<T>a` is a cast unless the file is .tsx.
var TypeScript = func() g.Grammar {
	// It lacks the counterparts that only the newest `lib` settings declare.
	plain := untyped
	plain.Extensions, plain.Read, plain.Counterparts = []string{".ts", ".tsx", ".mts", ".cts"}, readTypeScript(typescript), counterparts
	withJSX := plain
	withJSX.Read = readTypeScript(tsx)
	plain.Variants = map[string]*g.Grammar{".tsx": &withJSX}
	return withComponents(plain)
}()

var blocks = []string{"program", "statement_block", "class_body", "switch_body", "switch_case", "switch_default"}

var counterparts = g.Pairs(map[string]string{"trim": "trimStart", "replaceAll": "replace"},
	"toLowerCase toUpperCase", "toLocaleLowerCase toLocaleUpperCase", "trimStart trimEnd", "trimLeft trimRight",
	"padStart padEnd", "startsWith endsWith", "indexOf lastIndexOf", "some every", "min max", "floor ceil",
	"push unshift", "pop shift", "reduce reduceRight")

var spell = g.Spelling(map[g.Token]string{
	g.Power: "**", g.Identical: "===", g.NotIdentical: "!==", g.In: "in", g.Coalesce: "??",
	g.Increment: "++", g.Decrement: "--", g.Complement: "~", g.Plus: "+",
	g.Null: "null", g.Something: `"mutbox"`, g.NoItems: "[]", g.Return: "return",
})

var bindings = map[g.Token]g.Binding{
	g.Coalesce: coalescence, g.Or: disjunction, g.And: conjunction, g.BitOr: bitOr, g.BitXor: bitXor, g.BitAnd: bitAnd,
	g.Equal: equality, g.NotEqual: equality, g.Identical: equality, g.NotIdentical: equality,
	g.Less: relation, g.LessOrEqual: relation, g.Greater: relation, g.GreaterOrEqual: relation, g.In: relation,
	g.ShiftLeft: shift, g.ShiftRight: shift, g.Add: sum, g.Subtract: sum,
	g.Multiply: product, g.Divide: product, g.Remainder: product, g.Power: power,
	g.Not: prefixed, g.Complement: prefixed, g.Plus: prefixed, g.Minus: prefixed,
}

var binaryTokens, prefixTokens, constantTokens = g.BySpelling(spell)

// Some tokens have further spellings, which are read but never written.
func init() {
	binaryTokens[">>>"], binaryTokens["instanceof"] = g.ShiftRight, g.In
	constantTokens["undefined"], constantTokens["void 0"] = g.Null, g.Null
}
