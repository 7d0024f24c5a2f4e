package kube

import (
	"testing"

	networkingv1 "k8s.io/api/networking/v1"

	"mutbox/internal/testkit"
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
