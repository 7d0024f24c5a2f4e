package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"mutbox/sandbox"
)

// This file reads what the cluster says of a pod.

// enquireEvery is the least time between two of a run's requests for events, which are dear for a server.
const enquireEvery = time.Second

// A removal is a loss that the tests had no part in.
type removal string

func takenAway(format string, args ...any) error { return removal(fmt.Sprintf(format, args...)) }

func (r removal) Error() string { return string(r) }

func (removal) Is(target error) bool { return target == sandbox.ErrTakenAway }

func statusOf(pod *corev1.Pod, container string) corev1.ContainerStatus {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name == container {
			return status
		}
	}
	return corev1.ContainerStatus{}
}

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func worded(reason, message string) string {
	return fmt.Sprintf("%.600s", strings.Trim(reason+": "+strings.TrimSpace(message), ": "))
}

// lossOf returns how the cluster has taken a pod away, or nil.
func lossOf(pod *corev1.Pod, deleted bool) error {
	disruption := conditionOf(pod, corev1.DisruptionTarget)
	switch {
	case disruption.Status == corev1.ConditionTrue:
		return takenAway("the pod %s was evicted: %s", pod.Name, worded(disruption.Reason, disruption.Message))
	case deleted || pod.DeletionTimestamp != nil:
		return takenAway("the pod %s was deleted", pod.Name)
	case pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "":
		return takenAway("the node ended the pod %s: %s", pod.Name, worded(pod.Status.Reason, pod.Status.Message))
	case conditionOf(pod, corev1.PodReady).Status == corev1.ConditionFalse && conditionOf(pod, corev1.ContainersReady).Status == corev1.ConditionTrue &&
		len(pod.Spec.ReadinessGates) == 0:
		// Only the control plane sets the one without the other, for a node that it no longer hears from.
		return takenAway("the node of the pod %s does not answer", pod.Name)
	}
	return nil
}

// An obstacle is the cluster's reason why a pod is not running.
type obstacle struct {
	// what is the step that it cannot take, as in "cannot be scheduled".
	what, why, hint string
	// passes says that waiting may help, as when the cluster is adding a node.
	passes bool
}

func (o *obstacle) Error() string { return "a pod " + o.what + ": " + o.why }

const (
	roomHint  = "each pod asks for a CPU and for --memory plus --disk; lower those, or choose nodes and requests with --pod-template"
	shellHint = "the image needs sh, cat, chmod, sleep and uname, or else pass --loader-image busybox; " +
		"if it is for another architecture than the node's, select kubernetes.io/arch with --pod-template"
)

// obstacleIn reads the status of a pod that is starting, and returns nil if all is well so far.
func obstacleIn(pod *corev1.Pod) *obstacle {
	if scheduled := conditionOf(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return &obstacle{"cannot be scheduled", cmp.Or(worded("", scheduled.Message), scheduled.Reason), roomHint, true}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		switch waiting, ended := status.State.Waiting, status.State.Terminated; {
		case ended != nil && ended.ExitCode != 0:
			return &obstacle{"cannot start", worded(fmt.Sprintf("its container %s ended with status %d", status.Name, ended.ExitCode), ended.Message), shellHint, false}
		case waiting == nil:
		case strings.Contains(waiting.Reason, "Image") || waiting.Reason == "RegistryUnavailable":
			hint := "check the image's name; a private registry needs imagePullSecrets in --pod-template"
			return &obstacle{"cannot pull its image", worded(waiting.Reason, waiting.Message), hint, false}
		case strings.HasSuffix(waiting.Reason, "Error"):
			return &obstacle{"cannot start", worded(waiting.Reason, waiting.Message), shellHint, false}
		}
	}
	return nil
}

// obstacleInEvents finds what no status shows: that a Job's pod is not admitted, or that its node cannot set it up.
func (r *run) obstacleInEvents(ctx context.Context, j *job, pod *corev1.Pod) *obstacle {
	r.mu.Lock()
	due := time.Since(r.enquired) >= enquireEvery
	if due {
		r.enquired = time.Now()
	}
	r.mu.Unlock()
	if !due {
		return nil
	}
	about := j.uid
	if pod != nil {
		about = pod.UID
	}
	var listed corev1.EventList
	// Without the events, the wait still ends in time.
	_ = r.call(ctx, r.request("GET", events).Param("fieldSelector", "type=Warning,involvedObject.uid="+string(about)), &listed)
	for _, event := range slices.Backward(listed.Items) {
		if found := obstacleInEvent(event); found != nil {
			return found
		}
	}
	return nil
}

func obstacleInEvent(event corev1.Event) *obstacle {
	why := worded("", strings.TrimPrefix(event.Message, "Error creating: "))
	switch {
	case event.Reason == "FailedCreate" && strings.Contains(why, "exceeded quota"):
		return &obstacle{"is over the quota", why, roomHint, true}
	case event.Reason == "FailedCreate":
		// The server may only have been busy, unless it has given a ruling.
		passes := !strings.Contains(why, "forbidden") && !strings.Contains(why, "denied") && !strings.Contains(why, "invalid")
		return &obstacle{"is not admitted", why, "--pod-template can add what the cluster's rules ask for", passes}
	case event.Reason == "FailedCreatePodSandBox" || event.Reason == "FailedMount" || event.Reason == "NetworkNotReady":
		return &obstacle{"cannot be set up by its node", why, "kubectl describe node shows the state of the nodes", true}
	}
	return nil
}
