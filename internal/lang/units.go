package lang

import (
	"regexp"
	"slices"

	"mutbox/internal/model"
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
	// Lists matches code that may reach a Method or an Export without spelling its name, and Inspects code that may read
	// a header or its documentation. Either may be nil.
	Lists, Inspects *regexp.Regexp
	// PatternOf, if set, returns the name of the constant that holds a mutant, if its whole value is a compiled pattern.
	// That of its class and a dot come before it.
	PatternOf func(*model.Mutant) string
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
	// Function matters to the runs that call it. The runner reports those in model.Calls. Its header is a unit too, or in the frame.
	Function UnitKind = iota
	// Header is all that can be seen of a function without a call. Like the next two, it may come, go or change, which
	// matters to the code that spells its name. Documentation that code can read is a Header whose name ends in a dot.
	Header
	// Method is the Header of a method.
	Method
	// Constant is a name for a literal.
	Constant
	// Declaration is a type, or a name that a module passes on. It may come or go as a Header does, but not change.
	Declaration
	// Import is a name that a file takes from another for its own code, which counts it as part of itself. It may come or go.
	Import
	// Export stands beside a unit that code may also find without its name. If it differs, every test is traced.
	Export
	// Test is the function of a test. It can come and go.
	Test
	// Setup is all else that one test file or package holds, and matters to each of its tests.
	Setup
	// Load has no code. It stands among the calls for the loading of a file that may set something as it loads.
	Load
	// Module is the same for a file that only defines things. That may still register them, which matters if an Import comes or goes.
	Module
)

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
