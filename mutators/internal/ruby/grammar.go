// Package ruby is the Grammar of Ruby.
package ruby

import (
	"regexp"
	"strings"
	"unicode/utf8"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
)

// Ruby's bindings, loosest first.
const (
	bare g.Binding = iota // modifiers, `and`, `or`, `not`, assignments, calls without parentheses
	ternary
	interval
	disjunction
	conjunction
	equality
	comparison
	bitOr
	bitAnd
	shift
	sum
	product
	negation
	power
	inversion
)

// Grammar describes Ruby 2.7 and later.
var Grammar = g.Grammar{
	Extensions: []string{".rb"},
	Encoding:   declaredEncoding,
	Read:       read,
	Blocks:     []string{"program", statements, "body_statement", "block_body", "then", "do"},
	Fillers:    []string{"_", ""},
	Comment:    "#",
	Spell:      spell,
	Binding:    bindings,
	Counterparts: g.Pairs(map[string]string{"gsub": "sub", "gsub!": "sub!", "filter": "reject", "none?": "any?"},
		"downcase upcase", "downcase! upcase!", "lstrip rstrip", "lstrip! rstrip!", "index rindex", "ljust rjust",
		"start_with? end_with?", "delete_prefix delete_suffix", "min max", "min_by max_by", "any? all?", "first last",
		"select reject", "select! reject!", "take drop", "take_while drop_while", "floor ceil", "even? odd?", "positive? negative?"),
	Regex: regex.Ruby,

	BracketWords: []string{"do", "end"},
}

var spell = g.Spelling(map[g.Token]string{
	g.Power: "**", g.Complement: "~", g.Plus: "+", g.Continue: "next", g.Return: "return",
	g.Null: "nil", g.Something: `"mutbox"`, g.NoItems: "[]", g.AnyError: "StandardError", g.AnyThrowable: "Exception",
})

// padded is for places where the next character would join a token.
var padded = g.Padded(spell)

var bindings = map[g.Token]g.Binding{
	g.Or: disjunction, g.And: conjunction, g.Equal: equality, g.NotEqual: equality,
	g.Less: comparison, g.LessOrEqual: comparison, g.Greater: comparison, g.GreaterOrEqual: comparison,
	g.BitOr: bitOr, g.BitXor: bitOr, g.BitAnd: bitAnd, g.ShiftLeft: shift, g.ShiftRight: shift,
	g.Add: sum, g.Subtract: sum, g.Multiply: product, g.Divide: product, g.Remainder: product,
	g.Minus: negation, g.Power: power, g.Not: inversion, g.Complement: inversion, g.Plus: inversion,
}

var binaryTokens, prefixTokens, constantTokens = g.BySpelling(spell)

// codingLine is a comment in the first line, or in the second after a shebang.
var codingLine = regexp.MustCompile(`^(?:#!.*\n)?[ \t]*#.*?(?i:coding)[ \t]*[:=][ \t]*([-\w]+)`)

// codecs turn Ruby's names for encodings into IANA's. The first that matches counts.
var codecs = []g.Codec{
	{Names: regexp.MustCompile(`^(utf-8(-.*)?|utf8-mac|cp65001|(us-)?ascii)$`), IANA: ""},
	{Names: regexp.MustCompile(`^iso-?8859-(\d+)$`), IANA: "iso-8859-$1"},
	{Names: regexp.MustCompile(`^cp(125\d|874)$`), IANA: "windows-$1"},
	{Names: regexp.MustCompile(`^(sjis|cp932|windows-31j)$`), IANA: "shift_jis"},
	{Names: regexp.MustCompile(`^(gb2312|cp936)$`), IANA: "gbk"},
	{Names: regexp.MustCompile(`^euc(jp|kr)$`), IANA: "euc-$1"},
}

func declaredEncoding(raw []byte) string {
	match := codingLine.FindSubmatch(raw)
	if match == nil {
		return ""
	}
	name := strings.ToLower(string(match[1]))
	if name == "binary" || name == "ascii-8bit" {
		if utf8.Valid(raw) {
			return ""
		}
		return "iso-8859-1" // it has a character for every byte
	}
	return g.IANAName(name, codecs)
}
