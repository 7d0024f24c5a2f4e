package judge

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"mutbox/internal/model"
)

// crowded returns a simulation in which each test reaches each mutant, and none detects any. There is one function for each
// of the names, with a mutant for each time that it is named.
func crowded(seed, tests int, functions ...string) *simulation {
	w := &world{}
	source := &model.Source{Path: "source", Text: strings.Repeat("keep\n", len(functions))}
	var lines []int
	for line, function := range functions {
		edit := model.Edit{ID: fmt.Sprint("m", line), Start: 5 * line, End: 5*line + 4, Function: function, Replacement: fmt.Sprint(line)}
		w.mutants = append(w.mutants, &worldMutant{Mutant: &model.Mutant{Mutant: edit, Source: source, FirstLine: line + 1, LastLine: line + 1}, line: line})
		lines = append(lines, line)
	}
	for index := range tests {
		id := fmt.Sprint("t", index)
		w.tests = append(w.tests, worldTest{Test: model.Test{ID: id, Name: id, File: "file", Function: id}, reaches: lines, needs: noTest, spoiledBy: noTest})
	}
	return newSimulation(w, rand.New(rand.NewPCG(uint64(seed), 0)), forking)
}

// lastTest comes too late to be among a mutant's first tests.
const lastTest = 39

// withoutSearch leaves out the mode Warm, whose search would get to every test of so small a world.
func withoutSearch(s *simulation) Options {
	options := s.options(2)
	options.Modes = []model.Mode{model.Fresh}
	return options
}

func TestKillIsFoundWhicheverMutantCancelsIt(t *testing.T) {
	functions := strings.Split("a b c d e f g h i", " ")
	for pair := range len(functions) * len(functions) {
		s := crowded(pair, lastTest+1, functions...)
		if masker, victim := s.mutants[pair/len(functions)], s.mutants[pair%len(functions)]; masker != victim {
			masker.habit, masker.victim, victim.harms = cancels, victim, []int{lastTest}
			expectTruth(t, s, withoutSearch(s))
		}
	}
}

func TestKillIsFoundThoughEachGroupTurnsItsBranchOff(t *testing.T) {
	s := crowded(0, lastTest+1, strings.Split("a a a a a a b c d e f g", " ")...)
	victim := s.mutants[6]
	victim.harms = []int{lastTest}
	for _, masker := range s.mutants[:6] {
		masker.habit, masker.victim = turnsOff, victim
	}
	expectTruth(t, s, withoutSearch(s))
}

func TestOnlyTheTestsThatMissedAMemberRunAgain(t *testing.T) {
	s := crowded(0, 5*(lastTest+1), strings.Split("a a a a a a b c d e f g", " ")...)
	victim := s.mutants[6]
	victim.harms = []int{lastTest}
	for index := lastTest + 1; index < len(s.tests); index++ {
		s.tests[index].reaches = nil
	}
	for _, masker := range s.mutants[:6] {
		masker.habit, masker.victim = turnsOff, victim
	}
	expectTruth(t, s, withoutSearch(s))
	if verdicts, _ := standing(s.records); verdicts[victim.ID].TestsRun > lastTest+1 {
		t.Errorf("got %+v", verdicts[victim.ID])
	}
}

func TestACulpritsKillerIsTriedOnItsLine(t *testing.T) {
	plans := map[bool]int{}
	for _, oneLine := range []bool{false, true} {
		s := crowded(0, lastTest+1, strings.Split("a a a a a a b b b b b b c c c c c c d d d d d d", " ")...)
		for _, mutant := range s.mutants[:6] {
			if mutant.harms = []int{lastTest}; oneLine {
				mutant.FirstLine, mutant.LastLine = 1, 1
			}
		}
		// By the time that its killer is known, each has had its first tests.
		expectTruth(t, s, withoutSearch(s))
		plans[oneLine] = s.plans
	}
	if plans[true] >= plans[false] {
		t.Errorf("%d processes with the kills on one line, and %d with a line for each", plans[true], plans[false])
	}
}

func TestMembersOfACrowdedFunctionEarnTheRightToShareAGroup(t *testing.T) {
	s := crowded(0, 10*(lastTest+1), strings.Split(strings.Repeat("f", 64), "")...)
	for index := 2 * lastTest; index < len(s.tests); index++ {
		s.tests[index].reaches = nil
	}
	if expectTruth(t, s, withoutSearch(s)); s.testsRun > len(s.mutants)*len(s.tests)*3/4 {
		t.Errorf("%d tests ran, and the whole suite for each mutant would be %d", s.testsRun, len(s.mutants)*len(s.tests))
	}
}

func TestCheapTestsFindAKillThatEachGroupCancels(t *testing.T) {
	const tests = leastFirstTests + 1
	s := crowded(0, tests, strings.Split("a a a a b c d e f g h i j k l m", " ")...)
	s.testTime = firstTime / leastFirstTests * 2
	victim := s.mutants[4]
	victim.harms = []int{tests - 1}
	for _, masker := range s.mutants[:4] {
		masker.habit, masker.victim = cancels, victim
	}
	expectTruth(t, s, withoutSearch(s))
}

// Two bad loads in a row still kill. Of the 1,000 mutants here, about 50 meet one.
func TestFlakeThatIsDecidedAtLoadSeldomKills(t *testing.T) {
	falseKills := 0
	for seed := range 50 {
		s := crowded(seed, 1, strings.Split(strings.Repeat("f", 20), "")...)
		s.tests[0].loadFlakeRate = 0.05
		_ = s.drive(New(withoutSearch(s))) // a flake in the baseline is a refusal
		falseKills += len(s.falseKills())
	}
	if falseKills > 5 {
		t.Errorf("%d false kills", falseKills)
	}
}

func TestAMutantThatTheWarmModeRefusesGetsItsOwnTestsInAFreshOne(t *testing.T) {
	s := crowded(0, 2*leastFirstTests, "f")
	s.mutants[0].habit = refusesWarm
	expectTruth(t, s, s.options(1))
}
