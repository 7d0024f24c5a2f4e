package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"unsafe"

	"mutbox/sandbox/internal/supervisor/kernel"
	"mutbox/sandbox/internal/wire"
)

// Landlock's calls have these numbers on every architecture.
const (
	sysLandlockCreateRuleset = 444
	sysLandlockAddRule       = 445
	sysLandlockRestrictSelf  = 446
)

// Landlock's rights. All others, which are to read and to run, are left alone.
const (
	mayWrite = 1 << 1
	// mayChangeFolder is to make, remove, link and rename every kind of file.
	mayChangeFolder = 0b11_1111_1111 << 4
	mayTruncate     = 1 << 14
)

const (
	// versionWithRename is the first that lets a file move to another folder.
	versionWithRename   = 2
	versionWithTruncate = 3
	// fileCapabilities let root go on reading other users' toolchains. Landlock holds in spite of them.
	fileCapabilities = 0b110
	openPathOnly     = 0x200000
)

var writableDevices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}

// Fence confines one new thread, and returns a function that calls its argument on that thread. What it starts there
// is confined too, while the rest of the supervisor stays free to clean up.
//
// Landlock keeps files from being written, made and removed. It knows nothing of their modes and times, nor of addresses,
// so a gate decides on those calls.
func Fence(fence wire.Fence) (inside func(func()), err error) {
	g := &gate{Fence: fence, jobs: kernel.NewTable(false), ownSockets: map[string]heldSocket{}}
	if g.Writable, err = resolveAll(append(slices.Clone(fence.Writable), fence.SharedMemory)); err != nil {
		return nil, err
	}
	if g.Shared, err = resolveAll(fence.Shared); err != nil {
		return nil, err
	}
	work, done := make(chan func()), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		for do := range work {
			do()
			done <- struct{}{}
		}
	}()
	inside = func(do func()) { work <- do; <-done }
	inside(func() {
		if err = dropPrivileges(fileCapabilities); err != nil {
			return
		}
		if err = restrictWrites(g.Writable); err == nil {
			g.listener, err = installFilter(g.rules())
		}
	})
	if err != nil {
		return nil, err
	}
	// The gate waits in a system call, and the scheduler can take milliseconds to notice that.
	runtime.GOMAXPROCS(2)
	go g.serve()
	return inside, nil
}

func resolveAll(names []string) (resolved []string, err error) {
	for _, name := range names {
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return nil, err
		}
		resolved = append(resolved, name)
	}
	return resolved, nil
}

func restrictWrites(writable []string) error {
	const askVersion = 1
	version, _, errno := syscall.Syscall(sysLandlockCreateRuleset, 0, 0, askVersion)
	if errno != 0 {
		return errno
	} else if version < versionWithRename {
		return errors.New("it needs Linux 5.19")
	}
	handled := uint64(mayWrite | mayChangeFolder)
	if version >= versionWithTruncate {
		handled |= mayTruncate
	}
	ruleset, _, errno := syscall.Syscall(sysLandlockCreateRuleset, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return failure("landlock_create_ruleset", errno)
	}
	defer func() { _ = syscall.Close(int(ruleset)) }()
	for _, name := range writableDevices {
		if err := allow(ruleset, name, handled&^mayChangeFolder); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, name := range writable {
		if err := allow(ruleset, name, handled); err != nil {
			return err
		}
	}
	_, _, errno = syscall.Syscall(sysLandlockRestrictSelf, ruleset, 0, 0)
	return failure("landlock_restrict_self", errno)
}

// allow grants rights on a file, or on all that lies below a folder.
func allow(ruleset uintptr, name string, rights uint64) error {
	file, err := os.OpenFile(name, openPathOnly, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.IsDir() {
		rights &^= mayChangeFolder
	}
	const pathBeneath = 1
	rule := struct {
		rights uint64
		parent int32
	}{rights, int32(file.Fd())}
	if _, _, errno := syscall.Syscall6(sysLandlockAddRule, ruleset, pathBeneath, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return fmt.Errorf("opening %s to the jobs: %w", name, errno)
	}
	return nil
}
