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

// JavaScript describes JavaScript, with JSX.
var JavaScript = g.Grammar{
	Extensions:   []string{".js", ".jsx", ".mjs", ".cjs"},
	Read:         readJavaScript,
	Blocks:       blocks,
	RunsInPlace:  runsInPlace,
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
	plain := JavaScript
	plain.Extensions, plain.Read, plain.Counterparts = []string{".ts", ".tsx", ".mts", ".cts"}, readTypeScript(typescript), counterparts
	withJSX := plain
	withJSX.Read = readTypeScript(tsx)
	plain.Variants = map[string]*g.Grammar{".tsx": &withJSX}
	return plain
}()

var blocks = []string{"program", "statement_block", "class_body", "switch_body", "switch_case", "switch_default"}

var counterparts = g.Pairs(map[string]string{"trim": "trimStart", "replaceAll": "replace"},
	"toLowerCase toUpperCase", "toLocaleLowerCase toLocaleUpperCase", "trimStart trimEnd", "trimLeft trimRight",
	"padStart padEnd", "startsWith endsWith", "indexOf lastIndexOf", "some every", "min max", "floor ceil",
	"push unshift", "pop shift", "reduce reduceRight")

var spell = map[g.Token]string{
	g.Add: "+", g.Subtract: "-", g.Multiply: "*", g.Divide: "/", g.Remainder: "%", g.Power: "**",
	g.BitAnd: "&", g.BitOr: "|", g.BitXor: "^", g.ShiftLeft: "<<", g.ShiftRight: ">>",
	g.Less: "<", g.LessOrEqual: "<=", g.Greater: ">", g.GreaterOrEqual: ">=",
	g.Equal: "==", g.NotEqual: "!=", g.Identical: "===", g.NotIdentical: "!==", g.In: "in",
	g.And: "&&", g.Or: "||", g.Coalesce: "??", g.Increment: "++", g.Decrement: "--",
	g.Not: "!", g.Complement: "~", g.Plus: "+", g.Minus: "-", g.Assign: "=",
	g.True: "true", g.False: "false", g.Null: "null", g.Something: `"mutbox"`, g.NoItems: "[]",
	g.Break: "break", g.Continue: "continue", g.Return: "return",
}

var bindings = map[g.Token]g.Binding{
	g.Coalesce: coalescence, g.Or: disjunction, g.And: conjunction, g.BitOr: bitOr, g.BitXor: bitXor, g.BitAnd: bitAnd,
	g.Equal: equality, g.NotEqual: equality, g.Identical: equality, g.NotIdentical: equality,
	g.Less: relation, g.LessOrEqual: relation, g.Greater: relation, g.GreaterOrEqual: relation, g.In: relation,
	g.ShiftLeft: shift, g.ShiftRight: shift, g.Add: sum, g.Subtract: sum,
	g.Multiply: product, g.Divide: product, g.Remainder: product, g.Power: power,
	g.Not: prefixed, g.Complement: prefixed, g.Plus: prefixed, g.Minus: prefixed,
}

var (
	prefixTokens   = g.BySpelling(spell, nil, g.Not, g.Complement, g.Plus, g.Minus, g.Increment, g.Decrement)
	constantTokens = g.BySpelling(spell, map[string]g.Token{"undefined": g.Null, "void 0": g.Null},
		g.True, g.False, g.Null, g.NoItems, g.Break, g.Continue)
	binaryTokens = g.BySpelling(spell, map[string]g.Token{">>>": g.ShiftRight, "instanceof": g.In},
		g.Add, g.Subtract, g.Multiply, g.Divide, g.Remainder, g.Power, g.BitAnd, g.BitOr, g.BitXor, g.ShiftLeft, g.ShiftRight,
		g.Less, g.LessOrEqual, g.Greater, g.GreaterOrEqual, g.Equal, g.NotEqual, g.Identical, g.NotIdentical, g.In,
		g.And, g.Or, g.Coalesce)
)
