package jstest

import (
	"slices"
	"testing"
	"time"

	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

func TestRepeatsCountOnlyIfAllTheirRunsPass(t *testing.T) {
	for name, c := range map[string]struct {
		failures map[int]string
		want     []string
	}{
		"none fails":     {want: []string{"a", "b"}},
		"one fails late": {failures: map[int]string{5: "b"}, want: []string{"a"}},
		"two fail":       {failures: map[int]string{0: "b", 3: "a"}},
	} {
		t.Run(name, func(t *testing.T) {
			var quick quickTests
			var tests []model.Test
			var results []model.Result
			for i, name := range []string{"a", "b", "twin", "twin", "slow"} {
				tests = append(tests, model.Test{File: "f", Function: "f::" + name})
				results = append(results, model.Result{Test: "f::" + name, Status: model.TestPassed, Time: sandbox.Budget{Wall: time.Duration(i/4) * time.Second}})
			}
			quick.learn(tests, results)
			runs := 0
			run := func(names []string) (model.Outcome, error) {
				outcome := model.Outcome{Kind: model.Passed}
				for _, name := range names {
					result := model.Result{Test: "f::" + name, Status: model.TestPassed}
					if c.failures[runs] == name {
						outcome.Kind, result.Status = model.Failed, model.TestFailed
					}
					outcome.Results = append(outcome.Results, result)
				}
				runs++
				return outcome, nil
			}
			passes, err := quick.repeat("f", run)
			testkit.Must(t, err)
			var got []string
			for _, pass := range passes {
				got = append(got, pass.Test[len("f::"):])
			}
			if want := slices.Repeat(c.want, repeatingWorkers); !slices.Equal(got, want) {
				t.Errorf("passes = %v, want %v", got, want)
			}
			if again, _ := quick.repeat("f", run); again != nil {
				t.Error("the file was repeated twice")
			}
		})
	}
}
