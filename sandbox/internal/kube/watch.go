package kube

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// A podState is the latest that the cluster has said of a Job's pod.
type podState struct {
	// alive ends, with the reason, once the pod is of no more use. All streams to the pod end with it.
	alive context.Context
	lose  context.CancelCauseFunc

	mu  sync.Mutex
	pod *corev1.Pod
	// changed is closed and replaced at each update.
	changed chan struct{}
}

func newPodState() *podState {
	s := &podState{changed: make(chan struct{})}
	s.alive, s.lose = context.WithCancelCause(context.Background())
	return s
}

// latest returns nil while the Job has no pod.
func (s *podState) latest() (pod *corev1.Pod, changed <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pod, s.changed
}

func (s *podState) update(pod *corev1.Pod, deleted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A Job may replace a pod that was deleted. The replacement has none of its files.
	if s.pod != nil && s.pod.UID != pod.UID {
		s.lose(takenAway("the pod %s was replaced", s.pod.Name))
		return
	}
	if loss := lossOf(pod, deleted); loss != nil {
		s.lose(loss)
	}
	close(s.changed)
	s.pod, s.changed = pod, make(chan struct{})
}

func (r *run) openWatch(ctx context.Context) (io.ReadCloser, error) {
	return r.request("GET", pods).Param("watch", "true").Param("labelSelector", runLabel+"="+r.id).Stream(ctx)
}

// keepWatching follows the run's pods until ctx ends. A new watch begins with the present state of each pod. One that
// went in between is missed, but its stream breaks and its Job goes too.
func (r *run) keepWatching(ctx context.Context, first io.ReadCloser) {
	for changes, err := first, error(nil); ; changes, err = r.openWatch(ctx) {
		if err == nil {
			r.follow(changes)
			_ = changes.Close()
		}
		if sleep(ctx, time.Second) != nil {
			return
		}
	}
}

func (r *run) follow(changes io.Reader) {
	r.mu.Lock()
	clear(r.running)
	r.mu.Unlock()
	for decoder := json.NewDecoder(changes); ; {
		var change struct {
			Type   watch.EventType
			Object *corev1.Pod
		}
		if decoder.Decode(&change) != nil || change.Type == watch.Error || change.Object == nil {
			return
		}
		pod, deleted := change.Object, change.Type == watch.Deleted
		r.mu.Lock()
		j := r.jobs[pod.Labels[jobLabel]]
		if delete(r.running, pod.UID); !deleted && statusOf(pod, testsContainer).State.Running != nil {
			r.running[pod.UID] = true
		}
		r.mu.Unlock()
		if j != nil {
			j.update(pod, deleted)
		}
	}
}
