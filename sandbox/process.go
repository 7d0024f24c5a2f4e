package sandbox

import (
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
)

// supervisorExitWait is how long a supervisor may take to end its jobs and remove its folder.
const supervisorExitWait = 30 * time.Second

// prepareProcesses says what plain processes are.
func prepareProcesses(cfg Config) (starter, error) {
	if err := checkMountsStay(cfg); err != nil {
		return nil, err
	}
	cfg.Notice("the process sandbox is no security boundary: tests and mutants run on a copy of the project, " +
		"but with your rights, your files and your network; Docker and the built-in sandbox would confine them")
	return func(ctx context.Context) (*Box, error) { return startProcess(ctx, cfg) }, nil
}

// checkMountsStay is for boxes that see the machine's own file system.
func checkMountsStay(cfg Config) error {
	for _, mount := range cfg.Mounts {
		if mount.Target != "" && filepath.Clean(mount.Source) != filepath.Clean(mount.Target) {
			return needsDocker("a --mount at another path")
		}
	}
	return nil
}

// startProcess starts a box that is a private copy of the project on the host. It is no security boundary.
func startProcess(ctx context.Context, cfg Config) (*Box, error) {
	return startInFolder(ctx, func(folder string) boxSetup { return processSetup(cfg, folder) })
}

// startInFolder starts a box in a new private folder, which goes with it.
func startInFolder(ctx context.Context, setupIn func(folder string) boxSetup) (*Box, error) {
	binary, err := supervisorBinary(ctx, runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	folder, err := privateFolder()
	if err != nil {
		return nil, fault.Fail("cannot make a private copy of the project: %w", err).WithHint("set TMPDIR to a folder that you can write")
	}
	stream, destroy, err := spawnSupervisor(supervisorCommand(binary))
	if err != nil {
		_ = os.Remove(folder)
		return nil, fault.Fail("cannot start the supervisor: %w", err).WithHint("remove %s, or set XDG_CACHE_HOME to a folder that allows programs", binary)
	}
	return openBox(ctx, stream, setupIn(folder), func() error {
		closeErr := destroy()
		if err := os.RemoveAll(folder); err != nil {
			return fmt.Errorf("removing the private copy: %w", err)
		}
		return closeErr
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

func processSetup(cfg Config, folder string) boxSetup {
	setup := boxSetup{
		Folder: folder,
		Root:   filepath.Join(folder, "copy", filepath.Base(cfg.Root)),
		Tools:  filepath.Join(folder, "tools"),
		Cache:  filepath.Join(folder, "cache"),
		Home:   filepath.Join(folder, "home"),
		Tmp:    filepath.Join(folder, "tmp"),
		Path:   os.Getenv("PATH"),
		Limits: cfg.Limits, Keep: cfg.Keep, ExactTimes: cfg.ExactTimes, Snapshot: cfg.Snapshot,
		Links: map[string]string{},
	}
	for _, mount := range slices.Concat(cfg.Environment.Mounts, cfg.Mounts) {
		if inside, err := filepath.Rel(cfg.Root, mount.Target); err == nil && inside != "." && filepath.IsLocal(inside) {
			setup.Links[filepath.Join(setup.Root, inside)] = mount.Source
		}
	}
	return setup
}

func supervisorCommand(binary string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(binary, arguments...)
	cmd.Dir, cmd.Env = "/", []string{}
	// In a session of its own it is out of reach of Ctrl-C, and so lives to clean up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// spawnSupervisor returns the supervisor's streams, and a function that ends it.
func spawnSupervisor(cmd *exec.Cmd) (io.ReadWriter, func() error, error) {
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	destroy := func() error {
		closeErr := errors.Join(in.Close(), out.Close())
		overdue := time.AfterFunc(supervisorExitWait, func() { _ = cmd.Process.Kill() })
		defer overdue.Stop()
		_ = cmd.Wait() // what counts is that it has ended
		return closeErr
	}
	return struct {
		io.Reader
		io.Writer
	}{out, in}, destroy, nil
}
