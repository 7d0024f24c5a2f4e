// Package grammar is the vocabulary that operators and languages share.
// Operators speak of roles and tokens; a Grammar finds the first and spells the second.
package grammar

import (
	"cmp"
	"regexp"

	"mutbox/mutators/internal/regex"
	"mutbox/mutators/internal/syntax"
)

// A Grammar holds everything that differs between languages.
type Grammar struct {
	Extensions []string
	// Variants take the place of this grammar for some of its extensions.
	Variants map[string]*Grammar
	// Encoding returns the IANA name of the encoding that a file declares, or "". It may be nil.
	Encoding func(raw []byte) string
	// Read parses a file as a build sees it. Its error continues a sentence about the file: "does not parse at line 3".
	Read func(text string, build Build) (*syntax.Tree, Reader, error)
	// Blocks are the kinds of node whose children are statements.
	Blocks []string
	// BracedWhenWrapped are the kinds of node whose body a formatter puts in a block when it needs several lines.
	// BracketWords are the keywords that a formatter exchanges for braces.
	BracedWhenWrapped, BracketWords []string
	// RunsInPlace, if set, reports whether a statement does nothing until it is reached, and another may precede it.
	RunsInPlace func(*syntax.Node) bool
	// IsWholeBody reports whether such a statement stands in the place of a block.
	IsWholeBody func(*syntax.Node) bool
	// Anatomy, if set, takes a function apart, so that its calls can be watched.
	Anatomy func(function *syntax.Node) Anatomy
	// Setting, if set, finds what the statement around a node outside named functions sets.
	Setting func(n *syntax.Node) Setting
	// Scripts and Adding are set for a component, which is a file of markup with code in it.
	// Adding puts code where it runs whenever the component is used, if there is such a place.
	Scripts func(text string) []Script
	Adding  func(text, code string) (Edit, bool)

	// Fillers are tried in turn in the place of code that the parser cannot read.
	Fillers []string
	// Comment starts a comment that runs to the end of the line.
	Comment string
	// Declaration, if set, matches the start of a statement that never has mutants, such as an import.
	Declaration *regexp.Regexp

	Spell   map[Token]string  // absent if the language lacks the token
	Binding map[Token]Binding // of the expression that an operator makes
	// Instead overrides a swap whose usual result would not suit the language.
	Instead map[Token]Token
	// Counterparts maps a function or method to one that does the opposite, or less.
	Counterparts map[string]string
	Regex        regex.Dialect
}

// A Setting is the variable, attribute or static field that a statement sets as its file loads.
type Setting struct {
	// Name is "" if the statement sets nothing.
	Name string
	// Read is an expression for the value. In JavaScript it is in scope at the offset Scope, which comes before the
	// statement and takes a member of a class if InClass, or else a statement. In Python it is in scope at the file's end.
	// It is "" if no name holds the value, as in a default export.
	Read    string
	Scope   int
	InClass bool
	// Value is the expression that is assigned. It is empty if that cannot be passed through a function.
	Value syntax.Span
}

// An Anatomy has the parts of a function that show what a call of it does.
type Anatomy struct {
	// Whole is set for a Python closure, and leaves out its decorators.
	Whole syntax.Span
	// Closures are the functions within it, at any depth. Their calls are among its own Calls.
	Closures []Anatomy
	// Name is the one that a closure declares, if any.
	Name string
	// Body is a block in braces, unless IsExpression.
	Body         syntax.Span
	IsExpression bool
	// Returned and Yielded are the operands of its own returns and yields.
	Returned, Yielded []syntax.Span
	// Parameters are their names. Outer has each expression in the body that may lead to state outside the function.
	Parameters, Outer []string
	// Calls are those in the body, and in the functions inside it.
	Calls []Call
}

// A Call is one that can be watched.
type Call struct {
	Callee, Arguments syntax.Span
	// IsPath says that the callee can be read again with no effect. Receiver and Method are then its two parts, if it is a member.
	IsPath           bool
	Receiver, Method string
}

// A Script is the code in one script element of a component.
type Script struct {
	syntax.Span
	// Typed says that it is TypeScript, and External that the element only names another file.
	Typed, External bool
}

// A Reader answers questions about the nodes of one file.
type Reader interface {
	// Inert reports whether n and all in it is never mutated.
	Inert(n *syntax.Node) bool
	// Excluded returns why the mutants of n and all in it are ignored, or "".
	Excluded(n *syntax.Node) string
	// Defines returns the function or class that n is, with its decorators.
	Defines(n *syntax.Node) (Definition, bool)
	// Sites returns the sites of n itself. They are valid until the next call.
	Sites(n *syntax.Node) []Site
	// Allows reports whether the file still compiles, and its functions keep their kind, after an edit to a site of n.
	Allows(n *syntax.Node, e Edit) bool
}

// LoggingReason is what Excluded returns for a call that only writes to a log.
const LoggingReason = "logging call"

// A Mender is a Reader of a language in which an edit can run into the code around it.
type Mender interface {
	// Mend returns an edit to a site of n with whatever keeps it apart, such as a semicolon.
	Mend(n *syntax.Node, e Edit) Edit
}

// A Definition is a named function or class.
type Definition struct {
	Name       string
	IsFunction bool
	Keyword    int // the offset at which it starts, after any decorators
	Body       *syntax.Node
	// FirstName is what the definition was called when IDs were fixed, if Name is a better one.
	FirstName string
}

// StoredName is the name that goes into IDs and anchors, which users keep.
func (d Definition) StoredName() string { return cmp.Or(d.FirstName, d.Name) }
