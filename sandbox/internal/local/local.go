// Package local starts supervisors as processes of this machine. The process and the built-in back ends share it.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"mutbox/internal/fault"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/wire"
)

// supervisorExitWait is how long a supervisor may take to end its jobs and remove its folder.
const supervisorExitWait = 30 * time.Second

// Info describes a back end whose boxes run on this machine, with no cgroup of their own.
func Info(id, title string) sandbox.Info {
	return sandbox.Info{
		ID: id, Title: title, CPUs: runtime.GOMAXPROCS(0), Memory: hostMemory(), SeesHostFiles: true,
		Unenforced: []string{"swap", "pids", "disk"},
	}
}

// PrivateCopies launches boxes that are each a copy of the project in a temporary folder. They see this machine's
// own file system, so a mount cannot appear at another path. fence, unless nil, confines their jobs.
func PrivateCopies(cfg sandbox.Config, fence *wire.Fence) (sandbox.Launcher, error) {
	for _, mount := range cfg.Mounts {
		if mount.Target != "" && filepath.Clean(mount.Source) != filepath.Clean(mount.Target) {
			return sandbox.Launcher{}, sandbox.NeedsDocker("a --mount at another path")
		}
	}
	return sandbox.Launcher{Start: func(ctx context.Context) (*sandbox.Box, error) { return startCopy(ctx, cfg, fence) }}, nil
}

func startCopy(ctx context.Context, cfg sandbox.Config, fence *wire.Fence) (*sandbox.Box, error) {
	binary, err := Supervisor(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := privateFolder()
	if err != nil {
		return nil, fault.Fail("cannot make a private copy of the project: %w", err).WithHint("set TMPDIR to a folder that you can write")
	}
	if err := surround(cfg, folder); err != nil {
		_ = os.RemoveAll(folder)
		return nil, fault.Fail("cannot copy the project's neighbours: %w", err).WithHint("set TMPDIR to a folder that has more space")
	}
	process, err := Spawn(Command(binary))
	if err != nil {
		_ = os.RemoveAll(folder)
		return nil, fault.Fail("cannot start the supervisor: %w", err).WithHint("remove %s, or set XDG_CACHE_HOME to a folder that allows programs", binary)
	}
	setup := Setup(cfg, folder)
	if fence != nil {
		setup.Fence = new(*fence)
		setup.Fence.SharedMemory = filepath.Join(folder, "shm")
	}
	return sandbox.OpenBox(ctx, cfg, setup, process.Out, process.In, func() error {
		stopErr := process.Stop()
		if err := os.RemoveAll(folder); err != nil {
			return fmt.Errorf("removing the private copy: %w", err)
		}
		return stopErr
	})
}

// privateFolder resolves symlinks, so that the paths given to jobs equal those that they get from the kernel.
func privateFolder() (string, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(temp, "mutbox-")
}

// Setup places a box in folder. What a container would have mounted inside the project becomes a symlink.
func Setup(cfg sandbox.Config, folder string) wire.Setup {
	root, _ := inCopy(cfg, folder, cfg.Root) // the mirrored folder holds it
	setup := wire.Setup{
		Folder: folder,
		Root:   root,
		Tools:  filepath.Join(folder, "tools"),
		Cache:  filepath.Join(folder, "cache"),
		Home:   filepath.Join(folder, "home"),
		Tmp:    filepath.Join(folder, "tmp"),
		Path:   os.Getenv("PATH"),
		Links:  map[string]string{},
	}
	for _, mount := range slices.Concat(cfg.Environment.Mounts, cfg.Mounts) {
		if inside, err := filepath.Rel(cfg.Root, mount.Target); err == nil && inside != "." && filepath.IsLocal(inside) {
			setup.Links[filepath.Join(setup.Root, inside)] = mount.Source
		}
	}
	return setup
}

// Supervisor returns the path of the supervisor for this machine.
func Supervisor(ctx context.Context) (string, error) {
	return sandbox.SupervisorBinary(ctx, runtime.GOOS, runtime.GOARCH)
}

// Command returns the command that runs a supervisor.
func Command(binary string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(binary, arguments...)
	cmd.Dir, cmd.Env = "/", []string{}
	// In a session of its own, the supervisor does not get the terminal's Ctrl-C, so it can still clean up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// A Process is a supervisor that runs on this machine.
type Process struct {
	cmd *exec.Cmd
	In  io.WriteCloser
	Out io.ReadCloser
}

// Spawn starts a supervisor, with pipes as its standard input and output.
func Spawn(cmd *exec.Cmd) (Process, error) {
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return Process{}, err
	}
	return Process{cmd, in, out}, cmd.Start()
}

// Stop closes the supervisor's streams, which tells it to clean up, and waits until it has ended.
func (p Process) Stop() error {
	err := errors.Join(p.In.Close(), p.Out.Close())
	overdue := time.AfterFunc(supervisorExitWait, func() { _ = p.cmd.Process.Kill() })
	defer overdue.Stop()
	_ = p.cmd.Wait() // its exit status does not matter
	return err
}
