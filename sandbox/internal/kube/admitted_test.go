package kube

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"mutbox/internal/testkit"
)

func TestAPodToWhichAWebhookAddsATokenIsRefused(t *testing.T) {
	for _, network := range []string{noNetwork, clusterNetwork} {
		server := &fakeServer{renewed: "{}", admit: func(pod *corev1.Pod) {
			for i := range pod.Spec.Containers {
				mounts := &pod.Spec.Containers[i].VolumeMounts
				*mounts = append(*mounts, corev1.VolumeMount{Name: "cloud-token", MountPath: "/var/run/secrets/cloud"})
			}
		}}
		_, err := server.connect(t).Prepare(t.Context(), configWith(network))
		testkit.WantWords(t, err, true, `the volume "cloud-token" at "/var/run/secrets/cloud"`, "serviceAccountName")
	}
}

func TestAPodThatIsAsAskedForIsAccepted(t *testing.T) {
	r, j := (&cluster{}).newRun(configWith(clusterNetwork)), &job{podState: newPodState()}
	j.update(&corev1.Pod{Spec: r.podSpec("job", boxRole, placement{"image", "arm64"}).Spec}, false)
	testkit.Must(t, r.checkAdmitted(j))
}
