package jstest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// A kill is repeated until its test has passed often enough, and under vitest each repeat starts a worker. So when one
// test is to be repeated, the quick tests of its file are repeated with it, and all earn their trust in a few starts.

const (
	// Each of those tests runs runsInOneWorker times in each of repeatingWorkers processes.
	repeatingWorkers, runsInOneWorker = 6, 25
	// One run of them all may take repeatedTime. Their names, which a variable holds, may have repeatedBytes.
	repeatedTime, repeatedBytes = 100 * time.Millisecond, 40_000
)

// quickTests has the names of those tests by their file. A file is taken out when they are repeated.
type quickTests struct{ byFile sync.Map }

// learn takes the tests of the baseline, each with its result.
func (q *quickTests) learn(tests []model.Test, results []model.Result) {
	namesakes, byFile := map[string]int{}, map[string][]model.Result{}
	for _, test := range tests {
		namesakes[test.Function]++
	}
	for i, test := range tests {
		if namesakes[test.Function] == 1 && results[i].Status == model.TestPassed {
			byFile[test.File] = append(byFile[test.File], results[i])
		}
	}
	for file, passed := range byFile {
		slices.SortStableFunc(passed, func(a, b model.Result) int { return cmp.Compare(a.Time.Wall, b.Time.Wall) })
		var names []string
		took, size := time.Duration(0), 0
		for _, result := range passed {
			name := strings.TrimPrefix(result.Test, file+"::")
			if took, size = took+result.Time.Wall, size+len(name); took > repeatedTime || size > repeatedBytes {
				break
			}
			names = append(names, name)
		}
		q.byFile.Store(file, names)
	}
}

// repeat returns the passes of a file's quick tests, the first time that it is asked. They count only if all the runs
// pass. A test that fails may be one that cannot run twice in a process, so the others get one more try without it.
func (q *quickTests) repeat(file string, run func(names []string) (model.Outcome, error)) (passes []model.Result, err error) {
	known, _ := q.byFile.LoadAndDelete(file)
	names, _ := known.([]string)
	for passed, failed := 0, 0; len(names) > 0 && failed < 2; {
		outcome, err := run(names)
		if err != nil {
			return nil, err
		}
		if outcome.Kind == model.Passed {
			isFailure := func(result model.Result) bool { return result.Status == model.TestFailed }
			if passes, passed = append(passes, slices.DeleteFunc(outcome.Results, isFailure)...), passed+1; passed == repeatingWorkers {
				return passes, nil
			}
			continue
		}
		passes, passed, failed = nil, 0, failed+1
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return slices.ContainsFunc(outcome.Results, func(result model.Result) bool {
				return result.Test == file+"::"+name && result.Status == model.TestFailed
			})
		})
	}
	return nil, nil
}

// withRepeats adds those passes to the outcome of a request that has passed with no mutant.
func (r *Runner) withRepeats(ctx context.Context, box lang.Box, plan model.Plan, asked request, outcome model.Outcome) (model.Outcome, error) {
	last := asked.Tests[len(asked.Tests)-1:]
	passes, err := r.quick.repeat(last[0][0], func(names []string) (model.Outcome, error) {
		return r.serve(ctx, box, plan, request{Tests: last, Again: runsInOneWorker - 1, Repeated: names, Steps: asked.Steps}, nil)
	})
	outcome.Results = append(outcome.Results, passes...)
	return outcome, err
}
