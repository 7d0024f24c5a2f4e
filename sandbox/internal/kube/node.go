package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"mutbox/sandbox/internal/wire"
)

// maxSlowness bounds what one odd measurement can add to the budgets.
const maxSlowness = 20

// A node is a pod whose supervisor is connected. It is the streams and the sandbox.Node of a box.
type node struct {
	started
	run      *run
	relay    *stream
	greeting wire.Greeting
	// loss says why the streams have ended. It may ask the cluster.
	loss func() error
}

func (r *run) connectTo(pod started) (*node, error) {
	n := &node{started: pod, run: r, relay: r.exec(pod.job, linkContainer, program, wire.PodRelay)}
	n.loss = sync.OnceValue(n.findLoss)
	line, err := n.relay.line()
	if err == nil {
		err = json.Unmarshal([]byte(line), &n.greeting)
	}
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if effort := n.greeting.Effort; effort > 0 && (r.leastEffort == 0 || effort < r.leastEffort) {
		r.leastEffort = effort
	}
	return n, nil
}

func (n *node) Read(into []byte) (int, error) {
	count, err := n.relay.out.Read(into)
	if err != nil {
		err = n.loss()
	}
	return count, err
}

func (n *node) Write(data []byte) (int, error) {
	count, err := n.relay.in.Write(data)
	if err != nil {
		err = n.loss()
	}
	return count, err
}

// findLoss blames the tests only if their container has ended by itself.
func (n *node) findLoss() error {
	<-n.relay.ended
	if err := n.Vouch(n.alive); err != nil {
		return err
	}
	for patience := time.After(statusDelay); ; {
		pod, changed := n.latest()
		// The supervisor exits with 0 when its stream is cut.
		switch ended := statusOf(pod, testsContainer).State.Terminated; {
		case n.alive.Err() != nil:
			return context.Cause(n.alive)
		case ended != nil && ended.ExitCode != 0:
			return fmt.Errorf("the pod %s ended with status %d (%s)", pod.Name, ended.ExitCode, ended.Reason)
		case ended != nil:
			return n.cutOff()
		}
		select {
		case <-changed:
		case <-n.alive.Done():
		case <-patience:
			return n.cutOff()
		}
	}
}

func (n *node) cutOff() error {
	why := n.relay.err
	if why == nil {
		why = io.ErrUnexpectedEOF
	}
	return takenAway("the connection to the pod of %s was cut: %v", n.name, why)
}

// Slowness compares with the fastest node so far. The baseline's node is no faster, so no budget falls short.
func (n *node) Slowness() float64 {
	n.run.mu.Lock()
	defer n.run.mu.Unlock()
	if n.run.leastEffort == 0 {
		return 1
	}
	return min(float64(n.greeting.Effort)/float64(n.run.leastEffort), maxSlowness)
}

func (n *node) Vouch(ctx context.Context) error { return n.run.vouch(ctx, n.job) }

// vouch returns why a Job's pod is lost, or nil. It asks the server, since the watch may lag.
func (a *api) vouch(ctx context.Context, j *job) error {
	known, _ := j.latest()
	var now corev1.Pod
	switch err := a.call(ctx, a.request("GET", pods).Name(known.Name), &now); {
	case j.alive.Err() != nil:
		return context.Cause(j.alive)
	case apierrors.IsNotFound(err):
		return lossOf(known, true)
	case apierrors.IsForbidden(err), errors.Is(err, context.Canceled):
		return err
	case err != nil:
		return takenAway("the pod %s is cut off: %v", known.Name, err)
	}
	return lossOf(&now, false)
}
