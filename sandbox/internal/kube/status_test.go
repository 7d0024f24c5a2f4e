package kube

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

func podWith(t *testing.T, status string) *corev1.Pod {
	t.Helper()
	var pod corev1.Pod
	testkit.Must(t, yaml.UnmarshalStrict([]byte(status), &pod.Status))
	return &pod
}

func TestOnlyWhatTheClusterDidCountsAsTakenAway(t *testing.T) {
	for status, want := range map[string]string{
		`{conditions: [{type: DisruptionTarget, status: "True", reason: PreemptionByScheduler}]}`:         "evicted: PreemptionByScheduler",
		`{phase: Failed, reason: Evicted, message: "The node was low on resource: memory."}`:              "Evicted: The node was low",
		`{conditions: [{type: Ready, status: "False"}, {type: ContainersReady, status: "True"}]}`:         "does not answer",
		`{conditions: [{type: Ready, status: "False"}, {type: ContainersReady, status: "False"}]}`:        "",
		`{phase: Failed, containerStatuses: [{state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}`: "",
	} {
		loss := lossOf(podWith(t, status), false)
		if errors.Is(loss, sandbox.ErrTakenAway) != (want != "") || !strings.Contains(fmt.Sprint(loss), want) {
			t.Errorf("%s gives %v", status, loss)
		}
	}
}

func TestOnlyALackOfRoomIsWaitedFor(t *testing.T) {
	for status, want := range map[string]string{
		`{conditions: [{type: PodScheduled, status: "False", message: "3 Insufficient cpu."}]}`:      "true a pod cannot be scheduled: 3 Insufficient cpu.",
		`{containerStatuses: [{state: {waiting: {reason: ErrImagePull, message: denied}}}]}`:         "false a pod cannot pull its image: ErrImagePull: denied",
		`{containerStatuses: [{name: link, state: {terminated: {exitCode: 1, message: "format"}}}]}`: "false a pod cannot start: its container link ended with status 1: format",
		`{containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}`:                     "",
		`{initContainerStatuses: [{name: loader, state: {terminated: {exitCode: 0}}}]}`:              "",
	} {
		got := ""
		if found := obstacleIn(podWith(t, status)); found != nil {
			got = fmt.Sprint(found.passes, " ", found)
		}
		if got != want {
			t.Errorf("%s gives %q", status, got)
		}
	}
}
