package judge

import (
	"fmt"
	"strings"
	"testing"

	"mutbox/internal/model"
)

// unseenBy returns a world whose mutants run at load or fill a memo, so that nothing hints at their killers.
func unseenBy(habit habit, mutants, tests int) *simulation {
	s := crowded(0, tests, strings.Split(strings.Repeat("f", mutants), "")...)
	s.testTime = model.Millisecond
	for index := range s.tests {
		if s.tests[index].File = fmt.Sprint("file", index); habit == inMemo && index > 0 {
			s.tests[index].memos = s.tests[index].reaches
		}
		s.tests[index].reaches = nil
	}
	for _, mutant := range s.mutants {
		if mutant.habit = habit; habit == atLoad {
			mutant.Function = ""
		}
	}
	return s
}

func TestMutantsThatAnyTestMaySeeGoAloneWhileTheyAreKilled(t *testing.T) {
	for _, habit := range []habit{atLoad, inMemo} {
		s := unseenBy(habit, 24, 10)
		for i, mutant := range s.mutants[1:] {
			mutant.harms = []int{2 + i%8}
		}
		options := s.options(1)
		options.FlakyRuns = 0
		expectTruth(t, s, options)
		if len(s.written) > 2 {
			t.Errorf("habit %d: %d mutants were in groups", habit, len(s.written))
		}
	}
}

func TestSurvivorsAtLoadGoToTheGroups(t *testing.T) {
	s := unseenBy(atLoad, 100, 30)
	s.testTime = slowTest
	if expectTruth(t, s, s.options(1)); len(s.written) < 90 {
		t.Errorf("only %d mutants were in groups", len(s.written))
	}
}

// Without a scout, each of the kills would fail a group of its own.
func TestAScoutFindsTheKillerOfManyMutantsAtLoad(t *testing.T) {
	s := unseenBy(atLoad, 300, 30)
	s.testTime = slowTest
	for _, mutant := range s.mutants[20:] {
		mutant.harms = []int{29}
	}
	if expectTruth(t, s, s.options(1)); len(s.written) > 60 {
		t.Errorf("%d mutants were in groups", len(s.written))
	}
}

func TestAFailureAmongFirstTestsThatDoesNotComeBackKillsNothing(t *testing.T) {
	s := crowded(0, 4, strings.Split("a b c d e f", " ")...)
	s.testTime, s.tests[0].writes, s.tests[0].reaches = model.Millisecond, true, nil
	for _, mutant := range s.mutants {
		mutant.habit, mutant.harms = overwritten, []int{3}
	}
	expectTruth(t, s, withoutSearch(s))
}

func TestARunOfOneFileIsNotTakenForTheWholeSuite(t *testing.T) {
	var k missedKills
	passed := model.Outcome{Kind: model.Passed}
	k.noteTime(model.Plan{}, model.Event{Outcome: passed, Took: 60 * model.Second})
	k.noteTime(model.Plan{Within: []model.Test{{}}}, model.Event{Outcome: passed, Took: model.Second})
	if k.whole != 60*model.Second {
		t.Errorf("the suite is said to take %v", k.whole)
	}
}
