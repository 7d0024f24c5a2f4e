package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"mutbox/sandbox/internal/wire"
)

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := syscall.Mount(source, target, kind, flags, options); err != nil {
		return &fs.PathError{Op: "mount", Path: target, Err: err}
	}
	return nil
}

// mountNew mounts a new file system of a kind.
func mountNew(kind, target string, flags uintptr, options string) error {
	if err := os.MkdirAll(target, 0o755); err != nil {
		return err
	}
	return mount(kind, target, kind, flags|syscall.MS_NOSUID, options)
}

func mountMemory(target string, space wire.Space) error {
	return mountNew("tmpfs", target, syscall.MS_NODEV, fmt.Sprintf("size=%d,nr_inodes=%d,mode=755", space.Bytes, space.Files))
}

// bind brings along the mounts below source, because a user namespace may not uncover what they hide.
func bind(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if _, err := os.Stat(target); errors.Is(err, fs.ErrNotExist) {
		if info.IsDir() {
			err = os.MkdirAll(target, 0o755)
		} else if err = os.MkdirAll(path.Dir(target), 0o755); err == nil {
			err = os.WriteFile(target, nil, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return mount(source, target, "", syscall.MS_BIND|syscall.MS_REC, "")
}

func bindReadOnly(source, target string) error {
	if err := bind(source, target); err != nil {
		return err
	}
	return makeReadOnly(target)
}

// makeReadOnly changes one mount, and none below it.
func makeReadOnly(target string) error {
	var status syscall.Statfs_t
	if err := syscall.Statfs(target, &status); err != nil {
		return &fs.PathError{Op: "statfs", Path: target, Err: err}
	}
	// A user namespace may not clear these, and statfs gives them with the values that mount takes.
	locked := uintptr(status.Flags) & (syscall.MS_NODEV | syscall.MS_NOEXEC)
	return mount("", target, "", syscall.MS_REMOUNT|syscall.MS_BIND|syscall.MS_RDONLY|syscall.MS_NOSUID|locked, "")
}

// mountPoints reads the text of /proc/self/mountinfo.
func mountPoints(table string) (points []string) {
	const pointField = 4
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(table) {
		if fields := strings.Split(line, " "); len(fields) > pointField {
			points = append(points, unescape.Replace(fields[pointField]))
		}
	}
	return points
}
