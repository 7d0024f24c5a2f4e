package judge

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mutbox/internal/model"
)

// A recording is a real run, as scripts/record_run.py writes it.
type recording struct {
	Overheads struct{ Plain, Traced, Backwards, Group, Thorough, WarmStart, FreshStart, Fork, Step, Load seconds }
	Tests     []struct {
		File, Function int
		Seconds        seconds
	}
	Mutants []*recordedMutant
	// Reaches has each set of tests that reaches some mutant. Its index is a probe.
	Reaches [][]int

	tests  []model.Test
	traces map[string]model.Trace
	total  model.Duration
}

type seconds float64

func (s seconds) duration() model.Duration { return model.Duration(s * seconds(model.Second)) }

type recordedMutant struct {
	File, Function, First, Last, Reach int
	AtLoad, Plain                      bool
	Status                             model.VerdictStatus
	// Killer is -1 if no test is named. Tried counts the tests that ran up to it.
	Killer, Tried int

	planted *model.Mutant
	killers map[int]bool
}

// loadProbe runs before any test.
const loadProbe = -1

func readRecording(t *testing.T, path string) *recording {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	r := &recording{traces: map[string]model.Trace{}}
	unpacked, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(unpacked).Decode(r)
	}
	if err != nil {
		t.Fatal(err)
	}
	for index, test := range r.Tests {
		id := strconv.Itoa(index)
		r.tests = append(r.tests, model.Test{ID: id, Name: id, File: strconv.Itoa(test.File), Function: strconv.Itoa(test.Function)})
		r.total += test.Seconds.duration()
	}
	r.plant()
	for probe, tests := range r.Reaches {
		for _, test := range tests {
			trace := r.traces[r.tests[test].ID]
			r.traces[r.tests[test].ID] = model.Trace{Probes: append(trace.Probes, model.Probe(probe))}
		}
	}
	return r
}

// plant gives each mutant a blank of its own in its file, which it replaces with its number.
func (r *recording) plant() {
	random, sources := rand.New(rand.NewPCG(1, 0)), map[int]*model.Source{}
	for index, m := range r.Mutants {
		source := cmp.Or(sources[m.File], &model.Source{Path: strconv.Itoa(m.File)})
		edit := model.Edit{ID: strconv.Itoa(index), Start: len(source.Text), End: len(source.Text) + 1, Replacement: strconv.Itoa(index)}
		if m.Function > 0 {
			edit.Function = fmt.Sprint("f", m.Function)
		}
		source.Text, sources[m.File] = source.Text+"  ", source
		m.planted = &model.Mutant{Mutant: edit, Source: source, FirstLine: m.First, LastLine: m.Last}
		r.drawKillers(m, random)
	}
}

// drawKillers adds to the one killer that a report names. The sooner that was found, the more of the other tests kill too.
func (r *recording) drawKillers(m *recordedMutant, random *rand.Rand) {
	m.killers = map[int]bool{}
	if m.Status != model.Killed && m.Status != model.Timeout || m.Killer < 0 {
		return
	}
	m.killers[m.Killer] = true
	for _, test := range r.Reaches[m.Reach] {
		if random.IntN(m.Tried+1) == 0 {
			m.killers[test] = true
		}
	}
	// The recording's lines are coarser than the runner's, which has seen the killer reach the mutant, or what uses it.
	if !slices.Contains(r.Reaches[m.Reach], m.Killer) && (!m.AtLoad || m.Tried <= freshGuesses) {
		r.Reaches = append(r.Reaches, append(slices.Clone(r.Reaches[m.Reach]), m.Killer))
		m.Reach = len(r.Reaches) - 1
	}
}

func (m *recordedMutant) breaksLoad() bool {
	return m.Killer < 0 && (m.Status == model.Killed || m.Status == model.Timeout)
}

func (r *recording) find(planted *model.Mutant) *recordedMutant {
	index, _ := strconv.Atoi(planted.ID)
	return r.Mutants[index]
}

func (r *recording) Refusal() error { return nil }

func (r *recording) Site(planted *model.Mutant) model.Site {
	m := r.find(planted)
	site := model.Site{Runs: []model.Span{{First: model.Probe(m.Reach), Last: model.Probe(m.Reach)}}, Unswitchable: m.Plain}
	if m.AtLoad || m.breaksLoad() {
		atLoad := model.Span{First: loadProbe, Last: loadProbe}
		if site.Users = site.Runs; m.Function == 0 {
			site.Runs = nil
		}
		site.Runs = append(slices.Clip(site.Runs), atLoad)
	}
	return site
}

