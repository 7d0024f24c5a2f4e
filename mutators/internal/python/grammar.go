// Package python is the Grammar of Python.
package python

import (
	"regexp"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
)

// Python's bindings, loosest first.
const (
	bare g.Binding = iota // a walrus, a yield, a tuple without parentheses
	ternary
	disjunction
	conjunction
	inversion
	comparison
	bitOr
	bitXor
	bitAnd
	shift
	sum
	product
	sign
	power
	awaited
)

// Grammar describes Python 3.
var Grammar = g.Grammar{
	Extensions:  []string{".py"},
	Encoding:    declaredEncoding,
	Read:        read,
	Blocks:      []string{"module", "block"},
	Fillers:     []string{"_"},
	Comment:     "#",
	Declaration: regexp.MustCompile(`^(?:(?:lazy\s+)?(?:import|from)\s|type\s+\w+\s*[=\[])`),
	Spell:       spell,
	Binding:     bindings,
	Instead:     map[g.Token]g.Token{g.Remainder: g.Divide},
	Counterparts: g.Pairs(map[string]string{
		"rindex": "index", "deepcopy": "copy", bareDeepcopy: `__import__("copy").copy`,
	}, "lower upper", "islower isupper", "lstrip rstrip", "find rfind", "ljust rjust", "split rsplit",
		"partition rpartition", "startswith endswith", "removeprefix removesuffix", "min max", "any all"),
	Regex:   dialect,
	Anatomy: anatomyOf,
	Setting: settingOf,
}

var dialect = regex.Dialect{EndOfText: "Zz", OpenMinimum: true}

var spell = g.Spelling(map[g.Token]string{
	g.FloorDivide: "//", g.Power: "**", g.Identical: "is", g.NotIdentical: "is not", g.In: "in", g.NotIn: "not in",
	g.And: "and", g.Or: "or", g.Not: "not", g.Complement: "~", g.Plus: "+", g.Return: "return",
	g.True: "True", g.False: "False", g.Null: "None", g.Something: `"mutbox"`, g.NoItems: "[]",
	g.AnyError: "Exception", g.AnyThrowable: "BaseException",
})

var bindings = map[g.Token]g.Binding{
	g.Or: disjunction, g.And: conjunction, g.Not: inversion,
	g.BitOr: bitOr, g.BitXor: bitXor, g.BitAnd: bitAnd, g.ShiftLeft: shift, g.ShiftRight: shift,
	g.Add: sum, g.Subtract: sum, g.Multiply: product, g.Divide: product, g.FloorDivide: product, g.Remainder: product,
	g.Plus: sign, g.Minus: sign, g.Complement: sign, g.Power: power,
}

var binaryTokens, prefixTokens, constantTokens = g.BySpelling(spell)

// codingLine is the rule of PEP 263: a comment in the first line, or in the second if the first holds no code.
var codingLine = regexp.MustCompile(`^(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)`)

// codecs turn Python's names for encodings into IANA's. The first that matches counts.
var codecs = []g.Codec{
	{Names: regexp.MustCompile(`^(utf-?8(-.*)?|u8|utf)$`), IANA: ""},
	{Names: regexp.MustCompile(`^(?:iso-)?latin-?(\d+)(-.*)?$`), IANA: "latin$1"},
	{Names: regexp.MustCompile(`^iso-?8859-?(\d+)(-.*)?$`), IANA: "iso-8859-$1"},
	{Names: regexp.MustCompile(`^(?:cp|windows)-?(125\d|874)$`), IANA: "windows-$1"},
	{Names: regexp.MustCompile(`^(shift-?jis|s-?jis|cp932)$`), IANA: "shift_jis"},
	{Names: regexp.MustCompile(`^(gb2312|cp936)$`), IANA: "gbk"},
	{Names: regexp.MustCompile(`^euc-?(jp|kr)$`), IANA: "euc-$1"},
	{Names: regexp.MustCompile(`^cp949$`), IANA: "euc-kr"},
	{Names: regexp.MustCompile(`^cp950$`), IANA: "big5"},
	{Names: regexp.MustCompile(`^mac-?roman$`), IANA: "macintosh"},
	{Names: regexp.MustCompile(`^ascii$`), IANA: "us-ascii"},
}

func declaredEncoding(raw []byte) string {
	match := codingLine.FindSubmatch(raw)
	if match == nil {
		return ""
	}
	name := strings.ReplaceAll(strings.ToLower(string(match[1])), "_", "-")
	return g.IANAName(name, codecs)
}
