package kube

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// No run's length is known ahead, so a Job's deadline is always near and the run keeps moving it. If mutbox is killed
// or cut off, the deadline ends the Job, and its time to live removes it.
const (
	lease      = 2 * time.Minute
	renewEvery = 30 * time.Second
	timeToLive = 10 * time.Second
	// anchorTimeToLive lets the network policy outlast the pods.
	anchorTimeToLive = time.Minute
	// renewalsAtOnce bounds the calls under way.
	renewalsAtOnce = 16
)

// A job is one Job of the run, with what is known of its pod.
type job struct {
	name string
	role role
	uid  types.UID
	// created has no monotonic reading, which would stand still while this machine sleeps.
	created time.Time
	// proven says that its pod has been shown to have no network, and so needs the witness no more.
	proven atomic.Bool
	*podState
}

func seconds(d time.Duration) int64 { return int64(d / time.Second) }

func (r *run) jobSpec(name string, of role, at placement) *batchv1.Job {
	spec := batchv1.JobSpec{
		Template: r.podSpec(name, of, at), BackoffLimit: new(int32(0)),
		ActiveDeadlineSeconds: new(seconds(lease)), TTLSecondsAfterFinished: new(int32(seconds(timeToLive))),
	}
	if of == anchorRole {
		spec.Parallelism, spec.TTLSecondsAfterFinished = new(int32(0)), new(int32(seconds(anchorTimeToLive)))
	}
	return &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: r.labels(of)}, Spec: spec,
	}
}

func (r *run) createJob(ctx context.Context, of role) (*job, error) {
	j := &job{name: fmt.Sprintf("mutbox-%s-%d", r.id, r.serial.Add(1)), role: of, created: time.Now().Round(0), podState: newPodState()}
	r.mu.Lock()
	r.jobs[j.name] = j
	spec := r.jobSpec(j.name, of, r.placement)
	r.mu.Unlock()
	if err := r.create(ctx, jobs, spec); err != nil {
		_ = r.removeJob(ctx, j) // only the answer may have been lost
		return nil, failure("create a Job", err)
	}
	j.uid = spec.UID
	return j, nil
}

// removeJob ends the streams to a Job's pod, which ends its containers, and deletes the Job.
func (r *run) removeJob(ctx context.Context, j *job) error {
	j.lose(takenAway("its Job was removed"))
	r.mu.Lock()
	delete(r.jobs, j.name)
	r.mu.Unlock()
	return failure("delete the Job "+j.name, r.remove(ctx, jobs, j.name))
}

func (r *run) openJobs() (open []*job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, j := range r.jobs {
		open = append(open, j)
	}
	return open
}

// keepRenewing moves the deadlines until ctx ends.
func (r *run) keepRenewing(ctx context.Context) {
	for sleep(ctx, renewEvery) == nil {
		var renewing errgroup.Group
		renewing.SetLimit(renewalsAtOnce)
		for _, j := range r.openJobs() {
			if time.Since(j.created) > renewEvery/2 {
				renewing.Go(func() error { return r.renew(ctx, j) })
			}
		}
		// Anything else may pass, and there is time for three more tries.
		if err := renewing.Wait(); apierrors.IsForbidden(err) {
			r.noticeOnce("renew", fmt.Sprintf("each pod will end after %v: %v", lease, err))
		}
	}
}

func (r *run) renew(ctx context.Context, j *job) error {
	patch := map[string]any{"spec": map[string]any{"activeDeadlineSeconds": seconds(time.Since(j.created) + lease)}}
	var now batchv1.Job
	switch err := r.call(ctx, withBody(r.request("PATCH", jobs).Name(j.name), string(types.MergePatchType), patch), &now); {
	case apierrors.IsNotFound(err) || now.DeletionTimestamp != nil:
		j.lose(takenAway("the Job %s is gone", j.name))
	case err != nil:
		return err
	case slices.ContainsFunc(now.Status.Conditions, isOverdue):
		j.lose(takenAway("the Job %s has passed its deadline", j.name))
	}
	return nil
}

// isOverdue says that a renewal came too late, though the server accepts it. A Job that fails with its pod is left to
// the pod's status, which tells whether the tests are to blame.
func isOverdue(condition batchv1.JobCondition) bool {
	return condition.Status == corev1.ConditionTrue && condition.Reason == batchv1.JobReasonDeadlineExceeded
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
