// Package docker is the back end whose boxes are containers of a Docker or Podman engine. It also builds images.
package docker

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/system"
	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/client"

	"mutbox/internal/fault"
	"mutbox/sandbox"
)

const (
	// answerTimeout is how long an engine may take to say what it is.
	answerTimeout = 15 * time.Second
	// oldestAPI is the first that has non-recursive binds.
	oldestAPI = "1.40"

	engineHint = "start the engine; to be allowed in, join the docker group or use rootless Docker; " +
		"or do without it: pass --sandbox builtin on Linux, or --sandbox process for code that you trust"
)

// Kind offers itself to --sandbox auto wherever an engine is configured or has a socket, even if it does not answer:
// a user who has Docker should hear that it is down, and not get a weaker sandbox.
var Kind = sandbox.Kind{
	Name: "docker", Traits: traits, Auto: func() bool { return systemLocator().hasTrace() },
	Connect: func(ctx context.Context) (sandbox.Backend, error) { return connect(ctx, systemLocator()) },
}

const traits = sandbox.Confines | sandbox.Isolated | sandbox.RunsImages | sandbox.BuildsImages

// An engine is a connection to Docker or Podman.
type engine struct {
	info     sandbox.Info
	docker   *client.Client
	endpoint *endpoint
	system   system.Info
	isPodman bool
}

func connect(ctx context.Context, where locator) (sandbox.Backend, error) {
	at, err := where.find()
	if err != nil {
		return nil, err
	} else if at == nil {
		return nil, fault.Fail("no Docker engine was found: DOCKER_HOST is not set, no context is chosen and no socket exists").WithHint(engineHint)
	}
	e := &engine{endpoint: at}
	if e.docker, err = at.newClient(); err != nil {
		return nil, err
	}
	if err := e.introduce(ctx); err != nil {
		_ = e.Close()
		return nil, err
	}
	return e, nil
}

// introduce asks the engine what it is, and refuses one that mutbox cannot use.
func (e *engine) introduce(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	ping, err := e.docker.Ping(limited)
	if err == nil {
		e.docker.NegotiateAPIVersionPing(ping)
		e.system, err = e.docker.Info(limited)
		version, _ := e.docker.ServerVersion(limited) // an engine that hides it is taken for Docker
		e.isPodman = slices.ContainsFunc(version.Components, func(c types.ComponentVersion) bool { return strings.HasPrefix(c.Name, "Podman") })
	}
	switch host := e.endpoint.host; {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, fs.ErrPermission):
		return fault.Fail("the Docker engine at %s (from %s) denies permission", host, e.endpoint.origin).WithHint(engineHint)
	case client.IsErrConnectionFailed(err), errors.Is(err, context.DeadlineExceeded):
		return fault.Fail("the Docker engine at %s (from %s) does not answer", host, e.endpoint.origin).WithHint(engineHint)
	case err != nil:
		return fault.Fail("the Docker engine at %s (from %s) does not answer: %w", host, e.endpoint.origin, err).WithHint(engineHint)
	case versions.LessThan(ping.APIVersion, oldestAPI):
		return fault.Refuse("the Docker engine at %s speaks API %q, and mutbox needs %s", host, ping.APIVersion, oldestAPI).WithHint("upgrade to Docker 19.03 or later")
	case e.system.OSType != "linux":
		return fault.Refuse("the Docker engine at %s runs %s containers", host, e.system.OSType).WithHint("switch it to Linux containers")
	}
	// A socket alone proves nothing: it may be forwarded, lead into a virtual machine, or be mounted into our container.
	hostname, _ := os.Hostname()
	e.info = sandbox.Info{
		Traits: traits, ID: "docker", Title: "docker", Version: e.system.ServerVersion, CPUs: e.system.NCPU, Memory: e.system.MemTotal,
		SeesHostFiles:  runtime.GOOS == "linux" && e.endpoint.isSocket() && e.system.Name == hostname && !e.isSnap() && !e.isOutsideOurContainer(limited),
		Unenforced:     e.unenforcedLimits(),
		UnenforcedHint: "it needs the memory and pids cgroup controllers; rootless Docker has them only with cgroup v2 and systemd",
	}
	return nil
}

// hasSecurity reports whether the engine lists an option, such as "rootless" or "selinux".
func (e *engine) hasSecurity(name string) bool {
	return slices.ContainsFunc(e.system.SecurityOptions, func(option string) bool {
		return slices.Contains(strings.Split(option, ","), "name="+name)
	})
}

// isSnap reports whether the engine is Ubuntu's snap. That has a /usr and a /tmp of its own, whatever its hostname.
func (e *engine) isSnap() bool {
	return strings.HasPrefix(e.system.DockerRootDir, "/var/snap/") || strings.HasPrefix(e.system.OperatingSystem, "Ubuntu Core")
}

// securityOptions has none for the snap, whose AppArmor profile could then start no program. The supervisor gives up
// new privileges itself.
func (e *engine) securityOptions() []string {
	if e.isSnap() {
		return nil
	}
	return []string{"no-new-privileges"}
}

func (e *engine) Info() sandbox.Info { return e.info }

func (e *engine) Close() error { return e.docker.Close() }
