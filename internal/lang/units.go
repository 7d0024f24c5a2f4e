package lang

import (
	"cmp"
	"slices"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators"
)

// Units are a language's rules for the pieces of code that the cache can tell apart.
type Units struct {
	// Split takes the units out of a file. What is left is its frame, on which every verdict depends. The frame is
	// empty if the file can come and go without a trace in any tests but its own. With no units either, the file counts whole.
	Split func(name string, raw []byte) (frame string, units []Unit)
	// ByContent says that Split looks at nothing but its arguments, so that an earlier run's answer holds.
	ByContent bool
	// OfTest returns the names of a test's Setup and of its Test unit. The second is "" if Calls will name it.
	OfTest func(model.Test) (setup, unit string)
	// Rejects is set for a language whose tests are compiled with the code. It reports whether a compiler's error
	// would stay the same whatever the bodies of other functions hold.
	Rejects func(message string) bool
	// Users, if set, returns the other code that a mutant may keep from compiling, if it can be switched.
	Users func(*model.Mutant) Users
	// Regions, if set, names all probes of the runner, so that a baseline can outlast an edit.
	Regions func() []model.Region
}

// Users are the functions that name what a mutant changes. InTests says that code of the tests does too, and Unknown that any code may.
type Users struct {
	Functions        []string
	InTests, Unknown bool
}

// A Unit is a piece of a file that matters only to some tests. Units of one name count as one.
type Unit struct {
	Kind       UnitKind
	Name, Code string
}

// A UnitKind says to which tests a unit matters.
type UnitKind int

// The kinds of unit.
const (
	// Function matters to the runs that call it. The runner reports those in model.Calls, and its header stays in the frame.
	Function UnitKind = iota
	// Header is that of a function which only code that spells its name can reach. Such a function can come and go.
	Header
	// Export stands beside the Header of a function that code may also find by listing its module. If it comes or goes, every test is traced.
	Export
	// Test is the function of a test. It can come and go.
	Test
	// Setup is all else that one test file or package holds, and matters to each of its tests.
	Setup
	// Load has no code. It stands among the calls for the loading of a file that may set something as it loads.
	Load
)

// A Cut is a range of bytes, and the text that takes its place.
type Cut struct {
	Start, End int
	Left       string
}

// Without applies cuts to a text. A cut that starts inside another is dropped.
func Without(text string, cuts []Cut) string {
	slices.SortStableFunc(cuts, func(a, b Cut) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return Excerpt(text, 0, len(text), cuts)
}

// Excerpt returns a range of a text, without those of the cuts that lie inside it. They must be in order.
func Excerpt(text string, start, end int, cuts []Cut) string {
	var rest strings.Builder
	first, _ := slices.BinarySearchFunc(cuts, start, func(cut Cut, at int) int { return cut.Start - at })
	for _, cut := range cuts[first:] {
		if cut.Start >= end {
			break
		}
		if cut.Start >= start && cut.End <= end {
			rest.WriteString(text[start:cut.Start] + cut.Left)
			start = cut.End
		}
	}
	return rest.String() + text[start:end]
}

// Outermost leaves out the functions that lie inside others.
func Outermost(functions []mutators.Function) (outer []mutators.Function) {
	for _, f := range functions {
		if len(outer) == 0 || f.Start >= outer[len(outer)-1].End {
			outer = append(outer, f)
		}
	}
	return outer
}

// CutLines cuts a range with the blank space before it, so that the rest is the same with and without it.
func CutLines(text string, start, end int) Cut {
	return Cut{Start: len(strings.TrimRight(text[:start], " \t\r\n")), End: end}
}

// CutComments cuts the comments that end their line, unless they speak to a tool.
func CutComments(text string, comments []mutators.Span, speaksToTool func(comment string) bool) (cuts []Cut) {
	for _, comment := range comments {
		endsLine := comment.End == len(text) || text[comment.End] == '\n' || text[comment.End] == '\r'
		if endsLine && !speaksToTool(comment.In(text)) {
			cuts = append(cuts, CutLines(text, comment.Start, comment.End))
		}
	}
	return cuts
}

// ReadOutline reads a file for a Split. It returns nil for one that cannot be read whole.
func ReadOutline(name string, raw []byte) *mutators.Outline {
	source, err := mutators.Decode(name, raw)
	if err != nil {
		return nil
	}
	return source.Outline()
}

// SplitFunctions makes a unit of each of these functions. It leaves their headers in the frame, unless only code that
// spells a function's name can reach it.
func SplitFunctions(text string, functions []mutators.Function, comments []Cut, reachedByName func(mutators.Function) bool) (frame string, units []Unit) {
	cuts := slices.Clone(comments)
	for _, f := range functions {
		units = append(units, Unit{Function, f.Name, Excerpt(text, f.Start, f.End, comments)})
		if reachedByName(f) {
			units, cuts = append(units, Unit{Header, f.Name, Excerpt(text, f.Start, f.Body, comments)}), append(cuts, CutLines(text, f.Start, f.End))
		} else {
			cuts = append(cuts, Cut{f.Body, f.End, "{}"})
		}
	}
	return "\n" + strings.TrimSpace(Without(text, cuts)), units
}

// CallsAt turns probes into calls. functionAt returns "" for a probe that is in none, and unseen may run in any test.
func CallsAt(shared []model.Probe, traces map[string]model.Trace, functionAt func(model.Probe) string, unseen []string) *model.Calls {
	names := func(probes []model.Probe) (found []string) {
		for _, probe := range probes {
			if name := functionAt(probe); name != "" {
				found = append(found, name)
			}
		}
		return slices.Compact(found)
	}
	calls := &model.Calls{Shared: append(names(shared), unseen...), ByTest: make(map[string][]string, len(traces))}
	for test, trace := range traces {
		calls.ByTest[test] = names(trace.Probes)
	}
	return calls
}
