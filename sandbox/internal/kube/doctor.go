package kube

import (
	"context"
	"fmt"
	"strings"

	"github.com/docker/go-units"
	"k8s.io/apimachinery/pkg/runtime"

	"mutbox/internal/fault"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/layout"
)

// A right is one rule of the Role that mutbox needs.
type right struct {
	resource
	subresource string
	verbs       []string
}

// rights are all that a run uses. Those on policies are needed only to take the network away.
var rights = []right{
	{jobs, "", []string{"create", "patch", "delete"}},
	{pods, "", []string{"get", "watch"}},
	{pods, "exec", []string{"create", "get"}},
	{events, "", []string{"list"}},
	{policies, "", []string{"create", "list", "delete"}},
}

func (r right) String() string { return strings.TrimSuffix(r.name+"/"+r.subresource, "/") }

// Examine asks about the user's rights. What only a pod can show is seen when doctor starts the tests.
func (c *cluster) Examine(ctx context.Context, cfg sandbox.Config) []sandbox.Check {
	network := sandbox.Check{Subject: "network", Detail: "each pod must show that it has none before it gets the project"}
	if cfg.Network == clusterNetwork {
		network.Detail = "the tests reach what any pod in the namespace can"
	}
	limits := cfg.Limits.WithDefaults()
	memory := units.BytesSize(float64(limits.Memory + limits.Disk + layout.SupervisorMemory + memoryHeadroom))
	return []sandbox.Check{
		{Subject: "rights", Detail: "you may do all that a run needs", Problem: c.checkRights(ctx, cfg.Network != clusterNetwork)},
		{Subject: "limits", Detail: fmt.Sprintf("each pod has %s of memory and twice the snapshot; its processes are counted, not capped", memory)},
		network,
	}
}

func (c *cluster) checkRights(ctx context.Context, withPolicies bool) error {
	var missing []string
	for _, needed := range rights {
		for _, verb := range needed.verbs {
			allowed, err := c.may(ctx, verb, needed)
			if err != nil {
				return fault.Fail("the cluster does not say what you may do: %w", err).WithHint("check your login with: kubectl auth can-i --list")
			}
			if !allowed && (withPolicies || needed.resource != policies) {
				missing = append(missing, verb+" "+needed.String())
			}
		}
	}
	if len(missing) > 0 {
		return fault.Refuse("in the namespace %s you may not %s", c.namespace, strings.Join(missing, ", ")).
			WithHint("ask for the Role in docs/kubernetes.md, or choose another --namespace")
	}
	return nil
}

func (c *cluster) may(ctx context.Context, verb string, on right) (bool, error) {
	review := map[string]any{
		"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview",
		"spec": map[string]any{"resourceAttributes": map[string]string{
			"namespace": c.namespace, "verb": verb, "group": on.group, "resource": on.name, "subresource": on.subresource,
		}},
	}
	var answer struct{ Status struct{ Allowed bool } }
	request := c.client.Post().AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews")
	err := c.call(ctx, withBody(request, runtime.ContentTypeJSON, review), &answer)
	return answer.Status.Allowed, err
}
