package kube

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"mutbox/internal/fault"
	"mutbox/sandbox/internal/wire"
)

const (
	// endWithin is how long the end of a run waits for its tests to stop, so that the policy can go too.
	endWithin = 45 * time.Second
	// checkAnchorEvery bounds how long tests run on after their policy is gone.
	checkAnchorEvery = 2 * time.Second

	openHint = "pass --network cluster if the tests may reach what any pod there can"
)

// A guard keeps the network from a run's tests. Many clusters accept a NetworkPolicy and ignore it, and others enforce
// it only some time after a pod has started. So each pod must fail to reach the witness, a pod that only listens,
// before it gets the project. The first must also reach it while a policy allows that, or its failure would prove nothing.
type guard struct {
	*run
	// anchor is a Job with no pod. It owns the policies, which have no deadline of their own.
	anchor *job
	// stop ends the start of the first witness, and waits for that.
	stop func()

	// turn is held while the witness is looked at or replaced.
	turn    chan struct{}
	witness *witness
}

func newGuard(r *run) *guard { return &guard{run: r, turn: make(chan struct{}, 1), stop: func() {}} }

// raise makes the policies. The witness starts meanwhile.
func (g *guard) raise(ctx context.Context) (err error) {
	if err := g.checkOtherPolicies(ctx, g.labels(boxRole)); err != nil {
		return err
	}
	if g.anchor, err = g.createJob(ctx, anchorRole); err != nil {
		return err
	}
	// The policies go with the anchor, so no test may run without it.
	context.AfterFunc(g.anchor.alive, func() {
		for _, j := range g.openJobs() {
			j.lose(takenAway("its network policy is gone"))
		}
	})
	closed := networkingv1.NetworkPolicySpec{PodSelector: g.selector(boxRole), PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress}}
	// The namespace's own policies may close the witness. It is open to all, since a list of peers learns of a new pod
	// late, and would block it as if the pod's own policy did.
	open := networkingv1.NetworkPolicySpec{PodSelector: g.selector(witnessRole), Ingress: []networkingv1.NetworkPolicyIngressRule{{Ports: witnessPort}}}
	for purpose, spec := range map[string]networkingv1.NetworkPolicySpec{"tests": closed, "witness": open} {
		if err := g.createPolicy(ctx, purpose, spec); err != nil {
			return err
		}
	}
	early, cancel := context.WithCancel(ctx)
	var starting sync.WaitGroup
	starting.Go(func() { _, _ = g.findWitness(early) }) // whoever needs it tries again, and reports
	g.stop = func() { cancel(); starting.Wait() }
	return nil
}

// watchAnchor renews the anchor often, since the answer is all that the Role lets a run see of a Job.
func (g *guard) watchAnchor(ctx context.Context) {
	for sleep(ctx, checkAnchorEvery) == nil && g.anchor.alive.Err() == nil {
		_ = g.renew(ctx, g.anchor) // keepRenewing reports a lack of rights
	}
}

// checkStands ends a run whose anchor was deleted, or has passed its deadline while this machine was asleep.
func (g *guard) checkStands() error {
	if cause := context.Cause(g.anchor.alive); cause != nil {
		return hopeless{fault.Fail("the run has lost its network policy: %v", cause).WithHint("run the same command again to resume")}
	}
	return nil
}

// lower removes the policies once no test runs. If that is not known in time, they are left to the anchor's deadline.
func (g *guard) lower(ctx context.Context) error {
	if g.anchor == nil {
		return nil
	}
	for deadline := time.Now().Add(endWithin); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		g.mu.Lock()
		running := len(g.running)
		g.mu.Unlock()
		if running == 0 {
			return g.removeJob(ctx, g.anchor)
		}
	}
	return errors.New("some pods have not ended yet")
}

// checkOtherPolicies refuses a namespace that lets the tests out. Policies add up, so none of ours could take that back.
func (r *run) checkOtherPolicies(ctx context.Context, podLabels labels.Set) error {
	var listed networkingv1.NetworkPolicyList
	if err := r.call(ctx, r.request("GET", policies), &listed); err != nil {
		return failure("list network policies", err)
	}
	for _, policy := range listed.Items {
		selector, err := metav1.LabelSelectorAsSelector(&policy.Spec.PodSelector)
		opens := len(policy.Spec.Egress) > 0 && slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		if opens && (err != nil || selector.Matches(podLabels)) {
			return fault.Refuse("the NetworkPolicy %q would give the tests a network", policy.Name).
				WithHint("use another --namespace, or make that policy leave out the pods that have the label %s; or %s", runLabel, openHint)
		}
	}
	return nil
}

var witnessPort = []networkingv1.NetworkPolicyPort{{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(wire.WitnessPort))}}

func (g *guard) selector(of role) metav1.LabelSelector {
	return metav1.LabelSelector{MatchLabels: map[string]string{runLabel: g.id, roleLabel: string(of)}}
}

func (g *guard) peer(of role) []networkingv1.NetworkPolicyPeer {
	return []networkingv1.NetworkPolicyPeer{{PodSelector: new(g.selector(of))}}
}

func (g *guard) policyName(purpose string) string { return "mutbox-" + g.id + "-" + purpose }

func (g *guard) createPolicy(ctx context.Context, purpose string, spec networkingv1.NetworkPolicySpec) error {
	owner := metav1.OwnerReference{APIVersion: "batch/v1", Kind: "Job", Name: g.anchor.name, UID: g.anchor.uid}
	return failure("create a NetworkPolicy", g.create(ctx, policies, &networkingv1.NetworkPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
		ObjectMeta: metav1.ObjectMeta{Name: g.policyName(purpose), Labels: map[string]string{runLabel: g.id}, OwnerReferences: []metav1.OwnerReference{owner}},
		Spec:       spec,
	}))
}
