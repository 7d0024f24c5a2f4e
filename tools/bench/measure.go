//go:build linux

package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

const (
	writesBytecode = "PYTHONDONTWRITEBYTECODE="
	samplingGap    = 100 * time.Millisecond
	// stopGrace lets a tool that is stopped save its results.
	stopGrace = 10 * time.Second
)

// A cost is what one command took, in seconds and MB. Containers are no children of the command, so CPU time and
// memory are read off the whole machine, for every tool alike.
type cost struct {
	Wall, CPU, Memory float64
	// OwnCPU is the time of its first process, without children. OwnMemory is the peak of its largest process.
	OwnCPU, OwnMemory float64
	// Stopped says that its time ran out, and Failed that it exited with an error before that.
	Stopped, Failed bool
}

// A launch says how to run a command.
type launch struct {
	log string
	// limit, unless zero, is the time after which the command is stopped.
	limit time.Duration
	// stdout, if set, takes the standard output in place of the log.
	stdout io.Writer
}

// measure runs a command in the project, with its output in the named log.
func (b *bench) measure(ctx context.Context, c checkout, how launch, argv ...string) (cost, error) {
	output, err := os.Create(b.logPath(c, how.log))
	if err != nil {
		return cost{}, err
	}
	defer func() { _ = output.Close() }()
	limited := ctx
	if how.limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, how.limit)
		defer cancel()
	}
	command := exec.CommandContext(limited, argv[0], argv[1:]...)
	command.Dir, command.Stdout, command.Stderr = c.root, output, output
	if how.stdout != nil {
		command.Stdout = how.stdout
	}
	command.Env = b.environment(c)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGINT) }
	command.WaitDelay = stopGrace

	before, err := readMachine()
	if err != nil {
		return cost{}, err
	}
	started := time.Now()
	if err := command.Start(); err != nil {
		return cost{}, err
	}
	ended := make(chan error)
	var ownCPU float64
	var ownErr error
	go func() {
		ownCPU, ownErr = cpuAtExit(command.Process.Pid)
		ended <- command.Wait()
	}()
	var took cost
	for running := true; running; {
		select {
		case exit := <-ended:
			took.Wall, took.Stopped = time.Since(started).Seconds(), limited.Err() != nil
			took.Failed, running = exit != nil && !took.Stopped, false
		case <-time.After(samplingGap):
		}
		now, readErr := readMachine()
		took.CPU, took.Memory, err = now.CPU-before.CPU, max(took.Memory, now.Memory-before.Memory), errors.Join(err, readErr)
	}
	took.OwnCPU, took.OwnMemory = ownCPU, megabytes(uint64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
	return took, errors.Join(err, ownErr, ctx.Err())
}

// cpuAtExit waits for a child to end, and reads its CPU time before it is reaped. The usage that comes with reaping
// would include its own children.
func cpuAtExit(pid int) (float64, error) {
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		err = unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
	}
	process, findErr := procfs.NewProc(pid)
	if err := errors.Join(err, findErr); err != nil {
		return 0, err
	}
	stat, err := process.Stat()
	return stat.CPUTime(), err
}

func (b *bench) environment(c checkout) []string {
	return append(os.Environ(), writesBytecode, "VIRTUAL_ENV="+c.venv, "PATH="+c.program("")+":"+os.Getenv("PATH"), "XDG_CACHE_HOME="+b.cacheHome())
}

func (b *bench) logPath(c checkout, name string) string {
	return filepath.Join(b.dir, "logs", c.name+"-"+name+".log")
}

func (b *bench) cacheHome() string { return filepath.Join(b.dir, "cache") }

// readMachine returns the CPU time that the machine has spent, and the memory that is no cached file.
func readMachine() (cost, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return cost{}, err
	}
	stat, statErr := proc.Stat()
	memory, memoryErr := proc.Meminfo()
	if err := errors.Join(statErr, memoryErr); err != nil {
		return cost{}, err
	}
	cpu := stat.CPUTotal
	return cost{CPU: cpu.User + cpu.Nice + cpu.System + cpu.IRQ + cpu.SoftIRQ, Memory: megabytes(*memory.AnonPages + *memory.Shmem)}, nil
}

func megabytes(kibibytes uint64) float64 { return float64(kibibytes) * 1024 / 1e6 }
