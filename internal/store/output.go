package store

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
)

const temporarySuffix = ".tmp"

// WriteOutput writes a file that the user asked for, atomically, and makes its folder. A relative path starts at root.
// Inside the project, a symlink in the file's place is replaced and one that leads out of the project is refused.
func WriteOutput(root, path string, write func(io.Writer) error) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	path = filepath.Clean(path)
	if info, _ := os.Lstat(path); info != nil && info.IsDir() {
		return fault.Refuse("%s is a folder", path).WithHint("name a file in it")
	}
	name, inside := nameInProject(root, path)
	if !inside {
		return writeFailure(path, writeOutside(path, write))
	}
	top, err := os.OpenRoot(root)
	if err != nil {
		return writeFailure(path, err)
	}
	defer top.Close()
	if err := top.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return fault.Refuse("the folder of %s cannot be used: %w", path, err).
			WithHint("choose another path; mutbox follows no symlink out of the project")
	}
	return writeFailure(path, writeAtomically(top, name, write))
}

// MakeFolder makes a folder that the user asked for, by the rules of WriteOutput. It ignores itself in git.
func MakeFolder(root, path string) error {
	if entries, _ := os.ReadDir(path); len(entries) > 0 {
		return nil
	}
	return WriteOutput(root, filepath.Join(path, ".gitignore"), copying([]byte("*\n")))
}

func copying(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// nameInProject finds where path first enters the project, which it may do through a symlink of the user's.
func nameInProject(root, path string) (string, bool) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", false
	}
	for i, char := range path {
		if char != filepath.Separator {
			continue
		}
		dir, err := filepath.EvalSymlinks(path[:i+1])
		if err != nil {
			break
		}
		if below, ok := paths.Inside(root, dir); ok {
			return filepath.Join(below, path[i+1:]), true
		}
	}
	return "", false
}

func writeOutside(path string, write func(io.Writer) error) error {
	// A device, a pipe or an open descriptor such as /dev/stdout cannot be replaced, only written to.
	if info, _ := os.Stat(path); info != nil && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return writeAtomically(dir, filepath.Base(path), write)
}

// writeAtomically leaves either the old file or the whole new one, with the old one's permissions.
func writeAtomically(root *os.Root, name string, write func(io.Writer) error) error {
	temporary := filepath.Join(filepath.Dir(name), "."+filepath.Base(name)+"."+rand.Text()[:8]+temporarySuffix)
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old, _ := root.Lstat(name); old != nil && old.Mode().IsRegular() {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions to keep
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err = write(buffered); err == nil {
		err = errors.Join(buffered.Flush(), file.Sync())
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary)
	}
	return err
}

// writeFailure explains a failed write. A place that cannot be written is the user's to mend; a full disk is a failure.
func writeFailure(path string, err error) error {
	if _, explained := errors.AsType[*fault.Error](err); err == nil || explained {
		return err
	}
	switch err = fault.Cause(err); {
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS), errors.Is(err, syscall.ENOTDIR):
		return fault.Refuse("%s cannot be written: %w", path, err).WithHint("make its folder writable, or work in a copy")
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fault.Fail("%s cannot be written: %w", path, err).WithHint("free some disk space")
	}
	return fault.Fail("%s cannot be written: %w", path, err)
}
