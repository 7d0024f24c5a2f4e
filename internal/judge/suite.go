package judge

import (
	"slices"

	"mutbox/internal/model"
)

// trustedPasses is how often a test must pass before its kills need no repeat. A test that fails one time in twenty
// has less than one chance in two thousand of getting that far.
const trustedPasses = 150

// A suite is the tests in their own order, with how far each is trusted. Tests are known by their index.
type suite struct {
	tests []model.Test
	index map[string]int
	// status and cost are from the plain baseline. total is the sum of the costs, and coldRun the time of the whole command.
	status         []model.Status
	cost           []model.Duration
	total, coldRun model.Duration

	// passes counts each test's passes, and loads those that each came after a new load of the project.
	passes, loads []int
	// commandPasses counts the passes of the whole suite from cold.
	commandPasses int
	// shaky tests are steady with no mutant, but have failed once with one and then passed.
	shaky map[int]bool
	// spoiled counts, for each test, the shared processes that have ended after it since one last went on.
	// calm counts the controls of a search that have passed since one last failed.
	spoiled     map[int]int
	calm        int
	quarantined map[int]model.Quarantine
	// skip has the IDs of the quarantined tests. It only grows.
	skip []string
	// command is set once a command that names no tests has failed by chance.
	command *model.Quarantine
}

func newSuite(tests []model.Test) *suite {
	s := &suite{
		tests: tests, index: make(map[string]int, len(tests)), shaky: map[int]bool{}, spoiled: map[int]int{}, quarantined: map[int]model.Quarantine{},
		status: make([]model.Status, len(tests)), cost: make([]model.Duration, len(tests)), passes: make([]int, len(tests)), loads: make([]int, len(tests)),
	}
	for index, test := range tests {
		s.index[test.ID] = index
	}
	return s
}

// pick returns the tests at these indices. It is never nil, which would mean the whole suite.
func (s *suite) pick(indices []int) []model.Test {
	tests := make([]model.Test, len(indices))
	for i, index := range indices {
		tests[i] = s.tests[index]
	}
	return tests
}

func (s *suite) timeOf(tests []int) (total model.Duration) {
	for _, test := range tests {
		total += s.cost[test]
	}
	return total
}

// countPasses returns the tests that passed, each once.
func (s *suite) countPasses(outcome model.Outcome, mode model.Mode) (passed []int) {
	for _, step := range slices.Concat([]model.Outcome{outcome}, outcome.Then) {
		for _, result := range step.Results {
			if index, known := s.index[result.Test]; known && result.Status != model.TestFailed {
				s.passes[index]++
				passed = append(passed, index)
			}
		}
	}
	slices.Sort(passed)
	passed = slices.Compact(passed)
	if mode != model.Warm {
		for _, index := range passed {
			s.loads[index]++
		}
	}
	if mode == model.Plain && outcome.Kind == model.Passed {
		s.commandPasses++
	}
	return passed
}

// countRun counts the suite's tests that ran for a verdict, up to the one that failed. A test counts once,
// however many stages and repeats it was in.
func (s *suite) countRun(outcomes ...model.Outcome) int {
	ran := map[int]bool{}
	note := func(id string) {
		if index, known := s.index[id]; known {
			ran[index] = true
		}
	}
	for _, outcome := range outcomes {
		note(outcome.Test)
		for _, result := range outcome.Results {
			if result.Test == outcome.Test {
				break
			}
			if result.Status != model.TestSkipped {
				note(result.Test)
			}
		}
	}
	return len(ran)
}

// proven reports whether a test's kills stand without a repeat.
func (s *suite) proven(test int) bool { return s.passes[test] >= trustedPasses && !s.shaky[test] }

// quarantine marks a test, or the whole command, as quarantined, and reports whether that is new.
func (s *suite) quarantine(quarantined model.Quarantine) bool {
	index, known := s.index[quarantined.Test]
	if !known {
		first := s.command == nil
		s.command = &quarantined
		return first
	}
	if _, already := s.quarantined[index]; already {
		return false
	}
	s.quarantined[index] = quarantined
	s.skip = append(slices.Clip(s.skip), quarantined.Test)
	return true
}

func (s *suite) isQuarantined(id string) bool {
	index, known := s.index[id]
	_, quarantined := s.quarantined[index]
	return known && quarantined
}

// trusted returns the given tests without the quarantined ones. The caller must not change the list.
func (s *suite) trusted(tests []int) []int {
	if len(s.quarantined) == 0 {
		return slices.Clip(tests)
	}
	return slices.DeleteFunc(slices.Clone(tests), func(test int) bool { _, quarantined := s.quarantined[test]; return quarantined })
}

// upTo returns the trusted tests from the start of the suite to this one, in a new list.
func (s *suite) upTo(last int) []int {
	all := make([]int, last+1)
	for test := range all {
		all[test] = test
	}
	return s.trusted(all)
}

func (s *suite) all() []int { return s.upTo(len(s.tests) - 1) }

// casesAround returns the further cases of a test's function: those that follow it, and then those before it.
func (s *suite) casesAround(test int) (cases []int) {
	for _, step := range []int{1, -1} {
		for other := test + step; other >= 0 && other < len(s.tests) && s.tests[other].Function == s.tests[test].Function; other += step {
			cases = append(cases, other)
		}
	}
	return cases
}

// inFileOf returns those of the tests that are in the same file as one.
func (s *suite) inFileOf(one int, tests []int) []int {
	return slices.DeleteFunc(slices.Clone(tests), func(test int) bool { return s.tests[test].File != s.tests[one].File })
}

// files returns those of some tests.
func (s *suite) files(tests []int) map[string]bool {
	files := map[string]bool{}
	for _, test := range tests {
		files[s.tests[test].File] = true
	}
	return files
}

// inFiles returns those of the tests that are in one of some files.
func (s *suite) inFiles(files map[string]bool, tests []int) []int {
	return slices.DeleteFunc(slices.Clone(tests), func(test int) bool { return !files[s.tests[test].File] })
}

// flakeSeen reports whether any test has both failed and passed with no mutant.
func (s *suite) flakeSeen() bool {
	for _, quarantined := range s.quarantined {
		if quarantined.Failures < quarantined.Runs {
			return true
		}
	}
	return s.command != nil
}

// commandFailureRate estimates how often a command that names no tests fails by chance.
func (s *suite) commandFailureRate() float64 {
	if s.command == nil {
		return 0
	}
	return float64(s.command.Failures+1) / float64(s.command.Runs+2)
}

// hasJust reports whether a run had the baseline's outcomes for these tests, in any order, and no others.
func (s *suite) hasJust(tests []int, results []model.Result) bool {
	return s.ranAsInBaseline(tests, slices.SortedFunc(slices.Values(results), func(a, b model.Result) int { return s.index[a.Test] - s.index[b.Test] }))
}

// asInBaseline reports whether a run of the whole suite had the baseline's tests and outcomes.
func (s *suite) asInBaseline(results []model.Result) bool {
	same := 0
	for _, result := range results {
		index, known := s.index[result.Test]
		if !s.isQuarantined(result.Test) {
			if !known || result.Status != s.status[index] {
				return false
			}
			same++
		}
	}
	return same == len(s.tests)-len(s.skip)
}
