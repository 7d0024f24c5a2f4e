package kube

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"mutbox/internal/fault"
	"mutbox/sandbox"
)

const (
	// uploadsAtOnce bounds the pods that are being sent files, so that on a slow line some get them soon.
	uploadsAtOnce = 32
	// The pause before another pod is tried doubles from the first to the last of these.
	firstPause, lastPause = 250 * time.Millisecond, 30 * time.Second
	// statusDelay is how long a kubelet may take to report what has become of a container.
	statusDelay = 3 * time.Second
)

// receiveProgram is the shell code that names the node's architecture, and then stores the program for it.
const receiveProgram = "uname -m && cat >" + program + " && chmod 755 " + program + " && : >" + delivered

var architectures = map[string]string{"x86_64": "amd64", "aarch64": "arm64", "arm64": "arm64"}

// A started is a Job whose pod runs, and has the supervisor's program.
type started struct {
	*job
	architecture string
}

// A hopeless error is one that another pod would meet too.
type hopeless struct{ error }

// insist tries to start a pod until --pod-timeout is up. Before any pod of the run has worked, a failure is more
// likely the user's to mend than bad luck, so it ends the run at once.
func insist[T any](ctx context.Context, r *run, try func(context.Context) (T, error)) (result T, err error) {
	limited, cancel := context.WithTimeout(ctx, r.options.PodTimeout)
	defer cancel()
	var last error
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		if result, err = try(limited); err == nil {
			return result, nil
		}
		blocked, isObstacle := errors.AsType[*obstacle](err)
		switch final, isHopeless := errors.AsType[hopeless](err); {
		case ctx.Err() != nil:
			return result, ctx.Err()
		case isHopeless:
			return result, final.error
		case limited.Err() != nil && !isObstacle:
		case limited.Err() != nil || errors.Is(err, sandbox.ErrTakenAway):
			last = err
		case r.proven.Load():
			last = err
			r.noticeOnce("retry", "the run goes on with the pods that it has, and tries for more: "+err.Error())
		case isObstacle:
			return result, fault.Refuse("%w", blocked).WithHint("%s", blocked.hint)
		default:
			return result, failure("start a pod", err)
		}
		if sleep(limited, pause) != nil {
			return result, r.gaveUp(ctx, last)
		}
	}
}

func (r *run) gaveUp(ctx context.Context, last error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	why, hint := "", "raise --pod-timeout, as for a large image"
	if blocked, is := errors.AsType[*obstacle](last); is {
		hint = blocked.hint + "; or raise --pod-timeout"
	}
	if last != nil {
		why = ": " + last.Error()
	}
	return fault.Fail("%w in %v%s", sandbox.ErrUnavailable, r.options.PodTimeout, why).WithHint("%s", hint)
}

// launch starts a pod, sends it the program, and calls use. If anything fails, it removes the pod.
func (r *run) launch(ctx context.Context, of role, use func(started) error) error {
	j, err := r.createJob(ctx, of)
	if err != nil {
		return err
	}
	release := endWith(ctx, j)
	pod := started{job: j}
	if pod.architecture, err = r.deliver(ctx, j); err == nil {
		err = use(pod)
	}
	if !release() && err == nil {
		err = ctx.Err()
	}
	if err != nil {
		err = r.explainStart(ctx, j, err)
		_ = r.removeJob(ctx, j) // its deadline ends it otherwise
	}
	return err
}

func (r *run) deliver(ctx context.Context, j *job) (architecture string, err error) {
	receiver := linkContainer
	if r.options.LoaderImage != "" {
		receiver = loaderContainer
	}
	if err := r.await(j, receiver); err != nil {
		return "", err
	}
	if j.role == boxRole {
		if err := r.checkAdmitted(ctx, j); err != nil {
			return "", err
		}
	}
	err = r.uploading(j.alive, func() error {
		receiving := r.exec(j, receiver, "sh", "-c", receiveProgram)
		machine, err := receiving.line()
		if err != nil {
			return err
		}
		if architecture = architectures[machine]; architecture == "" {
			return &obstacle{"cannot start", fmt.Sprintf("its node is a %.40q", machine), "select amd64 or arm64 as kubernetes.io/arch with --pod-template", false}
		}
		binary, err := sandbox.SupervisorBinary(ctx, "linux", architecture)
		if err != nil {
			return err
		}
		content, err := os.ReadFile(binary)
		if err != nil {
			return err
		}
		_, _ = receiving.in.Write(content) // wait says why it failed
		// A loader ends as soon as it has the program, and may take this command with it. Its own status follows.
		if err := receiving.wait(); receiver != loaderContainer || !isKilled(err) {
			return err
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return architecture, r.await(j, linkContainer)
}

func (r *run) uploading(ctx context.Context, upload func() error) error {
	if err := r.uploads.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.uploads.Release(1)
	return upload()
}

// await waits until a container of the Job's pod runs. It tells the user of any obstacle that may pass.
func (r *run) await(j *job, container string) error {
	var last *obstacle
	for enquire := false; ; {
		pod, changed := j.latest()
		var found *obstacle
		if pod != nil {
			if found = obstacleIn(pod); found == nil && statusOf(pod, container).State.Running != nil && pod.Status.PodIP != "" {
				return nil
			}
		}
		if found == nil && enquire {
			found = r.obstacleInEvents(j.alive, j, pod)
		}
		switch {
		case found != nil && !found.passes:
			return found
		case found != nil:
			last = found
			r.noticeOnce(found.what, "mutbox waits, and works with the pods that it has: "+found.Error())
		case !enquire:
			last = nil
		}
		select {
		case <-changed:
			enquire = false
		case <-time.After(enquireEvery):
			enquire = true
		case <-j.alive.Done():
			if cause := context.Cause(j.alive); last == nil || errors.Is(cause, sandbox.ErrTakenAway) {
				return cause
			}
			return last
		}
	}
}

// explainStart puts the cluster's reason, if it has one, in the place of the error that a stream ended with.
func (r *run) explainStart(ctx context.Context, j *job, err error) error {
	if errors.As(err, new(*obstacle)) || errors.As(err, new(*fault.Error)) || ctx.Err() != nil {
		return err
	}
	for patience := time.After(statusDelay); ; {
		pod, changed := j.latest()
		switch {
		case j.alive.Err() != nil:
			return context.Cause(j.alive)
		case pod == nil:
		case obstacleIn(pod) != nil:
			return obstacleIn(pod)
		case statusOf(pod, linkContainer).State.Terminated != nil:
			// The link exits with 0 when a stream that it had is cut.
			return takenAway("the connection to the pod %s was cut: %v", pod.Name, err)
		}
		select {
		case <-changed:
		case <-j.alive.Done():
		case <-patience:
			if hasExited(err) {
				return &obstacle{"cannot start", err.Error(), shellHint, false}
			}
			return err
		}
	}
}
