package judge

import (
	"maps"
	"slices"
	"testing"

	"mutbox/internal/model"
)

func TestAProgramIsLeftOutOnlyAsAWholeAndIfNothingInItHasChanged(t *testing.T) {
	can := model.Abilities{Renews: true, Programs: true}
	for name, edit := range map[string]func(*model.KeptBaseline){
		"":                func(*model.KeptBaseline) {},
		"a stale test":    func(kept *model.KeptBaseline) { kept.Tests[1].Stale = true },
		"a new test":      func(kept *model.KeptBaseline) { kept.Tests[1].BesideEdit = true },
		"a pinned test":   func(kept *model.KeptBaseline) { kept.Tests[1].Pinned = true },
		"another machine": func(kept *model.KeptBaseline) { kept.Load = model.Budget{} },
	} {
		kept := model.KeptBaseline{Load: model.Budget{Wall: model.Second}}
		for _, id := range []string{"a1", "a2", "b1"} {
			kept.Tests = append(kept.Tests, model.KeptTest{Result: model.Result{Test: id}, Listed: model.Test{ID: id, File: id[:1]}})
		}
		edit(&kept)
		want, isSpecial := map[string][]string{"": {"a1", "a2", "b1"}, "another machine": nil}[name]
		if !isSpecial {
			want = []string{"b1"}
		}
		if got := slices.Sorted(maps.Keys(newRenewal(&kept, can).spare)); !slices.Equal(got, want) {
			t.Errorf("with %q, got %q, want %q", name, got, want)
		}
	}
}

func TestOnlyTheTestsOfOneProgramShareState(t *testing.T) {
	var tests []model.Test
	traces := map[string]model.Trace{}
	for _, id := range []string{"a1", "b1", "b2", "b3", "c1"} {
		tests, traces[id] = append(tests, model.Test{ID: id, File: id[:1]}), model.Trace{Written: []string{"shared"}, Left: []string{id}}
	}
	traces["c1"] = model.Trace{Program: &model.Program{Load: []model.Probe{7}}}
	c := newCoverage(newSuite(tests), nil, nil, traces, nil)
	c.programs = true
	c.settleOrder(nil, []int{2})
	m := &model.Mutant{Source: &model.Source{}}
	atLoad := reach{Site: model.Site{Runs: []model.Span{{First: 7, Last: 7}}}, tests: []int{0}, atLoad: true}
	for name, got := range map[string][2][]int{
		"overwriters":      {c.overwriters(c.writers, m, 3), {1, 2}},
		"leavers":          {distinct(c.leaversBefore(2)), {1}},
		"up to dependents": {c.upToDependents(), {1, 2}},
		"programs":         {c.inProgramsOf(atLoad, c.suite.all()), {0, 4}},
	} {
		if !slices.Equal(got[0], got[1]) {
			t.Errorf("%s: got %v, want %v", name, got[0], got[1])
		}
	}
}

func TestAColdRunHasTimeForAProgramThatHasBecomeSlower(t *testing.T) {
	first := seeded(0, forking)
	kept, _ := keeping(t, first, first.options(1))
	kept.Tests[0].Program = &model.Program{Whole: model.Budget{Wall: 1000 * model.Second}}
	second, options, _ := after(first, 1, kept)
	p := New(options)
	if err := second.drive(p); err != nil || p.budgets.Whole.Wall < 1000*model.Second {
		t.Errorf("got %v, %v", p.budgets.Whole, err)
	}
}

func TestFilesThatRunWholeAreLeftOutOnlyIfNoneLeavesAnythingBehind(t *testing.T) {
	can := model.Abilities{Renews: true, WholeFiles: true}
	for name, edit := range map[string]func(*model.KeptTest){
		"":                   func(*model.KeptTest) {},
		"leaves a file":      func(test *model.KeptTest) { test.Left = []string{"out"} },
		"needs another test": func(test *model.KeptTest) { test.Dependent = true },
	} {
		kept := model.KeptBaseline{Load: model.Budget{Wall: model.Second}}
		for _, id := range []string{"a1", "b1"} {
			kept.Tests = append(kept.Tests, model.KeptTest{Result: model.Result{Test: id}, Listed: model.Test{ID: id, File: id[:1]}, Stale: id == "a1"})
		}
		edit(&kept.Tests[0])
		r := newRenewal(&kept, can)
		if r.spare["b1"] != (name == "") {
			t.Errorf("beside a test that %q, these are left out: %v", name, r.spare)
		}
		leaving := model.Outcome{Tests: []model.Test{{ID: "a1"}}, Traces: map[string]model.Trace{"a1": {Left: []string{"out"}}}}
		if name == "" && r.holds(leaving, &model.Changes{}) {
			t.Error("a test that begins to leave a file has not brought back the others")
		}
	}
}

func TestAColdRunLeavesOutOnlyTheFilesThatAreKnownNotToNoticeItsMutant(t *testing.T) {
	for name, change := range map[string]func(*simulation, *Options){
		"":                              func(*simulation, *Options) {},
		"a program that names no tests": func(s *simulation, _ *Options) { s.seenBy["features"] = true },
		"a failing test":                func(s *simulation, _ *Options) { s.tests[2].broken = true },
		"no shortcuts":                  func(_ *simulation, options *Options) { options.VerifySurvivors = true },
	} {
		s, within := crowded(0, 3, "a"), -1
		s.runnerKind, s.mutants[0].habit, s.tests[1].File, s.seenBy = fresh, unswitchable, "other", map[string]bool{"file": true}
		options := s.options(1)
		change(s, &options)
		s.observe = func(plan model.Plan, _ *model.Event) {
			if plan.Files != nil {
				within = len(plan.Within)
			}
		}
		if expectTruth(t, s, options); within != map[string]int{"": 2}[name] {
			t.Errorf("with %q, the last cold run was limited to %d tests", name, within)
		}
	}
}
