package cargo

import (
	"testing"
	"time"

	"mutbox/internal/model"
	"mutbox/sandbox"
)

func TestTheRoundsOfTheFirstBuildShareOneBudget(t *testing.T) {
	for _, c := range []struct{ limit, took, want time.Duration }{
		{time.Minute, 0, time.Minute},
		{time.Minute, 45 * time.Second, 15 * time.Second},
		{time.Minute, time.Minute, time.Millisecond},
		{0, time.Minute, 0},
	} {
		plan := model.Plan{Describe: true, Budgets: &model.Budgets{Build: sandbox.Budget{Wall: c.limit}}}
		if got := buildBudget(plan, sandbox.Budget{Wall: c.took}).Wall; got != c.want {
			t.Errorf("%v of %v leaves %v, want %v", c.took, c.limit, got, c.want)
		}
	}
}
