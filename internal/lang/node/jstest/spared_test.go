package jstest

import (
	"slices"
	"strings"
	"testing"

	"mutbox/internal/model"
)

func TestFilesThatWereLeftOutAreListedInTheirPlaces(t *testing.T) {
	test := func(id string) model.Test { return model.Test{ID: id, File: id[:1]} }
	var spared []model.KeptTest
	for _, id := range []string{"a1", "a2", "c1", "d1"} {
		spared = append(spared, model.KeptTest{Result: model.Result{Test: id}, Listed: test(id), Trace: model.Trace{Program: &model.Program{Load: []model.Probe{7}}}})
	}
	ran := model.Outcome{Tests: []model.Test{test("b1"), test("b2"), test("d1"), test("e1")}, Traces: map[string]model.Trace{"d1": {}}, Load: []model.Probe{9}}
	all := withSpared(ran, spared)
	var ids []string
	for _, listed := range all.Tests {
		ids = append(ids, listed.ID)
	}
	if strings.Join(ids, " ") != "a1 a2 b1 b2 c1 d1 e1" || !slices.Equal(all.Load, []model.Probe{7, 9}) {
		t.Errorf("got %v, and at load %v", ids, all.Load)
	}
}
