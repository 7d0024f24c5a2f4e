package sandbox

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
)

const (
	// answerTimeout is how long an engine may take to say what it is.
	answerTimeout = 15 * time.Second
	// oldestAPI is the first that has non-recursive binds.
	oldestAPI = "1.40"

	engineHint = "start the engine; to be allowed in, join the docker group or use rootless Docker; " +
		"or do without it: pass --sandbox builtin on Linux, or --sandbox process for code that you trust"
)

// Info describes an Engine.
type Info struct {
	// Kind is "docker", "builtin" or "process".
	Kind string
	// Confinement is how the built-in sandbox works here: "namespaces" or "Landlock".
	Confinement string
	// SharesLoopback is true where confined boxes could take each other's ports.
	SharesLoopback bool
	Version        string
	CPUs           int
	// Memory is that of the engine's machine, in bytes.
	Memory int64
	// Local is true when the engine sees this machine's files and can run its programs.
	Local bool
	// Unenforced names the limits that the engine cannot enforce: "memory", "swap", "pids", "disk".
	Unenforced []string
}

// An Engine is where boxes run: a Docker engine, or this machine's own processes.
type Engine struct {
	info Info
	// prepareLocal serves an engine without Docker, and notices has what it met before any sandbox was there to tell.
	prepareLocal func(Config) (starter, error)
	notices      []string
	// The rest is zero without Docker.
	docker   *client.Client
	endpoint *endpoint
	system   system.Info
	isPodman bool
}

// Connect returns the engine of a kind: "docker", "builtin", "process" or "auto". Auto is Docker wherever an engine is
// configured or has a socket, whether or not it answers, and the built-in sandbox elsewhere. It is never plain processes.
func Connect(ctx context.Context, kind string) (*Engine, error) {
	return connect(ctx, kind, systemLocator())
}

// ConnectForInventory is Connect for a caller that starts no box, and so needs no confinement.
func ConnectForInventory(ctx context.Context, kind string) (*Engine, error) {
	if found, err := systemLocator().find(); kind == "builtin" || kind == "auto" && found == nil && err == nil {
		kind = "process"
	}
	return Connect(ctx, kind)
}

func connect(ctx context.Context, kind string, where locator) (*Engine, error) {
	switch kind {
	case "process":
		return processEngine(), nil
	case "builtin":
		return builtinEngine(ctx, confinements)
	case "auto", "docker":
	default:
		return nil, fault.Refuse("there is no sandbox %q", kind).WithHint("choose auto, docker, builtin or process")
	}
	found, err := where.find()
	switch {
	case err != nil:
		return nil, err
	case found != nil:
		return dockerEngine(ctx, found)
	case kind == "auto":
		return builtinEngine(ctx, confinements)
	}
	return nil, fault.Fail("no Docker engine was found: DOCKER_HOST is not set, no context is chosen and no socket exists").WithHint(engineHint)
}

func processEngine() *Engine {
	return &Engine{prepareLocal: prepareProcesses, info: Info{
		Kind: "process", CPUs: runtime.GOMAXPROCS(0), Memory: hostMemory(), Local: true,
		Unenforced: []string{"swap", "pids", "disk"},
	}}
}

func dockerEngine(ctx context.Context, at *endpoint) (*Engine, error) {
	docker, err := at.newClient()
	if err != nil {
		return nil, err
	}
	e := &Engine{docker: docker, endpoint: at}
	if err := e.introduce(ctx); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (e *Engine) introduce(ctx context.Context) error {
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
	e.info = Info{
		Kind: "docker", Version: e.system.ServerVersion, CPUs: e.system.NCPU, Memory: e.system.MemTotal,
		Local:      runtime.GOOS == "linux" && e.endpoint.isSocket() && e.system.Name == hostname,
		Unenforced: unenforcedLimits(e.system),
	}
	return nil
}

func unenforcedLimits(engine system.Info) (names []string) {
	for name, enforced := range map[string]bool{"memory": engine.MemoryLimit, "swap": engine.SwapLimit, "pids": engine.PidsLimit} {
		// Rootless Docker with no cgroup driver strips every limit without a word.
		if !enforced || engine.CgroupDriver == "none" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// hasSecurity reports whether the engine lists an option, such as "rootless" or "selinux".
func (e *Engine) hasSecurity(name string) bool {
	return slices.ContainsFunc(e.system.SecurityOptions, func(option string) bool {
		return slices.Contains(strings.Split(option, ","), "name="+name)
	})
}

// Info says what the engine is and has.
func (e *Engine) Info() Info { return e.info }

// Close drops the connection. Close the engine's sandboxes first.
func (e *Engine) Close() {
	if e.docker != nil {
		_ = e.docker.Close()
	}
}
