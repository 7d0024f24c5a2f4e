package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
)

func TestCloseLeavesNoContainerBusyStartingOrCancelled(t *testing.T) {
	engine, sandbox := realEngine(t), preparedSandbox(t, smallProject(t))
	ctx, cancel := context.WithCancel(t.Context())
	busy, err := sandbox.Start(ctx)
	noFault(t, err)
	var group sync.WaitGroup
	group.Go(func() {
		if _, err := busy.Run(t.Context(), Job{Program: Program{Argv: []string{"sleep", "60"}}}); !errors.Is(err, ErrLost) {
			t.Errorf("the busy box gave %v", err)
		}
	})
	for _, ctx := range []context.Context{ctx, ctx, t.Context()} {
		group.Go(func() { _, _ = sandbox.Start(ctx) })
	}
	for len(ourContainers(t, engine)) < 2 {
		time.Sleep(time.Millisecond)
	}
	cancel()
	noFault(t, sandbox.Close())
	if left := ourContainers(t, engine); len(left) > 0 {
		t.Errorf("left: %+v", left)
	}
	group.Wait()
	if _, err := sandbox.Start(t.Context()); !errors.Is(err, errSandboxClosed) {
		t.Errorf("a start after Close gave %v", err)
	}
}

func TestKilledContainerIsALostBoxAndCanBeReplaced(t *testing.T) {
	engine, sandbox := realEngine(t), preparedSandbox(t, smallProject(t))
	box, err := sandbox.Start(t.Context())
	noFault(t, err)
	noFault(t, engine.docker.ContainerKill(t.Context(), ourContainers(t, engine)[0].ID, "KILL"))
	if _, err := box.Run(t.Context(), Job{Program: Program{Argv: []string{"sleep", "60"}}}); !errors.Is(err, ErrLost) {
		t.Errorf("got %v", err)
	}
	noFault(t, box.Close())
	if left := ourContainers(t, engine); len(left) > 0 {
		t.Errorf("left: %+v", left)
	}
	box, err = sandbox.Start(t.Context())
	noFault(t, err)
	wantShell(t, box, "cat a", "content")
}

func preparedRun(t *testing.T, engine *Engine) *containerRun {
	t.Helper()
	cfg := smallProject(t)
	cfg.Limits = cfg.Limits.withDefaults()
	run, err := engine.prepareContainers(t.Context(), cfg)
	noFault(t, err)
	t.Cleanup(func() { noFault(t, run.removeAll()) })
	return run
}

func TestContainerRemovesItselfWhenItsOwnersConnectionDrops(t *testing.T) {
	engine := realEngine(t)
	run := preparedRun(t, engine)
	id, _, err := run.create(t.Context(), run.containerConfig(), run.hostConfig())
	noFault(t, err)
	attached, err := engine.docker.ContainerAttach(t.Context(), id, container.AttachOptions{Stream: true, Stdin: true, Stdout: true})
	noFault(t, err)
	noFault(t, engine.docker.ContainerStart(t.Context(), id, container.StartOptions{}))
	attached.Close()
	for deadline := time.Now().Add(time.Minute); len(ourContainers(t, engine)) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the container is still there")
		}
	}
}

func TestSweepRemovesOnlyTheContainersOfDeadOwners(t *testing.T) {
	engine := realEngine(t)
	run := preparedRun(t, engine)
	ended := exec.CommandContext(t.Context(), "true")
	noFault(t, ended.Run())
	dead, alive := ownerOf(ended.Process.Pid), ownerOf(os.Getpid())
	stays := map[string]bool{}
	for name, c := range map[string]struct {
		owner string
		stays bool
	}{
		namePrefix(run.id) + "dead":      {dead, false},
		namePrefix(run.id) + "alive":     {alive, true},
		namePrefix(run.id) + "elsewhere": {"machine/99999999", true},
		"users-own-" + run.id:            {dead, true},
	} {
		config := run.containerConfig()
		config.Labels = map[string]string{runLabel: run.id, ownerLabel: c.owner}
		created, err := engine.docker.ContainerCreate(t.Context(), config, run.hostConfig(), nil, nil, name)
		noFault(t, err)
		defer func() { noFault(t, engine.removeContainer(t.Context(), created.ID)) }()
		stays["/"+name] = c.stays
	}
	noFault(t, preparedSandbox(t, smallProject(t)).Close())
	left := labelledContainers(t, engine, runLabel, run.id)
	for _, c := range left {
		if !stays[c.Names[0]] {
			t.Errorf("%s was not swept", c.Names[0])
		}
		if later := time.Now().Add(2 * neverStartedAfter); isOrphan(c, later) != (c.Names[0] == "/"+namePrefix(run.id)+"elsewhere") {
			t.Errorf("%s is misjudged once it is old", c.Names[0])
		}
	}
	if len(left) != 3 {
		t.Errorf("%d containers are left, want 3", len(left))
	}
}
