package judge

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"mutbox/internal/model"
)

// slowTest is long enough for a mutant's first tests to be only some of those that reach it, and for the rest to be dear.
const slowTest = 80 * model.Millisecond

// mostPlans is far more than any world needs.
const mostPlans = 50_000

// A runnerKind is one of the ways in which real runners behave.
type runnerKind struct {
	name string
	model.Abilities
	// inOrder runs each chosen test after the others of the suite, and unnamed names no tests.
	inOrder, unnamed bool
}

// A simulation plays the engine and the runner for one policy, over a world.
type simulation struct {
	*world
	runnerKind
	random   *rand.Rand
	testTime model.Duration
	// coldTime is what a plain run takes before its tests.
	coldTime model.Duration
	// lossRate is the chance that a plan runs in a new box. The cursed mutant loses every box.
	lossRate float64
	cursed   *worldMutant
	// needsAllTests fails to load if a test is left out.
	needsAllTests bool
	// shimCrashes fails to load in any run but a baseline.
	shimCrashes bool
	// room, unless zero, is the number of records after which the run is cut short.
	room int
	// wording is what each test says as it fails.
	wording string
	// observe, if set, sees each plan, and may change its event.
	observe func(model.Plan, *model.Event)

	records  []model.Record
	testsRun int
	// baselineTests counts those of them that ran for the baseline.
	baselineTests int
	// groupsRun counts those of the plans that ran the whole suite for a group.
	plans, groupsRun int
	boxes            map[int]int
	// badLoads has the tests that fail in a worker's warm process.
	badLoads map[[2]int]map[int]bool
	// switched and written hold the mutants that were tried in each way, and flaked the tests that failed by chance.
	switched, written map[*worldMutant]bool
	flaked            map[string]bool
}

func newSimulation(w *world, random *rand.Rand, kind runnerKind) *simulation {
	return &simulation{
		world: w, runnerKind: kind, random: random, testTime: slowTest, boxes: map[int]int{}, badLoads: map[[2]int]map[int]bool{},
		switched: map[*worldMutant]bool{}, written: map[*worldMutant]bool{}, flaked: map[string]bool{},
	}
}

func (s *simulation) options(workers int) Options {
	options := Options{Abilities: s.Abilities, Workers: workers, FlakyRuns: 2, TimeoutMultiplier: 2}
	options.Diagnose = func(baseline model.Outcome) error { return fmt.Errorf("the baseline fails in %q", baseline.Test) }
	for _, mutant := range s.mutants {
		options.Mutants = append(options.Mutants, mutant.Mutant)
	}
	return options
}

// drive gives each idle worker its plan, and lets a random one finish, until the policy is done or the room is full.
func (s *simulation) drive(p *Policy) error {
	plans := make([]*model.Plan, len(p.workers))
	for {
		var busy []int
		for worker := range plans {
			if plans[worker] == nil {
				if plan, given := p.Next(worker); given {
					plans[worker] = &plan
				}
			}
			if plans[worker] != nil {
				busy = append(busy, worker)
			}
		}
		for _, finding := range p.Findings() {
			if record, isRecord := finding.(model.Record); isRecord {
				if s.records = append(s.records, record); len(s.records) == s.room {
					p.Close()
					return nil
				}
			}
		}
		if done, err := p.Done(); done {
			p.Close()
			return err
		}
		if s.plans > mostPlans {
			p.Close()
			return errors.New("the policy goes round in circles")
		}
		if len(busy) == 0 {
			return errors.New("the policy is not done, but has no plan")
		}
		worker := busy[s.random.IntN(len(busy))]
		p.Apply(s.run(worker, *plans[worker]))
		plans[worker] = nil
	}
}

