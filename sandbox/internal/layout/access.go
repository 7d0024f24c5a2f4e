package layout

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"mutbox/images"
	"mutbox/internal/fault"
)

// A User is the account that runs the tests in a container.
type User struct {
	UID, GID int
	// Remapped is true where the host sees other ids, which own none of its files.
	Remapped bool
}

// Nobody is the ID of an account that owns nothing.
const Nobody = 65534

// Remapped is the user under an engine that has a user namespace. The caller's ids would own nothing there either, and
// the namespace has none above 65,536, which a directory service may give.
var Remapped = User{UID: Nobody, GID: Nobody, Remapped: true}

// Caller returns the user who runs mutbox. For root, it returns an account that owns nothing.
func Caller() User {
	if os.Getuid() == 0 {
		return User{UID: Nobody}
	}
	return User{UID: os.Getuid(), GID: os.Getgid()}
}

// may reports whether the user has all of these rwx bits on a host file.
func (u User) may(info fs.FileInfo, bits fs.FileMode) bool {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && !u.Remapped {
		switch {
		case int(stat.Uid) == u.UID:
			bits <<= 6
		case int(stat.Gid) == u.GID:
			bits <<= 3
		}
	}
	return info.Mode()&bits == bits
}

// CheckExist refuses a mount whose source is missing.
func CheckExist(mounts ...images.Mount) error {
	for _, m := range mounts {
		if _, err := os.Stat(m.Source); err != nil {
			return fault.Refuse("%q cannot be mounted: %w", m.Source, err)
		}
	}
	return nil
}

// CheckReadable refuses mounts that the container's user could not use.
// Their parents do not count, since the engine makes its own, unless they are shown by another mount.
func (l *Layout) CheckReadable(mounts []images.Mount) error {
	for _, m := range mounts {
		if err := CheckExist(m); err != nil {
			return err
		}
		for _, name := range []string{m.Source, m.Source + "/bin", m.Source + "/lib"} {
			if err := l.checkAccess(name, 0o4); err != nil {
				return err
			}
		}
		if info, err := os.Stat(m.Source); err == nil && m.Writable && !l.User.may(info, 0o2) {
			return fault.Refuse("%q cannot be written by the sandbox's user (%s)", m.Source, l.User).WithHint("give that user access with chown or chmod, or drop :rw")
		}
		if err := l.checkWayTo(targetOf(m)); err != nil {
			return err
		}
	}
	return l.checkWayTo(l.Root)
}

func (l *Layout) checkWayTo(target string) error {
	outer, ok := l.Binds[l.Enclosing(target)]
	for dir := path.Dir(target); ok && dir != outer.Target; dir = path.Dir(dir) {
		if err := l.checkAccess(outer.Source+strings.TrimPrefix(dir, outer.Target), 0); err != nil {
			return err
		}
	}
	return nil
}

func (l *Layout) checkAccess(name string, bits fs.FileMode) error {
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		bits |= 0o1
	}
	if err == nil && !l.User.may(info, bits) {
		return fault.Refuse("%q cannot be read by the sandbox's user (%s)", name, l.User).
			WithHint("let others read it, as with chmod -R o+rX, or use --image")
	}
	return nil
}

func (u User) String() string { return fmt.Sprintf("%d:%d", u.UID, u.GID) }
