package backends

import (
	"context"
	"errors"
	"testing"
	"time"

	"mutbox/sandbox"
)

type riggedNode struct {
	slowness float64
	loss     error
}

func (n riggedNode) Slowness() float64           { return n.slowness }
func (n riggedNode) Vouch(context.Context) error { return n.loss }

func TestASlowNodeGetsLongerBudgets(t *testing.T) {
	r := plainProcesses.rig(t, nil)
	const spin = "import time; end = time.process_time() + 0.3\nwhile time.process_time() < end: pass"
	whole, step, asleep := r.warm("", spin), r.warm("", "step(1, cpu=0.1)\n"+spin), shellJob("sleep 1")
	whole.Budget.CPU, asleep.Budget.Wall = 100*time.Millisecond, 200*time.Millisecond
	for ending, jobs := range map[sandbox.Ending][]sandbox.Job{sandbox.OutOfCPU: {whole, step}, sandbox.OutOfTime: {asleep}} {
		for _, job := range jobs {
			r.Node = riggedNode{slowness: 1}
			r.ends(job, ending)
			r.Node = riggedNode{slowness: 20}
			r.ends(job, sandbox.Exited)
		}
	}
}

func TestASignalInABoxThatIsTakenAwayIsNoResult(t *testing.T) {
	for _, script := range []string{"kill -TERM $$", "sh -c 'kill -KILL $$'; exit $?"} {
		r := plainProcesses.rig(t, nil)
		r.Node = riggedNode{loss: sandbox.ErrTakenAway}
		r.ends(shellJob("exit 1"), sandbox.Exited)
		if _, err := r.Run(t.Context(), shellJob(script)); !errors.Is(err, sandbox.ErrLost) || !errors.Is(err, sandbox.ErrTakenAway) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}