func (s *simulation) run(worker int, plan model.Plan) model.Event {
	if s.random.Float64() < s.lossRate || plan.Isolated {
		s.boxes[worker]++
	}
	event := model.Event{Worker: worker, Box: s.boxes[worker], Server: 1}
	active, parses := s.activeIn(plan)
	parses = parses && (!s.needsAllTests || plan.Tests == nil && len(plan.Skip) == 0) && (!s.shimCrashes || plan.Describe)
	has := func(habits ...habit) bool {
		return slices.ContainsFunc(active, func(mutant *worldMutant) bool { return slices.Contains(habits, mutant.habit) })
	}
	before := s.testsRun
	if s.plans++; plan.Group != nil && plan.Tests == nil {
		s.groupsRun++
	}
	switch {
	case slices.Contains(active, s.cursed) || slices.ContainsFunc(plan.Then, func(step model.Step) bool { return s.cursed != nil && step.Mutant == s.cursed.Mutant }):
		event.Lost = errors.New("the box is lost")
	case plan.Mode == model.Warm && has(atLoad, breaksLoad, refusesWarm), plan.Mode != model.Plain && has(unviable):
		event.Kind = model.Inconclusive
	case has(unviable):
		event.Kind = model.Unviable
	case !parses || has(breaksLoad):
		event.Kind, event.LoadFailed, event.Finished = model.Failed, !s.unnamed, true
	default:
		p := process{simulation: s, plan: plan, ran: map[int]bool{}, inLibrary: map[int]int{}, wrongValues: map[*worldMutant]bool{}, lines: map[int]bool{}, badLoad: s.load(worker, plan.Mode)}
		event.Outcome = p.runTests(active)
		event.Then = p.takeSteps(event.Outcome, active)
	}
	if plan.Title != "" {
		s.baselineTests += s.testsRun - before
	}
	if s.unnamed {
		event.Test, event.Results, event.Tests, event.Runner, event.Finished = "", nil, nil, "", event.Kind != model.TimedOut
	}
	event.Took = model.Duration(1+s.testsRun-before) * s.testTime / 10
	if plan.Mode == model.Plain {
		event.Took += s.coldTime
	}
	if event.Wall = event.Took; event.Kind == model.TimedOut {
		event.Wall = model.Second
	}
	if s.observe != nil {
		s.observe(plan, &event)
	}
	return event
}

// load returns the tests that fail after this load of the project.
func (s *simulation) load(worker int, mode model.Mode) map[int]bool {
	server := [2]int{worker, s.boxes[worker]}
	if bad := s.badLoads[server]; bad != nil && mode == model.Warm {
		return bad
	}
	bad := map[int]bool{}
	for index, test := range s.tests {
		bad[index] = test.loadFlakeRate > 0 && s.random.Float64() < test.loadFlakeRate
	}
	if mode == model.Warm {
		s.badLoads[server] = bad
	}
	return bad
}

// activeIn returns the mutants that are in force. A file names them by number.
func (s *simulation) activeIn(plan model.Plan) (active []*worldMutant, parses bool) {
	if plan.Mutant != nil {
		mutant := s.find(plan.Mutant)
		s.switched[mutant] = true
		if mutant.habit != readAsText && mutant.habit != unswitchable {
			active = append(active, mutant)
		}
	}
	for _, text := range plan.Files {
		for _, line := range strings.Fields(strings.ReplaceAll(string(text), "keep", "")) {
			index, err := strconv.Atoi(line)
			if err != nil {
				return nil, false
			}
			active, s.written[s.mutants[index]] = append(active, s.mutants[index]), true
		}
	}
	slices.SortFunc(active, func(a, b *worldMutant) int { return a.line - b.line })
	return active, true
}

// A process holds what the earlier tests of one plan have left behind.
type process struct {
	*simulation
	plan                model.Plan
	ran, lines, badLoad map[int]bool
	rewound             bool
	// inLibrary counts the runs of every test, since no rewind reaches a library.
	inLibrary map[int]int
	// wrongValues has the mutants that have left theirs in a library.
	wrongValues map[*worldMutant]bool
}

func (p *process) order() (order []int) {
	for _, wanted := range p.plan.Tests {
		order = append(order, slices.IndexFunc(p.tests, func(test worldTest) bool { return test.ID == wanted.ID }))
	}
	if p.plan.Tests != nil && !p.keepsOrder() {
		return order
	}
	last := len(p.tests) - 1
	if order != nil {
		last = slices.Max(order)
	}
	repeats := slices.DeleteFunc(order, func(test int) bool { return test != last })
	order = nil
	for index, test := range p.tests[:last+1] {
		isWithin := p.plan.Within == nil || slices.Contains(p.plan.Beside, test.Test) ||
			slices.ContainsFunc(p.plan.Within, func(wanted model.Test) bool { return wanted.File == test.File })
		if isWithin && !slices.Contains(p.plan.Quarantined, test.ID) && !slices.Contains(p.plan.Skip, test.ID) {
			order = append(order, index)
		}
	}
	return append(order, repeats[min(1, len(repeats)):]...)
}

