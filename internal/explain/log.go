package explain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// A Call is one line of an observer's log.
type Call struct {
	// Subject is "" for the watched function, "closure" for any closure that it has made, "definition" for what its decorators make,
	// "caller" for a test's own call that has led to the function, or the number of a pattern.
	Subject string
	// Index counts the subject's calls within Test.
	Test  string
	Index int
	// Call and Gave spell the call and its result briefly. Raised is the type of its error, if it had one.
	Call, Gave, Raised string
	// Facts are pairs of an expression and its value: those of the result, and those that the call changed elsewhere.
	Facts [][2]string
	// Effects are what it printed, logged or did to files, and its calls of the callbacks and objects that it was given.
	Effects []string
	// Passed are the facts about the arguments of those calls.
	Passed [][2]string
	// Held and HeldByOwn are the facts about what the closures in its reach hold afterwards. The second is for those that
	// are written in the watched function, whose calls are logged too. Both are nil if the observer did not look.
	Held, HeldByOwn [][2]string
	// IsHidden says that the function is private, so that a test sees this call only through a caller, which is logged too.
	IsHidden bool
	// Each of the rest makes a line that is no call. Cut says that the subject had more calls than the log takes.
	Cut bool
	// Pattern is the text of a pattern. Copied says that code has read it, and may use it where no observer sees that.
	Pattern string
	Copied  bool
}

// opaque is the value of a fact that the observer could not look into, and gone that of one which a call has removed.
const opaque, gone = "<opaque>", "<gone>"

const closureSubject, definitionSubject, callerSubject = "closure", "definition", "caller"

type callKey struct {
	subject, test string
	index         int
}

// A Log has the calls of one run of the tests.
type Log struct {
	// keys are in the order of the tests, and a call comes before those of its subject that it makes.
	keys  []callKey
	calls map[callKey]Call
	// These are by subject.
	cut, copied map[string]bool
	patterns    map[string]string
}

// MaxLogBytes bounds what is read of a log, which the project's code can write to.
const MaxLogBytes = 64 << 20

// ReadLog skips a line that it cannot read, since a process may have ended in the middle of one.
func ReadLog(text []byte) Log {
	log := Log{calls: map[callKey]Call{}, cut: map[string]bool{}, copied: map[string]bool{}, patterns: map[string]string{}}
	if len(text) >= MaxLogBytes {
		log.cut[""] = true
	}
	testOrder := map[string]int{}
	for line := range bytes.Lines(text) {
		var call Call
		if json.Unmarshal(line, &call) != nil {
			continue
		}
		key := callKey{call.Subject, call.Test, call.Index}
		switch _, known := log.calls[key]; {
		case call.Cut:
			log.cut[call.Subject] = true
		case call.Copied:
			log.copied[call.Subject] = true
		case call.Pattern != "":
			log.patterns[call.Subject] = call.Pattern
		case !known:
			log.keys, log.calls[key], testOrder[call.Test] = append(log.keys, key), call, cmp.Or(testOrder[call.Test], len(testOrder)+1)
		}
	}
	slices.SortFunc(log.keys, func(a, b callKey) int {
		return cmp.Or(testOrder[a.test]-testOrder[b.test], cmp.Compare(a.subject, b.subject), a.index-b.index)
	})
	return log
}

// useOf returns the use of a pattern that a record belongs to. To read a part of a match, as in `CODE.match('a').group(1)`,
// is no further use. Any other call stands for itself.
func (l Log) useOf(key callKey) callKey {
	if _, isPattern := l.patterns[key.subject]; !isPattern {
		return key
	}
	call := l.calls[key].Call
	for earlier := key; earlier.index > 1; {
		earlier.index--
		if whole := l.calls[earlier].Call; whole != "" && whole != call && strings.HasPrefix(call, whole) {
			return l.useOf(earlier)
		}
	}
	return key
}

// IsEmpty reports whether the function was never called.
func (l Log) IsEmpty() bool {
	return !slices.ContainsFunc(l.keys, func(key callKey) bool { return key.subject != definitionSubject })
}

// IsOfDecorated reports whether the observer stood outside decorators, where it may not see the calls.
func (l Log) IsOfDecorated() bool {
	return slices.ContainsFunc(l.keys, func(key callKey) bool { return key.subject == definitionSubject })
}
