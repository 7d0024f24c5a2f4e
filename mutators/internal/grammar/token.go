package grammar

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
	AnyError     // the base of ordinary errors
	AnyThrowable // the base of all that can be caught
)

// A Binding says how tightly an expression holds together; a higher one needs fewer parentheses.
type Binding int

// Tightest is the binding of names, literals and anything in brackets.
const Tightest Binding = 100
