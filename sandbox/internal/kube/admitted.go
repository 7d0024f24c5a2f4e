package kube

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// checkAdmitted looks at a box's pod as the cluster has made it, which may differ from what its Job asks for.
func (r *run) checkAdmitted(ctx context.Context, j *job) error {
	pod, _ := j.latest()
	asked := testsIn(r.podSpec(j.name, boxRole, placement{}).Spec)
	if added := addedTo(asked, testsIn(pod.Spec)); added != "" {
		const hint = "it may hold a login: choose a serviceAccountName with no cloud identity, or turn the webhook off by its label or annotation, with --pod-template"
		return &obstacle{what: "was changed by the cluster", why: "its tests would get " + added, hint: hint}
	}
	// Only now are all of its labels known, such as those that each pod of a Job gets.
	if r.guard != nil && !r.proven.Load() {
		return r.checkOtherPolicies(ctx, pod.Labels)
	}
	return nil
}

func testsIn(spec corev1.PodSpec) corev1.Container {
	for _, container := range spec.Containers {
		if container.Name == testsContainer {
			return container
		}
	}
	return corev1.Container{}
}

// addedTo names a mount that was not asked for. A cloud's webhook adds its token so, whatever automountServiceAccountToken says.
func addedTo(asked, got corev1.Container) string {
	for _, mount := range got.VolumeMounts {
		if !slices.ContainsFunc(asked.VolumeMounts, func(own corev1.VolumeMount) bool { return own.Name == mount.Name && own.MountPath == mount.MountPath }) {
			return fmt.Sprintf("the volume %q at %q", mount.Name, mount.MountPath)
		}
	}
	return ""
}
