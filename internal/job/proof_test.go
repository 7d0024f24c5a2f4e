package job

import (
	"context"
	"slices"
	"testing"
	"time"

	"mutbox/internal/explain"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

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
