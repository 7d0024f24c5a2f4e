package docker

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"

	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

func TestCloseLeavesNoContainerBusyStartingOrCancelled(t *testing.T) {
	engine, prepared := realEngine(t), preparedSandbox(t, smallProject(t))
	ctx, cancel := context.WithCancel(t.Context())
	busy, err := prepared.Start(ctx)
	testkit.Must(t, err)
	var group sync.WaitGroup
	group.Go(func() {
		if _, err := busy.Run(t.Context(), sandbox.Job{Program: sandbox.Program{Argv: []string{"sleep", "60"}}}); !errors.Is(err, sandbox.ErrLost) {
			t.Errorf("the busy box gave %v", err)
		}
	})
	for _, ctx := range []context.Context{ctx, ctx, t.Context()} {
		group.Go(func() { _, _ = prepared.Start(ctx) })
	}
	for len(ourContainers(t, engine)) < 2 {
		time.Sleep(time.Millisecond)
	}
	cancel()
	testkit.Must(t, prepared.Close())
	if left := ourContainers(t, engine); len(left) > 0 {
		t.Errorf("left: %+v", left)
	}
	group.Wait()
	if _, err := prepared.Start(t.Context()); err == nil {
		t.Errorf("a start after Close gave %v", err)
	}
}

func TestKilledContainerIsALostBoxAndCanBeReplaced(t *testing.T) {
	engine, prepared := realEngine(t), preparedSandbox(t, smallProject(t))
	box, err := prepared.Start(t.Context())
	testkit.Must(t, err)
	testkit.Must(t, engine.docker.ContainerKill(t.Context(), ourContainers(t, engine)[0].ID, "KILL"))
	if _, err := box.Run(t.Context(), sandbox.Job{Program: sandbox.Program{Argv: []string{"sleep", "60"}}}); !errors.Is(err, sandbox.ErrLost) {
		t.Errorf("got %v", err)
	}
	testkit.Must(t, box.Close())
	if left := ourContainers(t, engine); len(left) > 0 {
		t.Errorf("left: %+v", left)
	}
	box, err = prepared.Start(t.Context())
	testkit.Must(t, err)
	wantShell(t, box, "cat a", "content")
}

func preparedRun(t *testing.T, engine *engine) *containerRun {
	t.Helper()
	cfg := smallProject(t)
	cfg.Limits = cfg.Limits.WithDefaults()
	run := engine.newRun(cfg)
	testkit.Must(t, run.prepare(t.Context()))
	return run
}

func TestContainerRemovesItselfWhenItsOwnersConnectionDrops(t *testing.T) {
	engine := realEngine(t)
	run := preparedRun(t, engine)
	id, _, err := run.create(t.Context(), run.containerConfig(), run.hostConfig())
	testkit.Must(t, err)
	defer func() { testkit.Must(t, run.remove(t.Context(), id)) }()
	attached, err := engine.docker.ContainerAttach(t.Context(), id, container.AttachOptions{Stream: true, Stdin: true, Stdout: true})
	testkit.Must(t, err)
	testkit.Must(t, engine.docker.ContainerStart(t.Context(), id, container.StartOptions{}))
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
	testkit.Must(t, ended.Run())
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
		testkit.Must(t, err)
		defer func() { testkit.Must(t, engine.removeContainer(t.Context(), created.ID)) }()
		stays["/"+name] = c.stays
	}
	testkit.Must(t, preparedSandbox(t, smallProject(t)).Close())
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
