package grammar

import "maps"

// A Token is an operator, keyword or constant, whatever its spelling.
type Token uint8

// The tokens. A language spells those that it has.
const (
	Other Token = iota // anything without a token of its own; never spelled
	Add
	Subtract
	Multiply
	Divide
	FloorDivide
	Remainder
	Power
	BitAnd
	BitOr
	BitXor
	ShiftLeft
	ShiftRight
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	Equal
	NotEqual
	Identical
	NotIdentical
	In
	NotIn
	And
	Or
	Coalesce // the left operand, unless that is null
	Increment
	Decrement
	Not
	Complement
	Plus
	Minus
	Assign
	True
	False
	Null
	Something // a value that is neither null nor false
	NoItems   // something empty to loop over
	Break
	Continue
	Return
	Escape       // leaves a function that Return cannot leave, or would not change
	AnyError     // the base of ordinary errors
	AnyThrowable // the base of all that can be caught
)

// Spelling returns the spellings that most languages share, with those that one language adds or changes.
func Spelling(own map[Token]string) map[Token]string {
	spell := map[Token]string{
		Add: "+", Subtract: "-", Multiply: "*", Divide: "/", Remainder: "%",
		BitAnd: "&", BitOr: "|", BitXor: "^", ShiftLeft: "<<", ShiftRight: ">>",
		Less: "<", LessOrEqual: "<=", Greater: ">", GreaterOrEqual: ">=", Equal: "==", NotEqual: "!=",
		And: "&&", Or: "||", Not: "!", Minus: "-", Assign: "=",
		True: "true", False: "false", Break: "break", Continue: "continue",
	}
	maps.Copy(spell, own)
	return spell
}

// BySpelling indexes a language's binary operators, its prefix operators and its constants by their spellings.
func BySpelling(spell map[Token]string) (binary, prefix, constants map[string]Token) {
	binary, prefix, constants = map[string]Token{}, map[string]Token{}, map[string]Token{}
	for token, text := range spell {
		switch token {
		case Assign, Something, Return, Escape, AnyError, AnyThrowable: // these are written, but never looked up
		case True, False, Null, NoItems, Break, Continue:
			constants[text] = token
		case Increment, Decrement, Not, Complement, Plus, Minus:
			prefix[text] = token
		default:
			binary[text] = token
		}
	}
	return binary, prefix, constants
}

// Padded returns the spellings with a blank after each, for a place where the next character would join the token.
func Padded(spell map[Token]string) map[Token]string {
	padded := map[Token]string{}
	for token, text := range spell {
		padded[token] = text + " "
	}
	return padded
}

// A Binding says how tightly an expression holds together; a higher one needs fewer parentheses.
type Binding int

// Tightest is the binding of names, literals and anything in brackets.
const Tightest Binding = 100
