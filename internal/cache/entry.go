package cache

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"mutbox/internal/model"
	"mutbox/internal/store"
)

// newEntry returns an entry with no verdicts.
func newEntry(state State) *Entry {
	return &Entry{Version: formatVersion, Functions: state.Functions, Verdicts: map[string]storedV1{}}
}

// verdict returns a mutant's verdict in the entry's own state.
func (e *Entry) verdict(id string) (model.Verdict, bool) {
	stored, found := e.Verdicts[id]
	if stored.Cached = true; len(stored.Calls) > 0 {
		stored.Called = new(big.Int).SetBytes(stored.Calls[1:])
	}
	return model.Verdict(stored.VerdictV1), found && !stored.Status.Open()
}

// Records returns the verdicts of these mutants and the quarantined tests, and reports whether no verdict is missing.
func (e *Entry) Records(mutants []*model.Mutant) (records []model.Record, complete bool) {
	for _, m := range mutants {
		if verdict, found := e.verdict(m.ID); found {
			records = append(records, model.Record{Mutant: m.ID, Verdict: verdict})
		}
	}
	complete = len(records) == len(mutants)
	for _, test := range e.Quarantined {
		records = append(records, model.Record{Quarantined: new(model.Quarantine(test))})
	}
	return records, complete
}

// Baseline returns the runner and the tests that the verdicts came from.
func (e *Entry) Baseline() model.Baseline {
	baseline := model.Baseline{Runner: e.Runner}
	for _, test := range e.Tests {
		baseline.Tests = append(baseline.Tests, model.Test(test))
	}
	return baseline
}

// Update adds what a run found. The engine must have finished the suite, so that each verdict has had its checks.
func (e *Entry) Update(baseline model.Baseline, records []model.Record) {
	e.Runner, e.Tests = baseline.Runner, nil
	for _, test := range baseline.Tests {
		e.Tests = append(e.Tests, testV1(test))
	}
	for _, record := range records {
		if record.Quarantined == nil {
			stored := storedV1{VerdictV1: store.VerdictV1(record.Verdict)}
			if stored.Cached, stored.Changed = false, false; stored.Called != nil {
				stored.Calls = append([]byte{1}, stored.Called.Bytes()...)
			}
			e.Verdicts[record.Mutant] = stored
		} else if !e.isQuarantined(record.Quarantined.Test) {
			e.Quarantined = append(e.Quarantined, store.QuarantineV1(*record.Quarantined))
		}
	}
	// A test that is now quarantined may have killed mutants outside this run's scope.
	maps.DeleteFunc(e.Verdicts, func(_ string, stored storedV1) bool {
		return stored.Status.Open() || stored.Killer != "" && e.isQuarantined(stored.Killer)
	})
}

func (e *Entry) isQuarantined(id string) bool {
	return slices.ContainsFunc(e.Quarantined, func(test store.QuarantineV1) bool { return test.Test == id })
}

// Offer adds to offered each verdict whose called functions are all unchanged in now, a state with the same frame.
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
		verdict, found := e.verdict(m.ID)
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

// mayBeOverriddenIn reports whether a new function has a test's name. It could take the place and the ID of an inherited or imported test.
func (e *Entry) mayBeOverriddenIn(now State) bool {
	had, tests := State{Functions: e.Functions}.Places(), map[string]bool{}
	for _, test := range e.Tests {
		if now.FunctionOfTest != nil {
			tests[now.FunctionOfTest(test.Name)] = true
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