func (p *process) keepsOrder() bool {
	backwards := p.plan.Trace && p.plan.KeepGoing && !p.plan.Describe
	return p.inOrder && p.plan.Mode != model.Plain && !backwards
}

func (p *process) runTests(active []*worldMutant) model.Outcome {
	outcome := p.loaded()
	for _, index := range p.order() {
		id := p.tests[index].ID
		outcome.Remembers = outcome.Remembers || p.tests[index].memoInLibrary && p.inLibrary[index] > 0
		kind, trace := p.runTest(index, active)
		if known, isKnown := p.plan.Known[id]; isKnown && p.Renews {
			known.Probes, known.Borrowed = trace.Probes, true
			trace = known
		}
		if _, traced := outcome.Traces[id]; p.plan.Trace && !traced {
			outcome.Traces[id] = trace
		}
		for member, m := range p.plan.Group {
			if anyWithin(trace.Probes, m.Watch) {
				outcome.Reached[id] = append(outcome.Reached[id], member)
			}
		}
		result := model.Result{Test: id, Status: model.TestPassed, Time: model.Budget{Wall: p.testTime}}
		if kind != model.Passed {
			result.Status, result.Message = model.TestFailed, p.wording
			if outcome.Test == "" || kind == model.TimedOut {
				outcome.Kind, outcome.Test, outcome.Message = kind, id, p.wording
			}
		}
		if kind == model.TimedOut || kind == model.Failed && !p.plan.KeepGoing {
			return outcome
		}
		outcome.Results = append(outcome.Results, meddle(result, index, active)...)
	}
	outcome.Finished = true
	return outcome
}

// meddle returns the results that take the place of one test's.
func meddle(result model.Result, test int, active []*worldMutant) []model.Result {
	for _, mutant := range active {
		switch {
		case !slices.Contains(mutant.harms, test):
		case mutant.habit == skipsTests:
			result.Status = model.TestSkipped
		case mutant.habit == dropsTests:
			return nil
		case mutant.habit == addsCases:
			return []model.Result{result, {Test: result.Test + " again", Status: model.TestPassed}}
		}
	}
	return []model.Result{result}
}

func (p *process) loaded() model.Outcome {
	outcome := model.Outcome{Kind: model.Passed, Traces: map[string]model.Trace{}, Reached: map[string][]int{}, InOrder: p.keepsOrder()}
	for _, mutant := range p.mutants {
		if p.plan.Trace && (mutant.habit == atLoad || mutant.habit == breaksLoad) {
			outcome.Load = append(outcome.Load, model.Probe(mutant.line))
		}
	}
	if p.plan.Describe {
		outcome.Runner, outcome.Map = "simulation", p.world
		for _, test := range p.tests {
			outcome.Tests = append(outcome.Tests, test.Test)
		}
	}
	return outcome
}

// takeSteps follows the first tests. A rewound process forgets its memos and globals, but not what a library holds:
// that is why a test fails when it runs again.
func (p *process) takeSteps(last model.Outcome, active []*worldMutant) (taken []model.Outcome) {
	if !p.plan.Rewind && len(last.Results) > 0 {
		return nil
	}
	plan, failed := p.plan, last.Test
	for _, step := range plan.Then {
		if last.Kind == model.TimedOut || plan.Rewind && slices.ContainsFunc(slices.Collect(maps.Keys(p.ran)), func(test int) bool { return p.tests[test].leaves }) {
			break
		}
		if step.If != 0 && last.Kind != step.If {
			last, taken = model.Outcome{}, append(taken, model.Outcome{})
			continue
		}
		p.plan = model.Plan{Mode: plan.Mode, Mutant: step.Mutant, Tests: step.Tests, KeepGoing: step.KeepGoing}
		if step.Tests == nil {
			p.plan.Tests = []model.Test{{ID: failed}}
		}
		// A memo keeps the mutant's result after the mutant is off.
		kept := slices.DeleteFunc(slices.Clone(active), func(mutant *worldMutant) bool { return plan.Rewind || mutant.habit != inMemo })
		if p.rewound = plan.Rewind; p.rewound {
			clear(p.lines)
			maps.DeleteFunc(p.ran, func(test int, _ bool) bool { return !p.tests[test].once })
		}
		active, _ = p.activeIn(p.plan)
		if last = (model.Outcome{}); plan.Mode != model.Warm || len(active) == 0 || !slices.Contains([]habit{refusesWarm, unviable}, active[0].habit) {
			active = append(active, kept...)
			last = p.runTests(active)
		}
		failed, taken = cmp.Or(last.Test, failed), append(taken, last)
		if step.Mutant == nil && last.Kind != model.Passed {
			break
		}
	}
	return taken
}

