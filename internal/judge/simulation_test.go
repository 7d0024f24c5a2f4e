package judge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A simulation is the runner, the boxes and the observer of one run over a model.
type simulation struct {
	*world
	modes []model.Mode
	// lossRate is the chance that a job loses its box, though never twice in a row. The cursed mutant always does.
	lossRate float64
	cursed   *modelMutant
	// room, unless zero, is one more than the number of records that the observer takes.
	room int

	mu        sync.Mutex
	random    *rand.Rand
	justLost  map[int]bool
	openBoxes int
	records   []model.Record
	// switched and written hold the mutants that were tried in each way, and flaked the tests that failed by chance.
	switched, written map[*modelMutant]bool
	flaked            map[string]bool
}

var errJournalFull = errors.New("the journal is full")

func newSimulation(m *world, random *rand.Rand, modes []model.Mode) *simulation {
	return &simulation{
		world: m, modes: modes, random: random, justLost: map[int]bool{},
		switched: map[*modelMutant]bool{}, written: map[*modelMutant]bool{}, flaked: map[string]bool{},
	}
}

func (s *simulation) options(workers int) Options {
	options := Options{Runner: s, Start: s.start, Workers: workers, FlakyRuns: 2, TimeoutMultiplier: 2, Observer: s, Log: slog.New(slog.DiscardHandler)}
	for _, mutant := range s.mutants {
		options.Mutants = append(options.Mutants, mutant.Mutant)
	}
	return options
}

func (s *simulation) Notice(string)                              {}
func (s *simulation) Stage(string)                               {}
func (s *simulation) Ready(model.Baseline)                       {}
func (s *simulation) Modes() []model.Mode                        { return s.modes }
func (s *simulation) Program(lang.Box, []string) sandbox.Program { return sandbox.Program{} }
func (s *simulation) Diagnose(baseline model.Outcome) error {
	return fmt.Errorf("the baseline fails in %q", baseline.Test)
}

func (s *simulation) Record(record model.Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.records)+1 == s.room {
		return errJournalFull
	}
	s.records = append(s.records, record)
	return nil
}

type simulatedBox struct {
	*simulation
	server int
}

func (s *simulation) start(context.Context) (Box, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.openBoxes++
	return &simulatedBox{s, 1 + s.random.IntN(1000)}, nil
}

func (b *simulatedBox) Paths() sandbox.Paths { return sandbox.Paths{} }

func (b *simulatedBox) Run(ctx context.Context, _ sandbox.Job) (sandbox.Result, error) {
	return sandbox.Result{Server: b.server}, ctx.Err()
}

func (b *simulatedBox) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.openBoxes--
	return nil
}

