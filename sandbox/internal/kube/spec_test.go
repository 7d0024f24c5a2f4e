package kube

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

const fullTemplate = `# A comment.
---
apiVersion: v1
kind: Pod
metadata:
  labels: {team: shop, mutbox.role: witness}
spec:
  nodeSelector: {pool: spot}
  tolerations: [{key: spot, operator: Exists}]
  runtimeClassName: gvisor
  imagePullSecrets: [{name: registry}]
  securityContext: {runAsUser: 1000}
`

func podOf(t *testing.T, template string) corev1.PodTemplateSpec {
	t.Helper()
	parsed, err := parseTemplate([]byte(template))
	testkit.Must(t, err)
	r := (&cluster{template: parsed}).newRun(sandbox.Config{Snapshot: &sandbox.Snapshot{}, Limits: sandbox.Limits{}.WithDefaults()})
	r.id = "id"
	return r.podSpec("job", boxRole, placement{"image", "arm64"})
}

func TestATemplateAddsToThePod(t *testing.T) {
	pod := podOf(t, fullTemplate)
	got := fmt.Sprintln(pod.Labels, pod.Spec.NodeSelector, pod.Spec.Tolerations[0].Key, *pod.Spec.RuntimeClassName, pod.Spec.ImagePullSecrets, *pod.Spec.SecurityContext.RunAsUser)
	const want = "map[mutbox.job:job mutbox.role:box mutbox.run:id team:shop] map[kubernetes.io/arch:arm64 kubernetes.io/os:linux pool:spot] spot gvisor [{registry}] 1000\n"
	if got != want {
		t.Errorf("got %s", got)
	}
	if saved := podOf(t, "\ufeff"+strings.ReplaceAll(fullTemplate, "\n", "\r\n")); !reflect.DeepEqual(saved, pod) {
		t.Errorf("with a BOM and CRLF: %+v", saved)
	}
}

func TestARequestNeverPassesItsLimit(t *testing.T) {
	for resources, want := range map[string]string{
		"{}": "1 2 3392Mi 3392Mi", "{requests: {cpu: 4, memory: 1Gi}}": "4 4 1Gi 3392Mi", "{limits: {cpu: 500m}}": "500m 500m 3392Mi 3392Mi",
	} {
		has := podOf(t, "spec: {containers: [{name: tests, resources: "+resources+"}]}").Spec.Containers[1].Resources
		if got := fmt.Sprint(has.Requests.Cpu(), has.Limits.Cpu(), has.Requests.Memory(), has.Limits.Memory()); got != want {
			t.Errorf("%s gives %s", resources, got)
		}
	}
}

func TestATemplateCannotOpenTheSandbox(t *testing.T) {
	for template, words := range map[string]string{
		"spec: {hostNetwork: true}":                                              `unknown field "hostNetwork"`,
		"spec: {volumes: []}":                                                    `unknown field "volumes"`,
		"spec: {containers: [{name: tests, securityContext: {}}]}":               `unknown field "securityContext"`,
		"spec: {containers: [{name: tests}, {name: proxy}]}":                     "only container",
		"spec: {securityContext: {runAsUser: 0}}":                                "root",
		"spec: {containers: [{name: tests, resources: {limits: {memory: 1G}}}]}": "--memory",
		"kind: Job":                   `"Job"`,
		"spec: {}\n---\nkind: Pod\n":  "more than one document",
		"spec:\n\tnodeSelector: {}\n": "line 2",
	} {
		_, err := parseTemplate([]byte(template))
		testkit.WantWords(t, err, true, "--pod-template: ", words)
	}
}
