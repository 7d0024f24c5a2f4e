package kube

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/client-go/rest"

	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

// A fakeServer stands in for the API server. It has no exec, so none of its pods becomes a box.
type fakeServer struct {
	// admit, if set, gives each box's Job a running pod, and may change that as a webhook would.
	admit func(*corev1.Pod)
	// created, if set, hears of each Job.
	created func(role)
	// renewed is the answer to a Job's renewal. If it is empty, the Job is gone.
	renewed string

	mu       sync.Mutex
	policies []networkingv1.NetworkPolicy
	deleted  []string
}

func (s *fakeServer) connect(t *testing.T) *cluster {
	const jobsPath, policiesPath = "/apis/batch/v1/namespaces/test/jobs", "/apis/networking.k8s.io/v1/namespaces/test/networkpolicies"
	routes, admitted := http.NewServeMux(), make(chan *corev1.Pod, 100)
	route := func(pattern string, answer func(*http.Request) any) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(answer(r))
		})
	}
	route("POST "+jobsPath, func(r *http.Request) any {
		var j batchv1.Job
		_ = json.NewDecoder(r.Body).Decode(&j)
		of := role(j.Labels[roleLabel])
		if s.created != nil {
			s.created(of)
		}
		if of == boxRole && s.admit != nil {
			admitted <- s.podOf(j.DeepCopy())
		}
		return j
	})
	if s.renewed != "" {
		route("PATCH "+jobsPath+"/{name}", func(*http.Request) any { return json.RawMessage(s.renewed) })
	}
	route("DELETE "+jobsPath+"/{name}", func(r *http.Request) any {
		s.deleted = append(s.deleted, r.PathValue("name"))
		return struct{}{}
	})
	route("GET "+policiesPath, func(*http.Request) any { return networkingv1.NetworkPolicyList{Items: s.policies} })
	route("POST "+policiesPath, func(r *http.Request) any {
		var policy networkingv1.NetworkPolicy
		_ = json.NewDecoder(r.Body).Decode(&policy)
		s.policies = append(s.policies, policy)
		return policy
	})
	routes.HandleFunc("GET /api/v1/namespaces/test/pods", func(w http.ResponseWriter, r *http.Request) {
		for {
			_ = http.NewResponseController(w).Flush()
			select {
			case pod := <-admitted:
				_ = json.NewEncoder(w).Encode(map[string]any{"type": "ADDED", "object": pod})
			case <-r.Context().Done():
				return
			}
		}
	})
	routes.HandleFunc("/", http.NotFound)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	client, err := newAPI(&rest.Config{Host: server.URL}, "test")
	testkit.Must(t, err)
	return &cluster{api: client, options: sandbox.Cluster{PodTimeout: 20 * time.Second}}
}

func (s *fakeServer) podOf(j *batchv1.Job) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: j.Spec.Template.ObjectMeta, Spec: j.Spec.Template.Spec}
	pod.Name, pod.Labels[batchv1.JobNameLabel], pod.Status.PodIP = j.Name+"-pod", j.Name, "192.0.2.1"
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: linkContainer, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
	s.admit(pod)
	return pod
}

func configWith(network string) sandbox.Config {
	return sandbox.Config{Snapshot: &sandbox.Snapshot{}, Limits: sandbox.Limits{}.WithDefaults(), Network: network, Notice: func(string) {}}
}
