package ruby

import (
	"regexp"
	"slices"

	"mutbox/internal/lang/shim"
	"mutbox/internal/model"
	"mutbox/mutators"
)

// callMark marks the hit of a call of the method that starts at a line.
const callMark = shim.FirstMark

// A file is a target's syntax. root is nil if some of it cannot be read.
type file struct {
	number int
	source *mutators.Source
	root   *mutators.Node
	// traced has the lines on which Ruby tells of a statement, in order. It leaves out some, such as a lone literal.
	traced            []int
	methods, heredocs []*mutators.Node
	// dependsOnPlace says that none of its methods can be compiled apart from it.
	dependsOnPlace bool
}

func readFile(number int, source *mutators.Source, traced []int) *file {
	f := &file{number: number, source: source, traced: traced, dependsOnPlace: dependsOnPlace(source.Text)}
	if outline := source.Outline(); outline != nil {
		f.root = outline.Root
		f.root.Walk(func(n *mutators.Node) {
			if isMethod(n) {
				f.methods = append(f.methods, n)
			} else if n.Is("heredoc_body") {
				f.heredocs = append(f.heredocs, n)
			}
		})
	}
	return f
}

func isMethod(n *mutators.Node) bool { return n.Is("method", "singleton_method") }

func (f *file) lineOf(offset int) int {
	line, _ := f.source.Position(offset)
	return line
}

func (f *file) calls(first, last int) model.Span {
	lines := shim.Lines(f.number, first, last)
	return model.Span{First: lines.First | callMark, Last: lines.Last | callMark}
}

func (f *file) callOf(method *mutators.Node) model.Span {
	return f.calls(f.lineOf(method.Start), f.lineOf(method.Start))
}

func (f *file) callsNaming(word *regexp.Regexp) (spans []model.Span) {
	for _, method := range f.methods {
		if word.MatchString(method.Text) {
			spans = append(spans, f.callOf(method))
		}
	}
	return spans
}

// around returns the innermost node that holds a mutant, and the mutant's place. The text of a heredoc runs with its opener.
func (f *file) around(m *model.Mutant) (*mutators.Node, mutators.Span) {
	place := mutators.Span{Start: m.Start, End: m.End}
	for _, body := range slices.Backward(f.heredocs) {
		if body.Contains(place) {
			place = body.Parent.Span
		}
	}
	n := f.root
	for n != nil {
		at := slices.IndexFunc(n.Children, func(child *mutators.Node) bool { return child.Contains(place) })
		if at < 0 {
			break
		}
		n = n.Children[at]
	}
	return n, place
}

// runs returns probes of which one is hit whenever the mutant runs: those of the innermost statement around it that
// Ruby tells of, or else the call of its method.
func (f *file) runs(m *model.Mutant) model.Span {
	n, place := f.around(m)
	for ; n != nil; n = n.Parent {
		if isMethod(n) && place.Start > n.Start {
			return f.callOf(n)
		}
		if !n.Is("statements", "program") {
			continue
		}
		at := slices.IndexFunc(n.Children, func(statement *mutators.Node) bool { return statement.End > place.Start })
		if at < 0 {
			continue
		}
		first, last := f.lineOf(n.Children[at].Start), f.lineOf(max(n.Children[at].End, place.End))
		// The line of a def also runs to define the method.
		method := n.Within("method", "singleton_method")
		if _, traced := slices.BinarySearch(f.traced, first); traced && (method == nil || f.lineOf(method.Start) < first) {
			return shim.Lines(f.number, first, last)
		}
	}
	return shim.Lines(f.number, 1, f.lineOf(len(f.source.Text)))
}

// assignedName returns the constant or variable whose value holds a mutant, or "".
func (f *file) assignedName(m *model.Mutant) (name string) {
	for n, _ := f.around(m); n != nil; n = n.Parent {
		if left := n.Child("left"); n.Is("assignment", "operator_assignment") && left.Is("constant", "instance_variable", "class_variable", "global_variable") {
			name = left.Text
		}
	}
	return name
}
