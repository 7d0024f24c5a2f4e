// Package golang is the Grammar of Go. It reads with go/parser, which knows all of the language
// and ties each name to its declaration; most mutants that would not compile are told by those ties.
package golang

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
)

// Grammar describes Go.
var Grammar = g.Grammar{
	Extensions:   []string{".go"},
	Read:         read,
	Blocks:       []string{statements},
	Fillers:      []string{""},
	Comment:      "//",
	Declaration:  regexp.MustCompile(`^(?:type|import)\b`),
	Spell:        spell,
	Binding:      bindings(),
	Counterparts: opposites,
	Regex:        regex.RE2,
}

// spell lacks Null, since each site spells the zero value of its own type.
var spell = g.Spelling(map[g.Token]string{g.Complement: "^", g.Plus: "+", g.Increment: "++", g.Decrement: "--", g.Return: "return"})

var binaryTokens, prefixTokens, constantTokens = g.BySpelling(spell)

// compoundToken returns the operator within an assignment such as `+=`, or Other.
func compoundToken(n *ast.AssignStmt) g.Token {
	return binaryTokens[strings.TrimSuffix(n.Tok.String(), "=")]
}

func bindings() map[g.Token]g.Binding {
	binding := map[g.Token]g.Binding{}
	for operator := token.ADD; operator <= token.GEQ; operator++ {
		if meaning, ok := binaryTokens[operator.String()]; ok {
			binding[meaning] = g.Binding(operator.Precedence())
		}
	}
	for _, meaning := range prefixTokens {
		binding[meaning] = token.UnaryPrec
	}
	return binding
}

// anyValue stands in the place of a package before the name of a method.
const anyValue = "_"

// opposites maps "strings.Index" to "LastIndex". The two of a pair have one signature.
var opposites = counterparts()

func counterparts() map[string]string {
	const text = "ToLower/ToUpper TrimLeft/TrimRight TrimLeftFunc/TrimRightFunc TrimPrefix/TrimSuffix HasPrefix/HasSuffix " +
		"CutPrefix/CutSuffix Index/LastIndex IndexAny/LastIndexAny IndexByte/LastIndexByte IndexFunc/LastIndexFunc"
	table := map[string]string{}
	for owner, pairs := range map[string]string{
		"strings": text, "bytes": text, "unicode": "ToLower/ToUpper IsLower/IsUpper", "math": "Min/Max Floor/Ceil",
		"slices": "Min/Max MinFunc/MaxFunc", builtin: "min/max", anyValue: "Before/After",
	} {
		for pair := range strings.FieldsSeq(pairs) {
			a, b, _ := strings.Cut(pair, "/")
			table[owner+"."+a], table[owner+"."+b] = b, a
		}
	}
	return table
}

func set(words string) map[string]bool { return g.Set(strings.Fields(words)...) }
