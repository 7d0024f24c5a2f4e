package confine

import (
	"errors"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

const (
	// none stands for an argument that a call does not have.
	none = -1
	// workingFolder is AT_FDCWD, and noFollow AT_SYMLINK_NOFOLLOW.
	workingFolder = -100
	noFollow      = 0x100
)

// These calls are newer than package syscall, and have one number on every architecture.
const (
	sysFchmodat2     = 452
	sysSetxattrat    = 463
	sysRemovexattrat = 466
)

var (
	changesPath       = changes(subject{descriptor: none, path: 0, flags: none})
	changesLink       = changes(subject{descriptor: none, path: 0, flags: none, isLink: true})
	changesDescriptor = changes(subject{descriptor: 0, path: none, flags: none})
)

func changesAt(flags int) rule { return changes(subject{descriptor: 0, path: 1, flags: flags}) }

var fileRules = map[uint32]rule{
	syscall.SYS_FCHMOD: changesDescriptor, syscall.SYS_FCHMODAT: changesAt(none), sysFchmodat2: changesAt(3),
	syscall.SYS_FCHOWN: changesDescriptor, syscall.SYS_FCHOWNAT: changesAt(4),
	syscall.SYS_UTIMENSAT: changesAt(3), syscall.SYS_TRUNCATE: changesPath,
	syscall.SYS_SETXATTR: changesPath, syscall.SYS_LSETXATTR: changesLink, syscall.SYS_FSETXATTR: changesDescriptor, sysSetxattrat: changesAt(2),
	syscall.SYS_REMOVEXATTR: changesPath, syscall.SYS_LREMOVEXATTR: changesLink, syscall.SYS_FREMOVEXATTR: changesDescriptor, sysRemovexattrat: changesAt(2),
	syscall.SYS_OPENAT: opensSharedMemory(1), syscall.SYS_LINKAT: linksSharedMemory(1, 3), syscall.SYS_UNLINKAT: removesSharedMemory(1),
}

// A subject says which arguments name the file of a call.
type subject struct {
	descriptor, path, flags int
	// isLink is for a call that never follows a symlink.
	isLink bool
}

// changes is the rule for a call that changes a file without opening it for writing.
func changes(s subject) rule {
	return rule{decide: func(g *gate, c *call) answer {
		name, err := s.resolve(c)
		// Pipes, sockets and memory files are in no folder.
		if err == nil && path.IsAbs(name) && !strings.HasPrefix(name, "/memfd:") && !isInAny(name, g.Writable) {
			err = syscall.EACCES
		}
		if err != nil {
			return outcome(err)
		}
		return proceed
	}}
}

func (s subject) resolve(c *call) (name string, err error) {
	from := workingFolder
	if s.descriptor != none {
		from = c.integer(s.descriptor)
	}
	if s.path != none {
		if name, err = c.text(s.path); err != nil {
			return "", err
		}
	}
	return c.resolve(from, name, !s.isLink && (s.flags == none || c.integer(s.flags)&noFollow == 0))
}

// resolve returns the real path of what the caller means by a name and one of its descriptors.
func (c *call) resolve(from int, name string, follow bool) (string, error) {
	for own, theirs := range map[string]string{"/proc/self/": "", "/proc/thread-self/": "", "/dev/fd/": "fd/"} {
		if rest, found := strings.CutPrefix(name, own); found {
			name = c.proc("%s%s", theirs, rest)
		}
	}
	start := c.proc("fd/%d", from)
	if from == workingFolder || path.IsAbs(name) {
		start = c.proc("cwd")
	}
	flags := openPathOnly | syscall.O_CLOEXEC
	file, err := syscall.Open(start, flags, 0)
	if errors.Is(err, syscall.ENOENT) {
		return "", syscall.EBADF
	} else if err != nil {
		return "", err
	}
	defer closeDescriptor(file)
	if name == "" && from == workingFolder {
		return "", syscall.ENOENT
	} else if name != "" {
		if !follow {
			flags |= syscall.O_NOFOLLOW
		}
		if file, err = syscall.Openat(file, name, flags, 0); err != nil {
			return "", err
		}
		defer closeDescriptor(file)
	}
	return os.Readlink("/proc/self/fd/" + strconv.Itoa(file))
}

func closeDescriptor(descriptor int) { _ = syscall.Close(descriptor) }

func isInAny(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return strings.HasPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/")
	})
}
