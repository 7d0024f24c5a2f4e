package judge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"mutbox/internal/model"
)

const noTest = -1

// A world is a project in memory. Each mutant has a line of its own, whose probe is the mutant's index.
type world struct {
	tests   []worldTest
	mutants []*worldMutant
	// wholeOnly and unproven are what its runner says of every mutant.
	wholeOnly, unproven bool
	// buildsOnce says that its runner knows which mutants do not compile, and that groups are dear.
	buildsOnce bool
	// seenBy is what it says of the files that can notice a mutant.
	seenBy map[string]bool
}

type worldTest struct {
	model.Test
	// reaches lists the lines that it always runs, and memos those that it runs unless its process has their result.
	reaches, memos []int
	// needs must have run before it in its process, and spoiledBy must not.
	needs, spoiledBy int
	// once fails when it runs again in one process.
	once, broken bool
	// mostRuns, unless zero, is how often it can run in one process before a library refuses.
	mostRuns int
	// flakeRate is its chance to fail in each run, and loadFlakeRate that of failing in all runs after one load.
	flakeRate, loadFlakeRate float64
	// writes says that it writes a global, leaves that it leaves a file, and readsText that it reads the sources.
	writes, leaves, readsText bool
	// memoInLibrary says that a library keeps its first result, so that it runs less code from then on.
	memoInLibrary bool
}

func (t worldTest) steady() bool { return t.flakeRate == 0 && t.loadFlakeRate == 0 && !t.broken }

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
	// differsFromText fails the tests that read the sources, but only while it is switched on and not in its file.
	differsFromText
	// pollutes fails a test that comes after one that runs it.
	pollutes
	// onlyAlone fails a test that sets up shared state, which in the suite the first test has done.
	onlyAlone
	// overwritten fails a test unless an earlier one has written a global, and madeUpFor unless one has left a file.
	overwritten
	madeUpFor
	// turnsOff keeps the tests from reaching the mutants of one function, and cancels undoes what one other mutant does.
	turnsOff
	cancels
	unviable
	habits

	// The random worlds have none of the rest, which fail a test only through what a library holds in its process:
	// the test's own result from an earlier run, or a setting that the suite's last test makes.
	differsFromLibraryMemo
	afterLibrarySetting
	// leavesWrongValue fails a test unless another has run it before in that process, and left its value in a library.
	leavesWrongValue
	// These fail nothing. They make the tests that they harm skip, vanish, or gain a further case.
	skipsTests
	dropsTests
	addsCases
)

type worldMutant struct {
	*model.Mutant
	line  int
	habit habit
	// harms lists the tests that it fails, or hangs.
	harms []int
	hangs bool
	// usedAt, unless nil, is the line that uses the result of a mutant at load.
	usedAt *model.Span
	// victim is the mutant that it masks.
	victim *worldMutant
}

func newWorld(random *rand.Rand) *world {
	w := &world{}
	count := 3 + random.IntN(10)
	for index := range count {
		id := fmt.Sprint("t", index)
		test := worldTest{Test: model.Test{ID: id, Name: id, File: fmt.Sprint("file", index/4), Function: id}, needs: noTest, spoiledBy: noTest}
		switch quirk := random.IntN(16); {
		case quirk == 0 && index > 0:
			test.needs = random.IntN(index)
		case quirk == 1 && index < count-1:
			test.spoiledBy = index + 1 + random.IntN(count-index-1)
		case quirk == 2:
			test.once = true
		case quirk == 3:
			test.writes = true
		case quirk == 4:
			test.leaves = true
		case quirk == 5:
			test.readsText = true
		}
		w.tests = append(w.tests, test)
	}
	for file := range 2 {
		lines := 4 + random.IntN(20)
		source := &model.Source{Path: fmt.Sprint("source", file), Text: strings.Repeat("keep\n", lines)}
		for line := range lines {
			edit := model.Edit{ID: fmt.Sprint("m", len(w.mutants)), Start: 5 * line, End: 5*line + 4, Function: fmt.Sprint("f", line/3)}
			edit.Replacement = fmt.Sprint(len(w.mutants))
			w.addMutant(random, &model.Mutant{Mutant: edit, Source: source, FirstLine: line + 1, LastLine: line + 1})
		}
	}
	// Each has a victim of its own: two groups promise nothing against two that cancel the same mutant.
	for i, victim := range random.Perm(len(w.mutants)) {
		if masker := w.mutants[i]; w.mutants[victim].habit == inBody || w.mutants[victim].habit == pollutes && masker.habit == cancels {
			masker.victim = w.mutants[victim]
		}
	}
	return w
}

