package job

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"mutbox/internal/explain"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/mutators"
	"mutbox/sandbox"
)

func TestAnExampleIsCheckedAndServesEachGapThatItCan(t *testing.T) {
	first, second, unsteady, idle := &explain.Test{Example: "first"}, &explain.Test{Example: "second"}, &explain.Test{Example: "unsteady"}, &explain.Test{Example: "idle"}
	offers := map[string][]*explain.Test{"a": {unsteady, first}, "a2": {second}, "b": {second}, "c": {idle}}
	var mutants []*model.Mutant
	for _, id := range []string{"a", "a2", "b", "c"} {
		mutants = append(mutants, &model.Mutant{Mutant: mutators.Mutant{ID: id}})
	}
	try := func(_ context.Context, tests []*explain.Test, m *model.Mutant, _ int) (map[*explain.Test]model.Status, error) {
		statuses := map[*explain.Test]model.Status{}
		for i, test := range tests {
			if statuses[test] = model.TestPassed; test == unsteady && !slices.Contains(tests[:i], second) || m != nil && m.ID != "c" {
				statuses[test] = model.TestFailed
			}
		}
		return statuses, nil
	}
	for left, want := range map[time.Duration]map[string]string{time.Hour: {"a": "first", "b": "first"}, -time.Hour: {"a": "first", "b": "second", "c": "idle"}} {
		p := proof{search: explain.Search{Tests: []*explain.Test{first, second, unsteady, idle}, Offers: offers}, deadline: time.Now().Add(left), stage: func(string) {}, try: try}
		found := map[string]string{}
		testkit.Must(t, p.examples(t.Context(), mutants, map[string]int{"b": 1, "c": 2}, found))
		if !maps.Equal(found, want) {
			t.Errorf("with %v left, it finds %v", left, found)
		}
	}
}

func TestAGapTakesTheExampleOfALaterOneThatClosesBoth(t *testing.T) {
	narrow, wide := &explain.Test{Example: "narrow"}, &explain.Test{Example: "wide"}
	p := proof{
		search:   explain.Search{Tests: []*explain.Test{narrow, wide}, Offers: map[string][]*explain.Test{"a": {narrow}, "b": {wide}}},
		deadline: time.Now().Add(time.Hour), stage: func(string) {},
		try: func(_ context.Context, tests []*explain.Test, m *model.Mutant, _ int) (map[*explain.Test]model.Status, error) {
			statuses := map[*explain.Test]model.Status{}
			for _, test := range tests {
				if statuses[test] = model.TestPassed; m != nil && (m.ID == "a" || test == wide) {
					statuses[test] = model.TestFailed
				}
			}
			return statuses, nil
		},
	}
	mutants, found := []*model.Mutant{{Mutant: mutators.Mutant{ID: "a"}}, {Mutant: mutators.Mutant{ID: "b"}}}, map[string]string{}
	testkit.Must(t, p.examples(t.Context(), mutants, map[string]int{"b": 1}, found))
	if !maps.Equal(found, map[string]string{"a": "wide", "b": "wide"}) {
		t.Errorf("it finds %v", found)
	}
}

func TestCallsCountAsAlikeOnlyIfNoneDiffers(t *testing.T) {
	p := proof{search: explain.Search{
		Tried:   map[string]int{"alike": 300, "differs": 200, "offered": 100, "unreached": 0},
		Differs: map[string]bool{"differs": true},
		Offers:  map[string][]*explain.Test{"offered": {{}}},
	}}
	if got := p.callsAlike(); !maps.Equal(got, map[string]int{"alike": 300}) {
		t.Errorf("it counts %v", got)
	}
}

func TestATestThatPassedOnlyAfterAnotherIsNotOfferedBeforeIt(t *testing.T) {
	source := &mutators.Source{Path: "shop.py"}
	mutants := []*model.Mutant{{Mutant: mutators.Mutant{ID: "fee", Start: 9}, Source: source}, {Mutant: mutators.Mutant{ID: "tip", Start: 1}, Source: source}}
	fee, tip := &explain.Test{Name: "fee"}, &explain.Test{Name: "tip"}
	p := proof{
		search: explain.Search{Tests: []*explain.Test{fee, tip}, Offers: map[string][]*explain.Test{"fee": {fee}, "tip": {tip}}},
		misses: map[string]string{}, deadline: time.Now().Add(time.Hour), stage: func(string) {},
		try: func(_ context.Context, tests []*explain.Test, m *model.Mutant, _ int) (map[*explain.Test]model.Status, error) {
			statuses := map[*explain.Test]model.Status{}
			for i, test := range tests {
				statuses[test] = model.TestPassed
				if m != nil && m.ID == test.Name || test == tip && !slices.Contains(tests[:i], fee) {
					statuses[test] = model.TestFailed
				}
			}
			return statuses, nil
		},
	}
	offered, killers, err := p.run(t.Context(), mutants)
	testkit.Must(t, err)
	if !slices.Equal(offered, []*explain.Test{fee}) || len(killers) != 1 || killers["fee"] != fee || len(p.misses) != 1 || p.misses["tip"] != unsteady {
		t.Errorf("it offers %d tests, with the killers %v and the misses %v", len(offered), killers, p.misses)
	}
}

func TestATestThatSpellsOutAFolderOfTheBoxIsUnfit(t *testing.T) {
	p := proof{paths: sandbox.Paths{Root: "/srv/shop"}}
	for code, want := range map[string]bool{"load('/srv/shop/a.txt')": true, "load('/srv/shop')": true, "load('/srv/shops')": false} {
		search := explain.ReadSearch([]byte(`{"mutant":"a","code":"`+code+`"}`), map[string]string{"a": "load"}, explain.Naming{Stem: strings.ToLower})
		if p.isUnfit(search.Tests[0]) != want {
			t.Errorf("%s is unfit: %v", code, !want)
		}
	}
}
