package mutators

import (
	"cmp"
	"slices"

	"mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/salvage"
	"mutbox/mutators/internal/syntax"
)

// A Function is a named function or method. Its places are byte offsets.
type Function struct {
	// Name is qualified, as in Mutant.Function.
	Name string
	// Start comes before any decorators, and Body is where its code starts.
	Start, Body, End int
}

// Functions returns the file's functions, outer ones first. It returns none for a file that does not parse.
func (s *Source) Functions() []Function {
	if len(s.Text) > MaxFileSize {
		return nil
	}
	read, err := s.read(Build{})
	if err != nil {
		return nil
	}
	return functionsIn(read)
}

// FunctionAt returns the innermost of a file's functions that holds an offset.
func FunctionAt(functions []Function, offset int) (Function, bool) {
	for _, function := range slices.Backward(functions) {
		if function.Start <= offset && offset < function.End {
			return function, true
		}
	}
	return Function{}, false
}

// An Anatomy has the parts of a function that show what a call of it does.
type Anatomy = grammar.Anatomy

// AnatomyAt takes apart the innermost named function around an offset, in a language that allows for it.
func (s *Source) AnatomyAt(offset int) (name string, anatomy Anatomy, found bool) {
	read, err := s.read(Build{})
	if err != nil || s.grammar().Anatomy == nil {
		return "", anatomy, false
	}
	function, found := FunctionAt(functionsIn(read), offset)
	read.Tree.Root.Walk(func(n *syntax.Node) {
		if bare := cmp.Or(n.Child("definition"), n); found && n.Start == function.Start && n.End == function.End && bare.Child("body") != nil {
			anatomy = s.grammar().Anatomy(bare)
		}
	})
	return function.Name, anatomy, found
}

// A Setting is the variable, attribute or static field that a statement sets as its file loads.
type Setting = grammar.Setting

// SettingAt returns what the statement around an offset outside named functions sets, in a language that allows for it.
func (s *Source) SettingAt(offset int) (setting Setting, found bool) {
	read, err := s.read(Build{})
	if err != nil || s.grammar().Setting == nil {
		return setting, false
	}
	innermost := read.Tree.Root
	read.Tree.Root.Walk(func(n *syntax.Node) {
		if n.Start <= offset && offset < n.End && innermost.Contains(n.Span) {
			innermost = n
		}
	})
	setting = s.grammar().Setting(innermost)
	return setting, setting.Name != ""
}

func functionsIn(read *salvage.File) (functions []Function) {
	var visit func(n *syntax.Node, scope string)
	visit = func(n *syntax.Node, scope string) {
		if d, ok := read.Reader.Defines(n); ok {
			if d.IsFunction && d.Body != nil {
				functions = append(functions, Function{scope + d.Name, n.Start, d.Body.Start, n.End})
			}
			scope += d.Name + "."
		}
		for _, child := range n.Children {
			if child.Named {
				visit(child, scope)
			}
		}
	}
	visit(read.Tree.Root, "")
	return functions
}
