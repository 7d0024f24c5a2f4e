package cache

import (
	"encoding/json"
	"slices"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// Baseline returns the earlier baseline that has the fewest stale tests, or nil if none is of use. It needs Recording.
func (r *Recall) Baseline() *model.KeptBaseline {
	if r.state.Units.Regions == nil {
		return nil
	}
	var bases []*comparison
	stale := map[*comparison][]bool{}
	for _, c := range append([]*comparison{unchanged(r.own, r.state)}, r.related...) {
		if c.spoiler == "" && c.Baseline != nil && !c.hasOtherMethods() {
			stale[c], bases = c.staleTests(), append(bases, c)
		}
	}
	fresh := func(c *comparison) int {
		return len(slices.DeleteFunc(slices.Clone(stale[c]), func(is bool) bool { return is }))
	}
	slices.SortStableFunc(bases, func(a, b *comparison) int { return fresh(b) - fresh(a) })
	for _, c := range bases {
		if fresh(c) == 0 {
			break
		}
		if kept := r.restore(c, stale[c]); kept != nil {
			r.base = c
			r.recorder.assume(c, kept)
			return kept
		}
	}
	return nil
}

// staleTests says of each of the entry's tests whether something that it depends on has changed.
func (c *comparison) staleTests() []bool {
	stale, edited := make([]bool, len(c.Tests)), c.editedUnits()
	for i, test := range c.Tests {
		own := c.now.ownUnits(test.listed())
		stale[i] = c.isQuarantined(test.ID) || c.Common.meets(c.stale) || test.Ever.meets(c.stale) || own.meets(edited) || c.today(test.Calls).meets(edited)
	}
	return stale
}

func (t storedTest) listed() model.Test {
	return model.Test{ID: t.ID, Name: t.Name, File: t.File, Function: t.Function}
}

// editedSetups returns the Setup of each test file that differs, has come or has gone.
func (c *comparison) editedSetups() map[string]bool {
	setups := map[string]bool{}
	for _, name := range slices.Concat(c.causes, c.unread, c.added, c.removed) {
		for _, units := range []map[string]string{c.Files[name].Units, c.now.files[name].Units} {
			for unit := range units {
				setups[unit] = isOfKind(unit, lang.Setup)
			}
		}
	}
	return setups
}

func (r *Recall) restore(c *comparison, stale []bool) *model.KeptBaseline {
	var stored storedBaseline
	if json.Unmarshal(c.Baseline, &stored) != nil || len(stored.Tests) != len(c.Tests) {
		return nil
	}
	regions := r.state.regions()
	moves := regions.relocate(&stored, c.hasChanged)
	if moves == nil {
		return nil
	}
	shared, allShared := moves.unpack(stored.Shared)
	kept := &model.KeptBaseline{Shared: shared, Reorder: stored.Reorder || !allShared, RunAll: len(c.exports) > 0 || slices.ContainsFunc(c.added, c.mayBeAnything), Notes: stored.Notes}
	if stored.Machine == digest(r.state.Machine) {
		kept.Load, kept.Built = stored.Load.budget(), stored.Built.budget()
	}
	edited := c.editedSetups()
	for i, test := range stored.Tests {
		probes, allProbes := moves.unpack(test.Probes)
		teardown, allTeardown := moves.unpack(test.Teardown)
		trace := model.Trace{
			Probes: probes, Teardown: teardown, Pinned: test.Pinned, State: rewritten(test.State, r.unmask), Written: rewritten(test.Written, r.unmask),
			Undone: rewritten(test.Undone, r.unmask), Assigned: rewritten(test.Assigned, r.unmask), Left: rewritten(test.Left, r.unmask),
		}
		allLoad := true
		if program := test.Program; program != nil {
			trace.Program = &model.Program{Start: program.Start.budget(), Whole: program.Whole.budget()}
			trace.Program.Load, allLoad = moves.unpack(program.Load)
		}
		listed := c.Tests[i].listed()
		listed.ID, listed.Name, listed.Function = r.unmask(listed.ID), r.unmask(listed.Name), r.unmask(listed.Function)
		kept.Tests = append(kept.Tests, model.KeptTest{
			Result: model.Result{Test: listed.ID, Status: c.Tests[i].Status, Message: test.Message, Time: test.Time.budget(), Setup: test.Setup.budget()},
			Trace:  trace, Listed: listed, Passes: test.Passes, Loads: test.Loads, Dependent: test.Dependent, Failures: test.Failures,
			Stale: stale[i] || test.Stale || !allProbes || !allTeardown || !allLoad, BesideEdit: edited[r.state.setupOf(listed)],
		})
	}
	for _, name := range c.causes {
		markLoader(kept.Tests, regions.spansOf(name))
	}
	return kept
}

// markLoader has some test run that reaches an edited file. A function that no test calls can still keep its file from loading.
func markLoader(tests []model.KeptTest, file []model.Span) {
	reaches := func(test model.KeptTest) bool {
		return slices.ContainsFunc(file, func(span model.Span) bool {
			at, _ := slices.BinarySearch(test.Probes, span.First)
			return at < len(test.Probes) && test.Probes[at] <= span.Last
		})
	}
	if slices.ContainsFunc(tests, func(test model.KeptTest) bool { return (test.Stale || test.BesideEdit) && reaches(test) }) {
		return
	}
	if first := slices.IndexFunc(tests, reaches); first >= 0 {
		tests[first].BesideEdit = true
	}
}

// Changes follows a traced run from the kept baseline, and opened is what that has opened. It says which tests have
// turned out to be affected, or returns nil if all may be.
func (r *Recall) Changes(opened sandbox.Opened) *model.Changes {
	r.recorder.mu.Lock()
	defer r.recorder.mu.Unlock()
	return r.base.changesAfter(r.recorder, opened, r.unmask)
}

// store returns a run's baseline as an entry has it. mask hides the secrets in a text.
func (s *State) store(kept *model.KeptBaseline, mask func(string) string) (json.RawMessage, error) {
	regions := s.regions()
	stored := storedBaseline{Machine: digest(s.Machine), Load: timeOf(kept.Load), Built: timeOf(kept.Built), Notes: kept.Notes}
	stored.Scopes, stored.Regions = regions.stored()
	var allShared bool
	stored.Shared, allShared = regions.pack(kept.Shared)
	stored.Reorder = kept.Reorder || !allShared
	for _, test := range kept.Tests {
		probes, allProbes := regions.pack(test.Probes)
		teardown, allTeardown := regions.pack(test.Teardown)
		var program *storedProgram
		allLoad := true
		if test.Program != nil {
			program = &storedProgram{Start: timeOf(test.Program.Start), Whole: timeOf(test.Program.Whole)}
			program.Load, allLoad = regions.pack(test.Program.Load)
		}
		stored.Tests = append(stored.Tests, storedTrace{
			Message: mask(test.Message), Time: timeOf(test.Time), Setup: timeOf(test.Setup), Program: program,
			Probes: probes, Teardown: teardown, State: rewritten(test.State, mask), Written: rewritten(test.Written, mask),
			Undone: rewritten(test.Undone, mask), Assigned: rewritten(test.Assigned, mask), Left: rewritten(test.Left, mask),
			Passes: test.Passes, Loads: test.Loads, Failures: test.Failures, Pinned: test.Pinned, Dependent: test.Dependent,
			Stale: test.Stale || !allProbes || !allTeardown || !allLoad,
		})
	}
	return json.Marshal(stored)
}

func timeOf(took model.Budget) storedTime { return storedTime{took.CPU, took.Wall} }

func (t storedTime) budget() model.Budget { return model.Budget{CPU: t[0], Wall: t[1]} }

func rewritten(texts []string, rewrite func(string) string) (all []string) {
	for _, text := range texts {
		all = append(all, rewrite(text))
	}
	return all
}
