package confine

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"unsafe"

	"mutbox/sandbox/internal/wire"
)

// hostRoot shows the machine's files while the room is built.
const hostRoot = "/.mutbox-host"

// A builder makes a room.
type builder struct {
	wire.Room
	// sources has each place's source with no symlink in it. A link that is followed later would lead into the room.
	sources map[string]string
	// hostMounts are the machine's mount points.
	hostMounts []string
}

// Enter makes the room this process's root, and gives up this thread's privileges. The process must be the first of new
// namespaces, and should go on by an exec from this thread, which ends the threads that still have them.
func Enter(room wire.Room) error {
	if os.Getpid() != 1 {
		return errors.New("the supervisor is not in namespaces of its own")
	}
	b := &builder{Room: room}
	for _, step := range []func() error{
		b.surveyHost, b.changeRoot, b.unpackSkeleton, b.addDevices, b.addProc, b.addPlaces, b.setUpNetwork, b.closeKernelSettings, b.leaveHost, b.seal,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return dropPrivileges(0)
}

func (b *builder) surveyHost() (err error) {
	b.sources = map[string]string{}
	for _, place := range b.Places {
		if place.Source == "" {
			continue
		}
		if b.sources[place.Target], err = filepath.EvalSymlinks(place.Source); err != nil {
			return err
		}
	}
	table, err := os.ReadFile("/proc/self/mountinfo")
	b.hostMounts = mountPoints(string(table))
	return err
}

// changeRoot runs before anything is mounted, so that no symlink on the way to a place can lead to the machine's files.
func (b *builder) changeRoot() error {
	// Any folder serves, and is uncovered again by the change. Every machine has this one.
	const stage = "/dev"
	if err := mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := mountMemory(stage, b.Space); err != nil {
		return err
	}
	if err := os.Mkdir(stage+hostRoot, 0o700); err != nil {
		return err
	}
	if err := syscall.PivotRoot(stage, stage+hostRoot); err != nil {
		return os.NewSyscallError("pivot_root", err)
	}
	return os.Chdir("/")
}

func (b *builder) unpackSkeleton() error {
	for archive := tar.NewReader(bytes.NewReader(b.Skeleton)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name := path.Join("/", header.Name)
		if err := os.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		switch header.Typeflag {
		case tar.TypeSymlink:
			err = os.Symlink(header.Linkname, name)
		case tar.TypeReg:
			err = addReadOnlyFile(name, archive)
		}
		if err != nil {
			return err
		}
	}
}

// addReadOnlyFile mounts the file on itself, since its owner could undo a mode.
func addReadOnlyFile(name string, from io.Reader) error {
	content, err := io.ReadAll(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(name, content, 0o644); err != nil {
		return err
	}
	return bindReadOnly(name, name)
}

func (b *builder) addDevices() error {
	if err := mountMemory("/dev", wire.Space{Bytes: 1 << 20, Files: 100}); err != nil {
		return err
	}
	for _, name := range []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"} {
		// A read-only mount leaves a device open for writing, and keeps its mode from being changed.
		if err := bindReadOnly(hostRoot+name, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for name, target := range map[string]string{
		"/dev/fd": "/proc/self/fd", "/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2", "/dev/ptmx": "pts/ptmx",
	} {
		if err := os.Symlink(target, name); err != nil {
			return err
		}
	}
	_ = mountNew("mqueue", "/dev/mqueue", 0, "") // a kernel may be built without it
	return mountNew("devpts", "/dev/pts", 0, "newinstance,ptmxmode=0666,mode=0620")
}

func (b *builder) addProc() error {
	// Only the owner of a network namespace gets a sysfs. A program that finds none falls back on system calls.
	_ = mountNew("sysfs", "/sys", syscall.MS_RDONLY|syscall.MS_NODEV|syscall.MS_NOEXEC, "")
	return mountNew("proc", "/proc", syscall.MS_NODEV|syscall.MS_NOEXEC, "")
}

func (b *builder) addPlaces() error {
	for _, place := range b.Places {
		var err error
		switch {
		case place.Source != "":
			err = b.share(place)
		case place.Space != wire.Space{}:
			err = mountMemory(place.Target, place.Space)
		default:
			err = os.MkdirAll(place.Target, 0o755)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) share(place wire.Place) error {
	source := b.sources[place.Target]
	if place.Writable {
		return bind(hostRoot+source, place.Target)
	}
	if err := bindReadOnly(hostRoot+source, place.Target); err != nil {
		return err
	}
	for _, inner := range b.hostMounts {
		if below, err := filepath.Rel(source, inner); err == nil && below != "." && filepath.IsLocal(below) {
			// These errors are for a mount that another one hides, or that the jobs cannot reach either.
			err := makeReadOnly(path.Join(place.Target, below))
			if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.EACCES) && !errors.Is(err, syscall.EINVAL) {
				return err
			}
		}
	}
	return nil
}

func (b *builder) setUpNetwork() error {
	if err := syscall.Sethostname([]byte("localhost")); err != nil || !b.OwnNetwork {
		return os.NewSyscallError("sethostname", err)
	}
	// A port in TIME_WAIT would fail the next job's test. Low ports are open, as in a container. Old kernels lack both.
	for _, setting := range []string{"tcp_max_tw_buckets", "ip_unprivileged_port_start"} {
		_ = os.WriteFile("/proc/sys/net/ipv4/"+setting, []byte("0"), 0)
	}
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer func() { _ = syscall.Close(socket) }()
	request := struct {
		name  [syscall.IFNAMSIZ]byte
		flags uint16
		_     [22]byte
	}{name: [syscall.IFNAMSIZ]byte{'l', 'o'}, flags: syscall.IFF_UP}
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(socket), syscall.SIOCSIFFLAGS, uintptr(unsafe.Pointer(&request))); errno != 0 {
		return fmt.Errorf("bringing up the loopback: %w", errno)
	}
	return nil
}

// closeKernelSettings matters under root, whose jobs own these files and would need no capability to write them.
func (b *builder) closeKernelSettings() error {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || entry.Name() == "1" || entry.Type() == fs.ModeSymlink || !entry.IsDir() && info.Mode()&0o222 == 0 {
			continue
		}
		if err := bindReadOnly("/proc/"+entry.Name(), "/proc/"+entry.Name()); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) leaveHost() error {
	if err := syscall.Unmount(hostRoot, syscall.MNT_DETACH); err != nil {
		return os.NewSyscallError("umount", err)
	}
	return os.Remove(hostRoot)
}

// seal closes the folders that only lead to places. The root cannot be mounted read-only: the plain folders lie on it,
// so that a file can be renamed from one to another.
func (b *builder) seal() error {
	if err := makeReadOnly("/dev"); err != nil {
		return err
	}
	var root syscall.Stat_t
	if err := syscall.Stat("/", &root); err != nil {
		return err
	}
	return filepath.WalkDir("/", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		var folder syscall.Stat_t
		if syscall.Stat(name, &folder) != nil || folder.Dev != root.Dev || slices.Contains(b.Places, wire.Place{Target: name}) {
			return fs.SkipDir
		}
		return os.Chmod(name, 0o555)
	})
}
