package judge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/reports"
)

const noTest = -1

// A world is a project in memory. Each mutant has a line of its own, whose probe is the mutant's index.
type world struct {
	tests   []modelTest
	mutants []*modelMutant
}

type modelTest struct {
	model.Test
	// reaches lists the lines that it always runs, and memos those that it runs unless its process has their result.
	reaches, memos []int
	// needs must have run before it in its process, and spoiledBy must not.
	needs, spoiledBy int
	// once fails when it runs again in one process.
	once, broken bool
	flakeRate    float64
}

// A habit is the way in which a mutant reaches the tests.
type habit int

const (
	inBody habit = iota
	inMemo
	atLoad
	breaksLoad
	// unswitchable is known from the baseline, and refusesWarm only once it is tried.
	unswitchable
	refusesWarm
	// readAsText is seen only where it is written to the file.
	readAsText
	// pollutes fails a test that comes after one that runs it.
	pollutes
	// onlyAlone fails a test that sets up shared state, which in the suite the first test has done.
	onlyAlone
	unviable
	habits
)

type modelMutant struct {
	*model.Mutant
	line  int
	habit habit
	// harms lists the tests that it fails, or hangs.
	harms []int
	hangs bool
}

func newModel(random *rand.Rand) *world {
	m := &world{}
	count := 3 + random.IntN(10)
	for index := range count {
		id := fmt.Sprint("t", index)
		test := modelTest{Test: model.Test{ID: id, Name: id, File: fmt.Sprint("file", index/4), Function: id}, needs: noTest, spoiledBy: noTest}
		switch quirk := random.IntN(14); {
		case quirk == 0 && index > 0:
			test.needs = random.IntN(index)
		case quirk == 1 && index < count-1:
			test.spoiledBy = index + 1 + random.IntN(count-index-1)
		case quirk == 2:
			test.once = true
		}
		m.tests = append(m.tests, test)
	}
	for file := range 2 {
		lines := 4 + random.IntN(12)
		source := &mutators.Source{Path: fmt.Sprint("source", file), Text: strings.Repeat("keep\n", lines)}
		for line := range lines {
			edit := mutators.Mutant{ID: fmt.Sprint("m", len(m.mutants)), Start: 5 * line, End: 5*line + 4, Function: fmt.Sprint("f", line/3)}
			edit.Replacement = fmt.Sprint(len(m.mutants))
			m.addMutant(random, &model.Mutant{Mutant: edit, Source: source, FirstLine: line + 1, LastLine: line + 1})
		}
	}
	return m
}

func (m *world) addMutant(random *rand.Rand, planted *model.Mutant) {
	mutant := &modelMutant{Mutant: planted, line: len(m.mutants), hangs: random.IntN(6) == 0}
	if random.IntN(3) > 0 {
		mutant.habit = habit(random.IntN(int(habits)))
	}
	m.mutants = append(m.mutants, mutant)
	reached := false
	for index := range m.tests {
		test := &m.tests[index]
		sees := random.IntN(3) == 0 || mutant.habit == unviable
		// The engine cannot tell the first test's memos from the state that it sets up for onlyAlone.
		sees = sees && (index > 0 || mutant.habit != inMemo)
		harmed := sees
		switch mutant.habit {
		case atLoad, breaksLoad:
			sees = false
		case readAsText:
			sees = random.IntN(3) == 0
		case pollutes:
			harmed = reached
		case onlyAlone:
			harmed = sees && index > 0
		}
		if harmed && random.IntN(4) == 0 {
			mutant.harms = append(mutant.harms, index)
		}
		if sees && mutant.habit == inMemo {
			test.memos = append(test.memos, mutant.line)
		} else if sees {
			test.reaches, reached = append(test.reaches, mutant.line), true
		}
	}
}

// addTest appends a test that reaches about half of the code, detects nothing, and on which no other depends.
func (m *world) addTest(random *rand.Rand, test modelTest) {
	id := fmt.Sprint("t", len(m.tests))
	test.Test, test.needs, test.spoiledBy = model.Test{ID: id, Name: id, File: "file0", Function: id}, noTest, noTest
	for _, mutant := range m.mutants {
		if mutant.habit != atLoad && mutant.habit != breaksLoad && mutant.habit != inMemo && random.IntN(2) == 0 {
			test.reaches = append(test.reaches, mutant.line)
		}
	}
	m.tests = append(m.tests, test)
}

// truth is what the whole suite gives from cold, without the tests that fail with no mutant.
func (m *world) truth(mutant *modelMutant) string {
	harmed := slices.ContainsFunc(mutant.harms, func(test int) bool { return m.tests[test].flakeRate == 0 && !m.tests[test].broken })
	switch {
	case mutant.habit == unviable:
		return string(reports.CompileError)
	case mutant.habit == breaksLoad:
		return string(reports.Killed)
	case !harmed || mutant.habit == onlyAlone:
		return undetected
	case mutant.hangs:
		return string(reports.Timeout)
	}
	return string(reports.Killed)
}

const undetected = "undetected"

func (m *world) Refusal() error { return nil }

func (m *world) Site(planted *model.Mutant) model.Site {
	mutant := m.find(planted)
	probe := model.Probe(mutant.line)
	return model.Site{Runs: []model.Span{{First: probe, Last: probe}}, Unswitchable: mutant.habit == unswitchable, Exposed: mutant.habit == readAsText}
}

func (m *world) find(planted *model.Mutant) *modelMutant {
	return m.mutants[slices.IndexFunc(m.mutants, func(mutant *modelMutant) bool { return mutant.Mutant == planted })]
}