// run plays the runner. The outcome's Wall is the time that the plan takes in a box whose server has started.
func (r *recording) run(plan model.Plan) model.Outcome {
	var active []*recordedMutant
	for _, text := range plan.Files {
		for _, number := range strings.Fields(string(text)) {
			index, _ := strconv.Atoi(number)
			active = append(active, r.Mutants[index])
		}
	}
	slices.SortFunc(active, func(a, b *recordedMutant) int { return strings.Compare(a.planted.ID, b.planted.ID) })
	if plan.Mutant != nil {
		active = append(active, r.find(plan.Mutant))
	}
	outcome := r.runTests(plan, plan.Tests, plan.KeepGoing, active)
	for last, failed := outcome, outcome.Test; len(outcome.Then) < len(plan.Then) && last.Kind != model.TimedOut && (plan.Rewind || len(outcome.Results) == 0); {
		step := plan.Then[len(outcome.Then)]
		if step.If != 0 && step.If != last.Kind {
			last = model.Outcome{}
		} else {
			if active = nil; step.Mutant != nil {
				active = append(active, r.find(step.Mutant))
			}
			if step.Tests == nil {
				step.Tests = []model.Test{{ID: failed}}
			}
			last = r.runTests(plan, step.Tests, step.KeepGoing, active)
			last.Wall += r.Overheads.Step.duration()
		}
		failed, outcome.Then, outcome.Wall = cmp.Or(last.Test, failed), append(outcome.Then, last), outcome.Wall+last.Wall
	}
	outcome.Wall += r.overhead(plan)
	outcome.CPU = outcome.Wall
	return outcome
}

// overhead is the time that a plan takes besides its tests.
func (r *recording) overhead(plan model.Plan) model.Duration {
	took := r.Overheads
	switch {
	case plan.Mode == model.Plain:
		return took.Plain.duration() - r.total
	case plan.Describe:
		return took.Traced.duration() - took.FreshStart.duration() - r.total
	case plan.Mode == model.Warm && len(plan.Tests) == len(r.tests):
		return max(took.Backwards.duration()-took.WarmStart.duration()-r.total, took.Fork.duration())
	case plan.Mode == model.Warm:
		return took.Fork.duration()
	case plan.Thorough:
		return max(took.Thorough.duration()-r.total, took.Load.duration())
	case plan.Tests == nil:
		return max(took.Group.duration()-r.total, took.Load.duration())
	}
	return took.Load.duration()
}

func (r *recording) runTests(plan model.Plan, tests []model.Test, keepGoing bool, active []*recordedMutant) model.Outcome {
	outcome := model.Outcome{Kind: model.Passed, Finished: true, Reached: map[string][]int{}}
	if plan.Mode != model.Warm && slices.ContainsFunc(active, (*recordedMutant).breaksLoad) {
		return model.Outcome{Kind: model.Failed, LoadFailed: true, Finished: true}
	}
	if tests == nil {
		tests, outcome.InOrder = r.tests, true
	}
	if plan.Trace {
		outcome.Traces, outcome.Load = r.traces, []model.Probe{loadProbe}
	}
	if plan.Describe {
		outcome.Runner, outcome.Tests, outcome.Map = "recording", r.tests, r
	}
	for member, m := range plan.Group {
		for _, test := range r.Reaches[r.find(m.Mutant).Reach] {
			outcome.Reached[r.tests[test].ID] = append(outcome.Reached[r.tests[test].ID], member)
		}
	}
	for _, test := range tests {
		index, _ := strconv.Atoi(test.ID)
		took := r.Tests[index].Seconds.duration()
		result := model.Result{Test: test.ID, Status: model.TestPassed, Time: model.Budget{CPU: took, Wall: took}}
		outcome.Wall += took
		if at := slices.IndexFunc(active, func(m *recordedMutant) bool { return m.killers[index] }); at >= 0 {
			outcome.Kind, outcome.Test, result.Status = model.Failed, cmp.Or(outcome.Test, test.ID), model.TestFailed
			if active[at].Status == model.Timeout {
				outcome.Kind, outcome.Test, outcome.Finished = model.TimedOut, test.ID, false
				outcome.Wall += cmp.Or(plan.Budgets.Slow[test.ID], plan.Budgets.Test).CPU
			}
			if outcome.Kind == model.TimedOut || !keepGoing {
				return outcome
			}
		}
		outcome.Results = append(outcome.Results, result)
	}
	return outcome
}
