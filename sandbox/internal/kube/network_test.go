package kube

import (
	"context"
	"errors"
	"slices"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"

	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

func TestOnlyAPodsOwnPolicyKeepsItFromTheWitness(t *testing.T) {
	server := &fakeServer{}
	g := newGuard(server.connect(t).newRun(configWith(noNetwork)))
	testkit.Must(t, g.raise(t.Context()))
	g.stop()
	var rules []networkingv1.NetworkPolicyIngressRule
	for _, policy := range server.policies {
		if policy.Spec.PodSelector.MatchLabels[roleLabel] == string(witnessRole) {
			rules = append(rules, policy.Spec.Ingress...)
		}
	}
	if len(rules) != 1 || len(rules[0].From) > 0 || len(rules[0].Ports) != 1 {
		t.Errorf("the witness admits %+v, want anyone on one port", rules)
	}
}

func TestARunEndsWithItsAnchor(t *testing.T) {
	for name, c := range map[string]struct{ renewed, words string }{
		"deleted":       {"", "is gone"},
		"being deleted": {`{"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}`, "is gone"},
		"overdue":       {`{"status": {"conditions": [{"type": "FailureTarget", "status": "True", "reason": "DeadlineExceeded"}]}}`, "has passed its deadline"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := (&fakeServer{renewed: c.renewed}).connect(t).Prepare(t.Context(), configWith(noNetwork))
			testkit.WantWords(t, err, false, "the run has lost its network policy", c.words)
		})
	}
}

func TestARenewalLeavesAPodsOwnDeathToItsStatus(t *testing.T) {
	for _, renewed := range []string{"{}", `{"status": {"conditions": [{"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded"}]}}`} {
		r := (&fakeServer{renewed: renewed}).connect(t).newRun(configWith(clusterNetwork))
		j, err := r.createJob(t.Context(), boxRole)
		testkit.Must(t, err)
		if testkit.Must(t, r.renew(t.Context(), j)); j.alive.Err() != nil {
			t.Errorf("the answer %s loses the Job", renewed)
		}
	}
}

func TestBoxesThatWaitMakeRoomForANewWitness(t *testing.T) {
	for _, replaces := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server, deletedFirst := &fakeServer{}, make(chan []string, 1)
		server.created = func(of role) {
			if of == witnessRole {
				deletedFirst <- slices.Clone(server.deleted)
				cancel()
			}
		}
		g := newGuard(server.connect(t).newRun(configWith(noNetwork)))
		create := func(of role) *job {
			j, err := g.createJob(ctx, of)
			testkit.Must(t, err)
			return j
		}
		g.anchor = create(anchorRole)
		working, waiting := create(boxRole), create(boxRole)
		working.proven.Store(true)
		g.proven.Store(replaces)
		_, _ = g.findWitness(ctx) // it is cancelled
		var want []string
		if replaces {
			want = []string{waiting.name}
		}
		if got := <-deletedFirst; !slices.Equal(got, want) || errors.Is(context.Cause(waiting.alive), sandbox.ErrTakenAway) != replaces {
			t.Errorf("replacing %v: %q were deleted before the witness was made, want %q", replaces, got, want)
		}
	}
}
