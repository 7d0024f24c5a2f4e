package kube

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	testkit.Must(t, r.checkAdmitted(t.Context(), j))
}

func TestAPolicyThatLetsOutThePodsOfAllJobsIsRefused(t *testing.T) {
	ofAnyJob := metav1.LabelSelectorRequirement{Key: batchv1.JobNameLabel, Operator: metav1.LabelSelectorOpExists}
	server := &fakeServer{renewed: "{}", admit: func(*corev1.Pod) {}, policies: []networkingv1.NetworkPolicy{{
		ObjectMeta: metav1.ObjectMeta{Name: "jobs"},
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{ofAnyJob}},
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress}, Egress: []networkingv1.NetworkPolicyEgressRule{{}},
		},
	}}}
	_, err := server.connect(t).Prepare(t.Context(), configWith(noNetwork))
	testkit.WantWords(t, err, true, `the NetworkPolicy "jobs" would give the tests a network`)
}
