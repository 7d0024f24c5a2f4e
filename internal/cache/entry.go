package cache

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/model"
)

// formatVersion is that of an Entry. A release reads every earlier one.
const formatVersion = 1

// An Entry has all that is known of one State.
type Entry struct {
	Version   int               `json:"version"`
	Runner    string            `json:"runner"`
	Tests     []Test            `json:"tests"`
	Asides    []model.Aside     `json:"asides"`
	Notices   []string          `json:"notices,omitempty"`
	Functions []Function        `json:"functions"`
	Verdicts  map[string]Stored `json:"verdicts"`
}

// A Test is one of the baseline's.
type Test struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	File string `json:"file"`
}

// Stored is a verdict with the functions that ran for it, if that is known: a bit for each of the entry's, after a 1.
type Stored struct {
	model.Verdict
	Calls []byte `json:"calls,omitempty"`
}

// NewEntry returns one with no verdicts.
func NewEntry(state State) *Entry {
	return &Entry{Version: formatVersion, Functions: state.Functions, Verdicts: map[string]Stored{}}
}

// Put keeps a verdict, unless it is none.
func (e *Entry) Put(id string, verdict model.Verdict) {
	if verdict.Status.Open() {
		delete(e.Verdicts, id)
		return
	}
	stored := Stored{Verdict: verdict}
	if stored.Cached, stored.Changed = false, false; verdict.Called != nil {
		stored.Calls = append([]byte{1}, verdict.Called.Bytes()...)
	}
	e.Verdicts[id] = stored
}

// Get returns a verdict for the entry's own state.
func (e *Entry) Get(id string) (model.Verdict, bool) {
	stored, found := e.Verdicts[id]
	if stored.Cached = true; len(stored.Calls) > 0 {
		stored.Called = new(big.Int).SetBytes(stored.Calls[1:])
	}
	return stored.Verdict, found && !stored.Status.Open()
}

// Offer adds the verdicts for which no function that ran differs in now, a state with the same frame.
func (e *Entry) Offer(now State, mutants []*model.Mutant, offered map[string]model.Verdict) {
	if e.mayBeOverriddenIn(now) {
		return
	}
	places, changed, changedNames := now.Places(), new(big.Int), map[string]bool{}
	moved := make([]int, len(e.Functions))
	for i, f := range e.Functions {
		var stays bool
		if moved[i], stays = places[f.Name]; !stays || now.Functions[moved[i]] != f {
			changed.SetBit(changed, i, 1)
			changedNames[f.Name] = true
		}
	}
	for _, m := range mutants {
		verdict, found := e.Get(m.ID)
		_, taken := offered[m.ID]
		if !found || taken || verdict.Called == nil || new(big.Int).And(verdict.Called, changed).Sign() != 0 || liesIn(m.Function, changedNames) {
			continue
		}
		called := new(big.Int)
		for i := range min(verdict.Called.BitLen(), len(moved)) {
			if verdict.Called.Bit(i) == 1 {
				called.SetBit(called, moved[i], 1)
			}
		}
		verdict.Called = called
		offered[m.ID] = verdict
	}
}

var lastNameOfTest = regexp.MustCompile(`::(\w+)(?:\[|$)`)

// mayBeOverriddenIn reports whether a new function has a test's name. It could take the place and the ID of an inherited or imported test.
func (e *Entry) mayBeOverriddenIn(now State) bool {
	had, tests := State{Functions: e.Functions}.Places(), map[string]bool{}
	for _, test := range e.Tests {
		if name := lastNameOfTest.FindStringSubmatch(test.Name); name != nil {
			tests[name[1]] = true
		}
	}
	return slices.ContainsFunc(now.Functions, func(f Function) bool {
		at, isOld := had[f.Name]
		return (!isOld || e.Functions[at].Files != f.Files) && tests[f.Name[strings.LastIndex(f.Name, ".")+1:]]
	})
}

// liesIn reports whether a function is one of these, or is nested in one.
func liesIn(function string, names map[string]bool) bool {
	for ; function != ""; function = function[:max(0, strings.LastIndex(function, "."))] {
		if names[function] {
			return true
		}
	}
	return false
}
