package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"mutbox/sandbox/internal/supervisor/kernel"
	"mutbox/sandbox/internal/wire"
)

// maxSweepTime is how long killed processes may take to go. Freeing gigabytes on a busy machine takes seconds.
const maxSweepTime = 20 * time.Second

// A child is a program that the supervisor started itself.
type child struct {
	pid    int
	ended  bool
	status syscall.WaitStatus
}

// A startError says that a command could not start through its own fault, and not the machine's.
type startError struct{ error }

// spawn starts s.child. socket may be nil.
func (s *supervisor) spawn(program wire.Program, stdin, stdout, stderr, socket *os.File) error {
	argv, folder := program.Argv, path.Join(s.setup.Root, program.Dir)
	defaults := []string{"HOME=" + s.setup.Home, "TMPDIR=" + s.setup.Tmp, "PATH=" + s.setup.Path, "LANG=C.UTF-8"}
	env, searchPath := dedupe(append(defaults, program.Env...))
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return startError{fmt.Errorf("%s: no such folder", program.Dir)}
	}
	executable, found := lookPath(argv[0], searchPath, folder)
	if !found {
		return startError{fmt.Errorf("%s: command not found", argv[0])}
	}
	// Fd makes a file blocking, as programs expect, and for a nil file gives the value that closes the slot.
	descriptors := []uintptr{stdin.Fd(), stdout.Fd(), stderr.Fd(), socket.Fd(), s.shared.Fd()}
	var pid int
	var err error
	s.asJob(func() {
		pid, err = s.spawner.Spawn(executable, argv, syscall.ProcAttr{Dir: folder, Env: env, Files: descriptors})
	})
	if errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.ENOMEM) || errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
		return fmt.Errorf("starting %s: %w", argv[0], err)
	} else if err != nil {
		return startError{fmt.Errorf("%s: %w", argv[0], err)}
	}
	s.child = &child{pid: pid}
	return nil
}

// notStarted turns a startError into an outcome, and returns any other error as it is.
func notStarted(err error) (*outcome, error) {
	if !errors.As(err, &startError{}) {
		return nil, err
	}
	const shellNotFound = 127
	o := &outcome{Result: wire.Result{Ending: wire.NotStarted, ExitCode: shellNotFound}}
	o.explain("%v", err)
	return o, nil
}

// dedupe keeps the last value of each variable, and also returns PATH.
func dedupe(env []string) (unique []string, searchPath string) {
	values := map[string]string{}
	for _, entry := range slices.Backward(env) {
		name, value, _ := strings.Cut(entry, "=")
		if _, seen := values[name]; !seen {
			values[name], unique = value, append(unique, entry)
		}
	}
	slices.Reverse(unique)
	return unique, values["PATH"]
}

func lookPath(name, searchPath, workFolder string) (string, bool) {
	if strings.Contains(name, "/") {
		return name, true
	}
	for _, folder := range filepath.SplitList(searchPath) {
		if !path.IsAbs(folder) {
			folder = path.Join(workFolder, folder)
		}
		const executable = 1
		candidate := path.Join(folder, name)
		if info, err := os.Stat(candidate); err == nil && !info.IsDir() && syscall.Access(candidate, executable) == nil {
			return candidate, true
		}
	}
	return "", false
}

// reap collects every child and orphan that has ended, and reports whether none is left.
func (s *supervisor) reap() (childless bool) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return errors.Is(err, syscall.ECHILD)
		}
		if s.child != nil && s.child.pid == pid && !s.child.ended {
			s.child.ended, s.child.status = true, status
		}
	}
}

// sweep kills every descendant that is not in keep, and returns what is left.
func (s *supervisor) sweep(keep map[int]bool) []kernel.Process {
	deadline := time.Now().Add(maxSweepTime)
	for pause := 50 * time.Microsecond; ; pause = min(2*pause, 5*time.Millisecond) {
		if keep == nil && s.setup.Container {
			// No fork can slip past this. It is safe only for PID 1, which setUp has checked.
			_ = syscall.Kill(-1, syscall.SIGKILL)
		}
		childless := s.reap()
		processes := s.table.List()
		// A listing can miss a process. When all must go, wait until the kernel says that no child is left.
		clean := childless || keep != nil
		for _, p := range processes {
			// Only a kept process can leave a dead child unreaped for long.
			if !keep[p.PID] && (!p.Dead || !keep[p.Parent]) {
				_ = syscall.Kill(p.PID, syscall.SIGKILL) // it may have just gone
				clean = false
			}
		}
		if clean {
			return processes
		}
		if time.Now().After(deadline) {
			s.spoiled = true
			return processes
		}
		time.Sleep(pause)
	}
}

// An event is what ends a wait: a line from the server, a reason to stop the job, or else the child's own end.
type event struct {
	line    string
	gotLine bool
	stop    wire.Ending
}

// await watches a job until the next event. lines is nil for a cold job.
func (s *supervisor) await(m *meter, output *capture, lines <-chan string) (event, error) {
	ticker := time.NewTicker(kernel.PollInterval)
	defer ticker.Stop()
	for !s.child.ended {
		select {
		case <-s.host.gone:
			return event{}, errHostGone
		case line := <-lines:
			return event{line: line, gotLine: true}, nil
		case <-s.childEnded:
			s.reap()
		case <-ticker.C:
			if output.flooded() {
				return event{stop: wire.TooMuchOutput}, nil
			}
			if ending := m.poll(); ending != "" {
				return event{stop: ending}, nil
			}
			s.tellProgress()
			s.tree.Collect()
		}
	}
	return event{}, nil
}

// progressEvery is the least time between two messages on a job's progress.
const progressEvery = 200 * time.Millisecond

func (s *supervisor) tellProgress() {
	if s.tellsProgress && time.Since(s.toldProgress) >= progressEvery {
		s.toldProgress = time.Now()
		_ = s.host.conn.Send(wire.Encode(wire.KindProgress, s.shared.progress())) // the listener notices a host that has gone
	}
}
