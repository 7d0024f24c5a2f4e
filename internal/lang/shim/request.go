package shim

import (
	"maps"
	"slices"

	"mutbox/internal/model"
)

// A Budget is CPU time and wall time in microseconds. Zero is no limit.
type Budget [2]int64

// A Request is what one test process is asked to do. pyshim/mutbox_shim/request.py explains each field.
type Request struct {
	Switch
	Rewind      bool              `json:"rewind,omitempty"`
	Then        []Step            `json:"then,omitempty"`
	Watch       [][][2]Hit        `json:"watch,omitempty"`
	Thorough    bool              `json:"thorough,omitempty"`
	Written     bool              `json:"written,omitempty"`
	Tests       []string          `json:"tests,omitzero"`
	Skip        []string          `json:"skip,omitempty"`
	Files       []string          `json:"files,omitempty"`
	Names       []string          `json:"names,omitempty"`
	WholeFiles  []string          `json:"whole_files,omitempty"`
	KeepGoing   bool              `json:"keep_going,omitempty"`
	Tidy        bool              `json:"tidy,omitempty"`
	Tracebacks  bool              `json:"tracebacks,omitempty"`
	Describe    bool              `json:"describe,omitempty"`
	Trace       bool              `json:"trace,omitempty"`
	Known       []string          `json:"known,omitempty"`
	Patterns    string            `json:"patterns,omitempty"`
	LoadBudget  Budget            `json:"load_budget"`
	SetupBudget Budget            `json:"setup_budget"`
	TestBudget  Budget            `json:"test_budget"`
	SlowTests   map[string]Budget `json:"slow_tests,omitempty"`
}

// A Switch names a mutant, with the function around it in a form of the shim's own.
type Switch struct {
	Mutant     string `json:"mutant,omitempty"`
	Function   any    `json:"function,omitempty"`
	InDefaults bool   `json:"in_defaults,omitempty"`
}

// A Step is a further run of tests in the same process.
type Step struct {
	Switch
	Tests     []string     `json:"tests,omitempty"`
	After     model.Status `json:"after,omitempty"`
	KeepGoing bool         `json:"keep_going,omitempty"`
}

// NewRequest returns all of a plan's request but Watch and what to collect, which depend on the language.
func NewRequest(plan model.Plan, switchOf func(*model.Mutant) Switch) Request {
	budgets := plan.Budgets
	request := Request{
		Switch: switchOf(plan.Mutant), Rewind: plan.Rewind, Skip: plan.Skip, Thorough: plan.Thorough, KeepGoing: plan.KeepGoing, Tidy: plan.Tidy, Tracebacks: plan.Tracebacks,
		Describe: plan.Describe, Trace: plan.Trace, Written: len(plan.Files) > 0, Known: slices.Collect(maps.Keys(plan.Known)),
		LoadBudget: microseconds(budgets.Load), SetupBudget: microseconds(budgets.Setup), TestBudget: microseconds(budgets.Test),
		SlowTests: map[string]Budget{},
	}
	idsOf := func(tests []model.Test) []string {
		ids := make([]string, len(tests))
		for i, test := range tests {
			ids[i] = test.ID
			if budget, slow := budgets.Slow[test.ID]; slow {
				request.SlowTests[test.ID] = microseconds(budget)
			}
		}
		return ids
	}
	for _, step := range plan.Then {
		request.Then = append(request.Then, Step{Switch: switchOf(step.Mutant), Tests: idsOf(step.Tests), After: statuses[step.If], KeepGoing: step.KeepGoing})
	}
	if plan.Tests != nil {
		request.Tests = idsOf(plan.Tests)
		return request
	}
	for id, budget := range budgets.Slow {
		request.SlowTests[id] = microseconds(budget)
	}
	return request
}

var statuses = map[model.Kind]model.Status{model.Passed: model.TestPassed, model.Failed: model.TestFailed}

func microseconds(budget model.Budget) Budget {
	return Budget{budget.CPU.Microseconds(), budget.Wall.Microseconds()}
}
