package grammar

import (
	"slices"

	"mutbox/mutators/internal/regex"
	"mutbox/mutators/internal/syntax"
)

// A Role is what a piece of code is for, in words that fit every language.
type Role uint8

// The roles, each with the fields of Site that it fills besides Span and Token.
const (
	Binary        Role = iota // the operator; Operands, Slot
	Prefix                    // the operator; Operands, Slot
	Compound                  // the operator of `a += b`; Token is the one without Assign
	Step                      // `++` or `--`
	OptionalChain             // Removal leaves a plain access
	Boolean
	Number     // Numeral, Slot
	String     // Literal
	Collection // Removal leaves it empty
	Condition  // Operands holds itself, or what it negates if Token is Not; Slot
	Branches   // Operands holds both arms
	LoopCondition
	LoopItems
	Jump
	Arm        // Removal
	Statement  // Removal
	Guard      // Removal
	Handler    // Removal
	CaughtType // Token is AnyError for whatever that would not widen
	Returned
	Body // the first token of a function's code; Separator
	Assigned
	LambdaBody
	Default  // Numeral or Literal, if it is one
	Argument // Removal
	ArgumentValue
	Key        // a name that becomes the key of a map
	Callee     // Name is its key in Grammar.Counterparts
	SliceBound // Removal
	Decorator  // Removal
	Pattern    // Regex, which is nil if the pattern cannot be read
	Wrapper    // a call that returns the kind of value that it takes; Removal leaves that value
	Clause     // an operand of `and` or `or`; Removal
	Predicate  // a truth value that a function returns
	Lock       // Removal
	Effect     // a statement that is no call, assignment or raise; Removal
	Await      // Removal
	Spread     // Removal
	Prop       // Removal
	Symbol     // the name alone
	ShortBody  // a function's code if that is one expression; Removal
	Region     // no site itself: the Noise of all sites within it
)

// A Site is a piece of code that operators may change.
type Site struct {
	syntax.Span
	Role  Role
	Token Token
	// Slot is the loosest binding that the expression may have where it stands.
	Slot Binding
	// Spell overrides the grammar's spellings here: Null may be the zero value of a type. "" rules a token out.
	Spell     map[Token]string
	Operands  []Operand
	Removal   Edit
	Name      string
	Separator string // what parts a new statement from the one here
	Numeral   *Numeral
	Literal   *Literal
	Regex     *Regex
	// Noise is that of all its mutants. IllTyped says that a type checker would most likely reject them.
	Noise    Noise
	IllTyped bool
}

// An Operand is an expression within a site.
type Operand struct {
	syntax.Span
	Binding, Slot Binding
}

// A Literal describes a string literal.
type Literal struct {
	Content syntax.Span // from the opening quote to the closing one
	Empty   bool
	// Open and Close would make a plain literal of the same type.
	Open, Close string
}

// NewLiteral describes a string from the contents of its pieces, of which some languages allow several in a row.
func NewLiteral(opener, closer string, pieces ...syntax.Span) *Literal {
	isEmpty := !slices.ContainsFunc(pieces, func(piece syntax.Span) bool { return piece.Start != piece.End })
	return &Literal{Content: syntax.Between(pieces[0].Start, pieces[len(pieces)-1].End), Empty: isEmpty, Open: opener, Close: closer}
}

// A Regex is a string literal that is used as a pattern.
type Regex struct {
	Pattern regex.Pattern
	// Rewrite returns the literal with a change made to its value, if it can be written.
	Rewrite func(regex.Change) (string, bool)
}

// PatternSite returns the site of a regex. One that could not be parsed is a site too, so that the user is told.
func PatternSite(span syntax.Span, pattern regex.Pattern, parsed bool, rewrite func(regex.Change) (string, bool)) Site {
	if !parsed {
		return Site{Role: Pattern, Span: span}
	}
	return Site{Role: Pattern, Span: span, Regex: &Regex{pattern, rewrite}}
}

// An Edit replaces a span.
type Edit struct {
	syntax.Span
	Text string
	// Keeps is true if all the names and statements of the span are still there afterwards.
	Keeps                   bool
	Pattern, MutatedPattern string
}
