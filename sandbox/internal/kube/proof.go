package kube

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	networkingv1 "k8s.io/api/networking/v1"

	"mutbox/internal/fault"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/wire"
)

const (
	// enforceWithin is how long a cluster may take to act on a policy, or on a new pod.
	enforceWithin = 10 * time.Second
	// dialPatience is when a connection counts as blocked. It outlasts the first repeat of a packet that was lost.
	dialPatience = 1500 * time.Millisecond
)

// A witness is a pod that only listens.
type witness struct {
	*job
	address   string
	listening *stream
}

// findWitness returns a witness that listens, and starts one if need be.
func (g *guard) findWitness(ctx context.Context) (*witness, error) {
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if g.witness != nil && g.witness.alive.Err() == nil && !g.witness.listening.hasEnded() {
		return g.witness, nil
	} else if g.witness != nil {
		_ = g.removeJob(ctx, g.witness.job) // its deadline ends it otherwise
		g.witness = nil
	}
	if g.proven.Load() {
		g.makeRoom(ctx)
	}
	var w *witness
	err := g.launch(ctx, witnessRole, func(pod started) error {
		status, _ := pod.latest()
		w = &witness{job: pod.job, address: status.Status.PodIP}
		w.listening = g.exec(pod.job, linkContainer, program, wire.PodListen, w.address)
		_, err := w.listening.line()
		return err
	})
	if err == nil {
		g.witness = w
	}
	return w, err
}

// makeRoom removes the boxes that still need a witness. Under a full quota, one of them would take the place of the lost
// witness and wait there for the next. They are started again once that listens.
func (g *guard) makeRoom(ctx context.Context) {
	var removing sync.WaitGroup
	for _, j := range g.openJobs() {
		if j.role == boxRole && !j.proven.Load() {
			removing.Go(func() { _ = g.removeJob(ctx, j) }) // its own start tries again
		}
	}
	removing.Wait()
}

// prove returns nil once the Job's pod is shown to have no network.
func (g *guard) prove(ctx context.Context, j *job) error {
	if !g.proven.Load() {
		if err := g.control(ctx, j); err != nil {
			return err
		}
	}
	blocked, err := g.dialUntil(ctx, j, wire.Blocked)
	if err == nil && !blocked {
		return fault.Refuse("the cluster does not enforce network policies, so the tests would have a network").WithHint(openHint)
	}
	j.proven.Store(blocked)
	// A Job that was made just after the anchor's loss has not been ended with the others.
	return cmp.Or(g.checkStands(), err)
}

// control shows that only the policy stands between a pod and the witness.
func (g *guard) control(ctx context.Context, j *job) error {
	const purpose = "control"
	err := g.createPolicy(ctx, purpose, networkingv1.NetworkPolicySpec{
		PodSelector: g.selector(boxRole), PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress},
		Egress: []networkingv1.NetworkPolicyEgressRule{{To: g.peer(witnessRole), Ports: witnessPort}},
	})
	if err != nil {
		return err
	}
	reached, err := g.dialUntil(ctx, j, wire.Reached)
	if err == nil && !reached {
		err = fault.Refuse("one of mutbox's pods cannot reach another even when that is allowed, so the network policy cannot be tested").WithHint(openHint)
	}
	if removed := g.remove(ctx, policies, g.policyName(purpose)); err == nil {
		err = failure("delete a NetworkPolicy", removed)
	}
	return err
}

// dialUntil lets a pod dial the witness until it gets the wanted answer, or the cluster's time is up.
func (g *guard) dialUntil(ctx context.Context, j *job, want string) (got bool, err error) {
	var deadline time.Time
	for dialled := (*witness)(nil); ; {
		w, err := g.findWitness(ctx)
		if err != nil {
			return false, err
		}
		if w != dialled {
			dialled, deadline = w, time.Now().Add(enforceWithin)
		}
		dialling := g.exec(j, linkContainer, program, wire.PodDial, w.address, dialPatience.String())
		answer, err := dialling.line()
		if err == nil {
			err = dialling.wait()
		}
		if err != nil {
			return false, err
		}
		if answer == wire.Blocked {
			if err := g.checkListens(ctx, w); errors.Is(err, sandbox.ErrTakenAway) {
				w.lose(err)
				continue
			} else if err != nil {
				return false, err
			}
		}
		if answer == want || time.Now().After(deadline) {
			return answer == want, nil
		}
		if err := sleep(ctx, 500*time.Millisecond); err != nil {
			return false, err
		}
	}
}

// checkListens asks the server too, since a witness that has just been deleted blocks as a policy does.
func (g *guard) checkListens(ctx context.Context, w *witness) error {
	if w.listening.hasEnded() {
		return takenAway("the witness has ended")
	}
	return g.vouch(ctx, w.job)
}