func (w *world) addMutant(random *rand.Rand, planted *model.Mutant) {
	mutant := &worldMutant{Mutant: planted, line: len(w.mutants), hangs: random.IntN(6) == 0}
	if random.IntN(3) > 0 {
		mutant.habit = habit(random.IntN(int(habits)))
	}
	w.mutants = append(w.mutants, mutant)
	reached := false
	for index := range w.tests {
		test := &w.tests[index]
		sees := random.IntN(3) == 0 || mutant.habit == unviable
		// The policy cannot tell the first test's memos from the state that it sets up for onlyAlone.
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
		case differsFromText:
			harmed = sees && test.readsText
		case overwritten, madeUpFor:
			harmed = sees && slices.ContainsFunc(w.tests[:index], mutant.isUndoneBy)
		case turnsOff, cancels:
			harmed = false
		}
		if harmed && random.IntN(3) == 0 {
			mutant.harms = append(mutant.harms, index)
		}
		if sees && mutant.habit == inMemo {
			test.memos = append(test.memos, mutant.line)
		} else if sees {
			test.reaches, reached = append(test.reaches, mutant.line), true
		}
	}
}

func (m *worldMutant) isUndoneBy(test worldTest) bool {
	return m.habit == overwritten && test.writes || m.habit == madeUpFor && test.leaves
}

// addTest appends a test that reaches about half of the code, detects nothing, and on which no other depends.
func (w *world) addTest(random *rand.Rand, test worldTest) {
	id := fmt.Sprint("t", len(w.tests))
	test.Test, test.needs, test.spoiledBy = model.Test{ID: id, Name: id, File: "file0", Function: id}, noTest, noTest
	for _, mutant := range w.mutants {
		if mutant.habit != atLoad && mutant.habit != breaksLoad && mutant.habit != inMemo && random.IntN(2) == 0 {
			test.reaches = append(test.reaches, mutant.line)
		}
	}
	w.tests = append(w.tests, test)
}

const undetected = "undetected"

// truth is what the whole suite gives from cold, without the tests that fail with no mutant.
func (w *world) truth(mutant *worldMutant) model.VerdictStatus {
	harmed := slices.ContainsFunc(mutant.harms, func(test int) bool { return w.tests[test].steady() })
	switch {
	case mutant.habit == unviable:
		return model.CompileError
	case mutant.habit == breaksLoad:
		return model.Killed
	case mutant.habit == leavesWrongValue && slices.Contains(mutant.harms, slices.IndexFunc(w.tests, func(test worldTest) bool { return slices.Contains(test.reaches, mutant.line) })):
		return model.Killed
	case !harmed || slices.Contains([]habit{onlyAlone, differsFromText, overwritten, madeUpFor}, mutant.habit) || mutant.habit > habits:
		return undetected
	case mutant.hangs:
		return model.Timeout
	}
	return model.Killed
}

func (w *world) Refusal() error { return nil }

func (w *world) Site(planted *model.Mutant) model.Site {
	mutant := w.find(planted)
	probe := model.Probe(mutant.line)
	site := model.Site{
		Runs: []model.Span{{First: probe, Last: probe}}, Unswitchable: mutant.habit == unswitchable,
		Exposed: mutant.habit == readAsText || mutant.habit == differsFromText, WholeOnly: w.wholeOnly, Unproven: w.unproven, SeenBy: w.seenBy,
	}
	if mutant.usedAt != nil {
		site.Users = []model.Span{*mutant.usedAt}
	}
	if site.WholeIsCheap, site.UncoveredIsCheap = w.buildsOnce, w.buildsOnce; w.buildsOnce && mutant.habit == unviable {
		site.Rejection = "it does not compile"
	}
	for _, test := range w.tests {
		if test.readsText && mutant.habit == differsFromText {
			site.ExposedTo = append(site.ExposedTo, test.ID)
		}
	}
	return site
}

func (w *world) find(planted *model.Mutant) *worldMutant {
	index, _ := strconv.Atoi(planted.Replacement)
	return w.mutants[index]
}
