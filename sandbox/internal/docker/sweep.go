package docker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
)

const (
	// runLabel holds the run's random id, which is also in each container's name.
	runLabel = "mutbox.run"
	// ownerLabel holds "SCOPE/PID" of the process that made the container.
	ownerLabel = "mutbox.owner"
	// neverStartedAfter is the age at which a stopped container is removed even if we cannot tell whether its owner lives.
	neverStartedAfter = time.Hour
	// sweepTimeout bounds the search for orphans, which the end of a run waits for.
	sweepTimeout = 10 * time.Second
)

// pidScope is equal for two processes only if a pid means the same to both.
func pidScope() string {
	hostname, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	sum := sha256.Sum256(fmt.Append(nil, hostname, "\n", string(boot), namespace))
	return fmt.Sprintf("%x", sum[:8])
}

func ownerOf(pid int) string { return pidScope() + "/" + strconv.Itoa(pid) }

// sweep removes what dead runs left. A running container removes itself when its input closes,
// so this is for those that never started or that hang. It is best effort: the next run tries again.
func (e *engine) sweep(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	listed, _ := e.docker.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", runLabel))})
	var removing sync.WaitGroup
	for _, c := range listed {
		if isOrphan(c, time.Now()) {
			removing.Go(func() { _ = e.removeContainer(ctx, c.ID) })
		}
	}
	removing.Wait()
}

func isOrphan(c container.Summary, now time.Time) bool {
	// Labels are inherited from images; names are not.
	if !slices.ContainsFunc(c.Names, func(name string) bool { return strings.HasPrefix(name, "/"+namePrefix(c.Labels[runLabel])) }) {
		return false
	}
	scope, number, _ := strings.Cut(c.Labels[ownerLabel], "/")
	if pid, err := strconv.Atoi(number); err == nil && pid > 0 && scope == pidScope() {
		return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
	}
	stopped := slices.Contains([]string{container.StateCreated, container.StateExited, container.StateDead}, c.State)
	return stopped && now.Sub(time.Unix(c.Created, 0)) > neverStartedAfter
}

func namePrefix(run string) string { return "mutbox-" + run + "-" }
