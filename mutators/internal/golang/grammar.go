// Package golang is the Grammar of Go. It reads with go/parser, which knows all of the language
// and ties each name to its declaration; most mutants that would not compile are told by those ties.
package golang

import (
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
	Spell:        spellings(),
	Binding:      bindings(),
	Counterparts: opposites,
	Regex:        regex.RE2,
}

var (
	binaryTokens = map[token.Token]g.Token{
		token.ADD: g.Add, token.SUB: g.Subtract, token.MUL: g.Multiply, token.QUO: g.Divide, token.REM: g.Remainder,
		token.AND: g.BitAnd, token.OR: g.BitOr, token.XOR: g.BitXor, token.SHL: g.ShiftLeft, token.SHR: g.ShiftRight,
		token.LSS: g.Less, token.LEQ: g.LessOrEqual, token.GTR: g.Greater, token.GEQ: g.GreaterOrEqual,
		token.EQL: g.Equal, token.NEQ: g.NotEqual, token.LAND: g.And, token.LOR: g.Or,
	}
	prefixTokens   = map[token.Token]g.Token{token.NOT: g.Not, token.XOR: g.Complement, token.ADD: g.Plus, token.SUB: g.Minus}
	compoundTokens = map[token.Token]g.Token{
		token.ADD_ASSIGN: g.Add, token.SUB_ASSIGN: g.Subtract, token.MUL_ASSIGN: g.Multiply, token.QUO_ASSIGN: g.Divide,
		token.REM_ASSIGN: g.Remainder, token.AND_ASSIGN: g.BitAnd, token.OR_ASSIGN: g.BitOr, token.XOR_ASSIGN: g.BitXor,
		token.SHL_ASSIGN: g.ShiftLeft, token.SHR_ASSIGN: g.ShiftRight, token.AND_NOT_ASSIGN: g.Other,
	}
	statementTokens = map[token.Token]g.Token{
		token.INC: g.Increment, token.DEC: g.Decrement, token.BREAK: g.Break, token.CONTINUE: g.Continue,
		token.ASSIGN: g.Assign, token.RETURN: g.Return,
	}
)

// spellings lacks Null, since each site spells the zero value of its own type.
func spellings() map[g.Token]string {
	spell := map[g.Token]string{g.True: "true", g.False: "false"}
	for _, tokens := range []map[token.Token]g.Token{binaryTokens, prefixTokens, statementTokens} {
		for written, meaning := range tokens {
			spell[meaning] = written.String()
		}
	}
	return spell
}

func bindings() map[g.Token]g.Binding {
	binding := map[g.Token]g.Binding{}
	for written, meaning := range binaryTokens {
		binding[meaning] = g.Binding(written.Precedence())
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