func (s *simulation) Run(ctx context.Context, box lang.Box, trial model.Trial) (model.Outcome, error) {
	if _, err := box.Run(ctx, sandbox.Job{}); err != nil {
		return model.Outcome{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	active, parses := s.activeIn(trial)
	s.justLost[box.Worker()] = !s.justLost[box.Worker()] && s.random.Float64() < s.lossRate
	if s.justLost[box.Worker()] || slices.Contains(active, s.cursed) {
		return model.Outcome{Kind: model.Failed}, fmt.Errorf("simulated: %w", sandbox.ErrLost)
	}
	has := func(habits ...habit) bool {
		return slices.ContainsFunc(active, func(mutant *modelMutant) bool { return slices.Contains(habits, mutant.habit) })
	}
	switch {
	case trial.Mode == model.Warm && has(atLoad, breaksLoad, refusesWarm), trial.Mode != model.Plain && has(unviable):
		return model.Outcome{Kind: model.Inconclusive}, nil
	case has(unviable):
		return model.Outcome{Kind: model.Unviable}, nil
	case !parses || has(breaksLoad):
		return model.Outcome{Kind: model.Failed, LoadFailed: true}, nil
	}
	p := process{simulation: s, trial: trial, ran: map[int]bool{}, lines: map[int]bool{}}
	return p.runTests(active), nil
}

// activeIn returns the mutants that are in force. A file names them by number.
func (s *simulation) activeIn(trial model.Trial) (active []*modelMutant, parses bool) {
	if trial.Mutant != nil {
		mutant := s.find(trial.Mutant)
		s.switched[mutant] = true
		if mutant.habit != readAsText && mutant.habit != unswitchable {
			active = append(active, mutant)
		}
	}
	for _, text := range trial.Files {
		for _, line := range strings.Fields(strings.ReplaceAll(string(text), "keep", "")) {
			index, err := strconv.Atoi(line)
			if err != nil {
				return nil, false
			}
			active, s.written[s.mutants[index]] = append(active, s.mutants[index]), true
		}
	}
	return active, true
}

// A process holds what earlier tests of one trial have left behind.
type process struct {
	*simulation
	trial      model.Trial
	ran, lines map[int]bool
}

func (p *process) order() (order []int) {
	for _, wanted := range p.trial.Tests {
		order = append(order, slices.IndexFunc(p.tests, func(test modelTest) bool { return test.ID == wanted.ID }))
	}
	for index, test := range p.tests {
		if p.trial.Tests == nil && !slices.Contains(p.trial.Skip, test.ID) {
			order = append(order, index)
		}
	}
	return order
}

func (p *process) runTests(active []*modelMutant) model.Outcome {
	outcome := p.loaded()
	for at, index := range p.order() {
		id := p.tests[index].ID
		kind, trace := p.runTest(index, active)
		if _, traced := outcome.Traces[id]; p.trial.Trace && !traced {
			outcome.Traces[id] = trace
		}
		result := model.Result{Test: id, Status: model.TestPassed, Time: sandbox.Budget{Wall: time.Millisecond}}
		if kind != model.Passed {
			result.Status = model.TestFailed
			if outcome.Test == "" || kind == model.TimedOut {
				outcome.Kind, outcome.Test = kind, id
			}
		}
		switch {
		case kind == model.TimedOut:
			outcome.Wall = time.Second
			return outcome
		case kind == model.Failed && at == 0 && p.trial.Repeats > 0:
			outcome.Results = append(outcome.Results, result)
			outcome.Repeated, outcome.Controlled = p.repeatFailure(index, active)
			return outcome
		case kind == model.Failed && !p.trial.KeepGoing:
			return outcome
		}
		outcome.Results = append(outcome.Results, result)
	}
	outcome.Finished = true
	return outcome
}

func (p *process) loaded() model.Outcome {
	outcome := model.Outcome{Kind: model.Passed, Traces: map[string]model.Trace{}}
	for _, mutant := range p.mutants {
		if p.trial.Trace && (mutant.habit == atLoad || mutant.habit == breaksLoad) {
			outcome.Load = append(outcome.Load, model.Probe(mutant.line))
		}
	}
	if p.trial.Describe {
		outcome.Runner, outcome.Map = "model", p.world
		for _, test := range p.tests {
			outcome.Tests = append(outcome.Tests, test.Test)
		}
	}
	return outcome
}

func (p *process) repeatFailure(index int, active []*modelMutant) (repeated, controlled bool) {
	controlled = p.trial.Mode == model.Warm
	if controlled {
		// A memo keeps the mutant's result after the mutant is off.
		lingering := slices.DeleteFunc(slices.Clone(active), func(mutant *modelMutant) bool { return mutant.habit != inMemo })
		if kind, _ := p.runTest(index, lingering); kind != model.Passed {
			return false, false
		}
	}
	for range p.trial.Repeats {
		if kind, _ := p.runTest(index, active); kind != model.Failed {
			return false, false
		}
	}
	return true, controlled
}

func (p *process) runTest(index int, active []*modelMutant) (model.Kind, model.Trace) {
	test, kind := p.tests[index], model.Passed
	var trace model.Trace
	if index == 0 {
		trace.State = []string{"shared"}
	}
	for _, line := range slices.Sorted(slices.Values(slices.Concat(test.reaches, test.memos))) {
		mutant := p.mutants[line]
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
	if test.broken || test.needs != noTest && !p.ran[test.needs] || p.ran[test.spoiledBy] || test.once && p.ran[index] {
		kind = model.Failed
	}
	if test.flakeRate > 0 && p.random.Float64() < test.flakeRate {
		kind = model.Failed
		// A group that fails is only halved, and a failure in the backward run may pass for order dependence.
		if len(active) <= 1 && (!p.trial.KeepGoing || p.trial.Describe) {
			p.flaked[test.ID] = true
		}
	}
	for _, mutant := range active {
		dormant := mutant.habit == pollutes && !p.lines[mutant.line] || mutant.habit == onlyAlone && p.ran[0]
		if slices.Contains(mutant.harms, index) && !dormant {
			kind = model.Failed
			if mutant.hangs {
				kind = model.TimedOut
			}
		}
	}
	p.ran[index] = true
	return kind, trace
}