func masked(m *worldMutant, by habit, active []*worldMutant) bool {
	return slices.ContainsFunc(active, func(masker *worldMutant) bool {
		if masker.habit != by || masker.victim == nil {
			return false
		}
		return masker.victim == m || by == turnsOff && m.habit == inBody && m.Source == masker.victim.Source && m.Function == masker.victim.Function
	})
}

func (p *process) trace(index int, active []*worldMutant) (trace model.Trace) {
	test := p.tests[index]
	if index == 0 {
		trace.State = []string{"shared"}
	}
	if test.writes {
		trace.Written = []string{"keep"}
	}
	if test.leaves {
		trace.Left = []string{"file"}
	}
	for _, line := range slices.Sorted(slices.Values(slices.Concat(test.reaches, test.memos))) {
		mutant := p.mutants[line]
		if masked(mutant, turnsOff, active) {
			continue
		}
		if mutant.habit != inMemo || !p.lines[line] {
			trace.Probes = append(trace.Probes, model.Probe(line))
		}
		if mutant.habit == inMemo && !p.lines[line] {
			trace.State = append(trace.State, fmt.Sprint("memo", line))
		}
		if mutant.habit == onlyAlone && slices.Contains(mutant.harms, index) && !p.ran[0] {
			trace.State = append(trace.State, "shared")
		}
		p.lines[line] = true
	}
	return trace
}

func (p *process) isDormant(mutant *worldMutant, running int, active []*worldMutant) bool {
	undone := false
	for index, test := range p.tests {
		undone = undone || p.ran[index] && mutant.isUndoneBy(test)
	}
	isSkipped := slices.ContainsFunc(active, func(other *worldMutant) bool {
		return other.habit == skipsTests && slices.Contains(other.harms, running)
	})
	return undone || isSkipped || mutant.habit >= skipsTests || mutant.habit == pollutes && !p.lines[mutant.line] || mutant.habit == onlyAlone && p.ran[0] ||
		mutant.habit == differsFromLibraryMemo && p.inLibrary[running] == 0 || mutant.habit == afterLibrarySetting && p.inLibrary[len(p.tests)-1] == 0 ||
		mutant.habit == leavesWrongValue && p.wrongValues[mutant] ||
		mutant.habit == differsFromText && p.plan.Mutant == nil || masked(mutant, turnsOff, active) || masked(mutant, cancels, active)
}

func (p *process) runTest(index int, active []*worldMutant) (model.Kind, model.Trace) {
	p.testsRun++
	test, kind, trace := p.tests[index], model.Passed, p.trace(index, active)
	if test.broken || test.needs != noTest && !p.ran[test.needs] || p.ran[test.spoiledBy] || test.once && p.ran[index] {
		kind = model.Failed
	}
	if p.badLoad[index] || test.flakeRate > 0 && p.random.Float64() < test.flakeRate {
		kind = model.Failed
		// A group that fails is only halved. A failure in the backward run, in a repeat or in a rewound step may have another cause.
		if len(active) <= 1 && !p.ran[index] && !p.rewound && (!p.plan.KeepGoing || p.plan.Describe) && (len(p.plan.Files) == 0 || p.plan.Mode == model.Plain) {
			p.flaked[test.ID] = true
		}
	}
	for _, mutant := range active {
		if slices.Contains(mutant.harms, index) && !p.isDormant(mutant, index, active) {
			kind = model.Failed
			if mutant.hangs {
				kind = model.TimedOut
			}
		}
		// A test that looks for the value also puts it right.
		p.wrongValues[mutant] = p.wrongValues[mutant] || slices.Contains(test.reaches, mutant.line) && !slices.Contains(mutant.harms, index)
	}
	if p.inLibrary[index]++; test.mostRuns > 0 && p.inLibrary[index] > test.mostRuns {
		kind = model.Failed
	}
	p.ran[index] = true
	return kind, trace
}
