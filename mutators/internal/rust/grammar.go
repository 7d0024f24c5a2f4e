// Package rust is the Grammar of Rust.
package rust

import (
	"regexp"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
)

// Rust's bindings, loosest first.
const (
	bare g.Binding = iota // an assignment, a range, a closure, a jump
	disjunction
	conjunction
	comparison
	bitOr
	bitXor
	bitAnd
	shift
	sum
	product
	cast
	sign
)

// Grammar describes Rust.
var Grammar = g.Grammar{
	Extensions:   []string{".rs"},
	Read:         read,
	Blocks:       []string{"source_file", "block", "declaration_list", "match_block"},
	Fillers:      []string{"m!{}", ""},
	Comment:      "//",
	Declaration:  regexp.MustCompile(`^(?:#\[.*\]\s*)*(?:pub(?:\(.*?\))?\s+)?(?:use|type|trait\s+\w+\s*=|struct|union|macro|macro_rules!|(?:unsafe\s+)?extern\s+(?:crate|(?:"\w+"\s*)?\{))\s`),
	Spell:        spell,
	Binding:      bindings,
	Counterparts: counterparts,
	Regex:        regex.Rust,

	BracedWhenWrapped: []string{"closure_expression", "match_arm"},
}

var counterparts = g.Pairs(nil,
	"to_lowercase to_uppercase", "to_ascii_lowercase to_ascii_uppercase", "make_ascii_lowercase make_ascii_uppercase",
	"is_lowercase is_uppercase", "is_ascii_lowercase is_ascii_uppercase",
	"trim_start trim_end", "trim_start_matches trim_end_matches", "starts_with ends_with", "strip_prefix strip_suffix",
	"find rfind", "split_once rsplit_once", "splitn rsplitn",
	"min max", "min_by max_by", "min_by_key max_by_key", "any all", "take_while skip_while",
	"first last", "first_mut last_mut", "split_first split_last", "push_front push_back", "pop_front pop_back",
	"is_some is_none", "is_ok is_err", "floor ceil",
	"checked_add checked_sub", "saturating_add saturating_sub", "wrapping_add wrapping_sub",
	"leading_zeros trailing_zeros", "rotate_left rotate_right", "to_le_bytes to_be_bytes", "from_le_bytes from_be_bytes")

// Null has no spelling of its own: a site gives the zero value of its type.
var spell = g.Spelling(nil)

var bindings = map[g.Token]g.Binding{
	g.Or: disjunction, g.And: conjunction,
	g.Less: comparison, g.LessOrEqual: comparison, g.Greater: comparison, g.GreaterOrEqual: comparison,
	g.Equal: comparison, g.NotEqual: comparison,
	g.BitOr: bitOr, g.BitXor: bitXor, g.BitAnd: bitAnd, g.ShiftLeft: shift, g.ShiftRight: shift,
	g.Add: sum, g.Subtract: sum, g.Multiply: product, g.Divide: product, g.Remainder: product,
	g.Not: sign, g.Minus: sign,
}

var binaryTokens, _, _ = g.BySpelling(spell)

var constantTokens = map[string]g.Token{"true": g.True, "false": g.False}
