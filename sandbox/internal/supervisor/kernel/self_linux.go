package kernel

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

// PollInterval is how often a running job is measured.
const PollInterval = 15 * time.Millisecond

const (
	prSetChildSubreaper = 36
	prSetNoNewPrivs     = 38
	memfdCloseOnExec    = 1
	punchHoleKeepSize   = 3
)

// Package syscall is frozen, and lacks this call on amd64.
var memfdCreate = map[string]uintptr{"amd64": 319, "arm64": 279, "riscv64": 279}[runtime.GOARCH]

// A Spawner starts jobs from a supervisor that they cannot inspect.
type Spawner struct {
	oomScore *os.File
	ownScore []byte
	// inContainer keeps jobs from gaining privileges. Not every engine can be asked to do that.
	inContainer bool
}

// NewSpawner makes this process the parent of all its orphans, and closes its memory and descriptors to its own user.
func NewSpawner(inContainer bool) (*Spawner, error) {
	s := &Spawner{inContainer: inContainer}
	// This must be opened first, as an undumpable process's files belong to root.
	s.ownScore, _ = os.ReadFile("/proc/self/oom_score_adj")
	s.oomScore, _ = os.OpenFile("/proc/self/oom_score_adj", os.O_WRONLY, 0)
	// Older qemu-user lacks this call. A container's first process gets the orphans without it.
	if err := prctl(prSetChildSubreaper, 1); err != nil && !errors.Is(err, syscall.EINVAL) {
		return nil, err
	}
	return s, prctl(syscall.PR_SET_DUMPABLE, 0)
}

func prctl(option, value uintptr) error {
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, option, value, 0, 0, 0, 0); errno != 0 {
		return os.NewSyscallError("prctl", errno)
	}
	return nil
}

// Spawn starts a program in a session of its own, as the first choice of the OOM killer.
func (s *Spawner) Spawn(program string, argv []string, attr syscall.ProcAttr) (int, error) {
	if s.inContainer {
		// The flag belongs to a thread, so it must be set on the one that forks.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := prctl(prSetNoNewPrivs, 1); err != nil {
			return 0, err
		}
	}
	// The child inherits the score, so that it cannot fork before it has it. Some runtimes have no such file.
	_, _ = s.oomScore.WriteString("1000")
	defer func() { _, _ = s.oomScore.Write(s.ownScore) }()
	attr.Sys = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	return syscall.ForkExec(program, argv, &attr)
}

// MemoryFile returns an empty file that has no name and, if the kernel allows, is on no disk.
func MemoryFile(fallbackFolder string) (*os.File, error) {
	if memfdCreate != 0 {
		name := []byte("mutbox\x00")
		if fd, _, errno := syscall.Syscall(memfdCreate, uintptr(unsafe.Pointer(&name[0])), memfdCloseOnExec, 0); errno == 0 {
			return os.NewFile(fd, "memory file"), nil
		}
	}
	return UnlinkedFile(fallbackFolder)
}

// Zero clears the start of a file and frees its pages, while mappings of it stay valid.
func Zero(file *os.File, size int64) error {
	if syscall.Fallocate(int(file.Fd()), punchHoleKeepSize, 0, size) != nil {
		if err := file.Truncate(0); err != nil {
			return err
		}
	}
	return file.Truncate(size)
}
