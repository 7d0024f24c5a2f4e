package leftover_test

import (
	"testing"
	"time"

	"mutbox/internal/lang/leftover"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
)

func TestASecondRunSettlesOnlyTheNamesThatItSawChange(t *testing.T) {
	var first, second leftover.Findings
	first.Add("a", "out", "random")
	first.Add("b", "out", "random")
	second.Add("b", "out")
	first.Sharpen(second)
	testkit.WantNames(t, first.ByTest["a"], "random")
	testkit.WantNames(t, first.ByTest["b"], "out random")
}

func TestLookingOnABusyMachineDoesNotUseUpTheTestsCPUTime(t *testing.T) {
	run := model.Outcome{CPU: time.Second, Wall: 4 * time.Second}
	(&leftover.Findings{Took: 2 * time.Second}).Discount(&run)
	if run.CPU != time.Second/2 || run.Wall != 2*time.Second {
		t.Errorf("got %v of CPU time in %v", run.CPU, run.Wall)
	}
}
