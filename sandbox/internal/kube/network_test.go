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
