package sandbox

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"mutbox/internal/fault"
)

// snapshotTime is the mtime of every entry, so that equal content gives equal bytes. Zip files need it to be after 1980.
var snapshotTime = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// An entry is a file, folder or symlink of a snapshot.
type entry struct {
	name string
	mode fs.FileMode
	size int64
	link string
	open func() (io.ReadCloser, error)
}

// An entrySet maps slash paths to entries. It holds the parents of each.
type entrySet map[string]entry

// add stores e, and adds the parent folders that are missing.
func (set entrySet) add(e entry) error {
	if !fs.ValidPath(strings.ToValidUTF8(e.name, "?")) || e.name == "." {
		return fault.Refuse("%q is not a path inside the project", e.name)
	}
	if old, ok := set[e.name]; ok && old.mode.IsDir() != e.mode.IsDir() {
		return fault.Refuse("%q would be both a file and a folder", e.name)
	}
	set[e.name] = e
	if parent := path.Dir(e.name); parent != "." && !set[parent].mode.IsDir() {
		return set.add(entry{name: parent, mode: fs.ModeDir | 0o755})
	}
	return nil
}

func (set entrySet) addProject(dir *os.Root, files []string) (leftOut []string, err error) {
	for _, name := range files {
		e, err := projectEntry(dir, name)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), errors.Is(err, errSpecialFile):
			leftOut = append(leftOut, fmt.Sprintf("%q (%v)", name, cmp.Or(errors.Unwrap(err), err)))
			continue
		case err != nil:
			return nil, fault.Refuse("%q cannot go into the snapshot: %w", name, err)
		}
		if err := set.add(e); err != nil {
			return nil, err
		}
	}
	return leftOut, set.checkFolders(dir)
}

// checkFolders makes sure that no entry was reached through a symlink.
func (set entrySet) checkFolders(dir *os.Root) error {
	for name, e := range set {
		if !e.mode.IsDir() {
			continue
		}
		if info, err := dir.Lstat(name); err != nil || !info.IsDir() {
			return fault.Refuse("%q is not a folder, so nothing below it can go into the snapshot", name)
		}
	}
	return nil
}

var errSpecialFile = errors.New("not a regular file")

func projectEntry(dir *os.Root, name string) (entry, error) {
	info, err := dir.Lstat(name)
	switch {
	case err != nil:
		return entry{}, err
	case info.IsDir():
		return entry{name: name, mode: fs.ModeDir | 0o755}, nil
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := dir.Readlink(name)
		return entry{name: name, mode: fs.ModeSymlink | 0o777, link: link}, err
	}
	return fileEntry(name, info, func(flags int) (*os.File, error) { return dir.OpenFile(name, flags, 0) })
}

func fileEntry(name string, info fs.FileInfo, openFile func(flags int) (*os.File, error)) (entry, error) {
	if !info.Mode().IsRegular() {
		return entry{}, errSpecialFile
	}
	open := func() (io.ReadCloser, error) {
		// A FIFO that took the file's place must not make us wait.
		file, err := openFile(os.O_RDONLY | syscall.O_NONBLOCK)
		if err != nil {
			return nil, err
		}
		if now, err := file.Stat(); err != nil || !now.Mode().IsRegular() || !os.SameFile(info, now) {
			return nil, errors.Join(errors.New("it was replaced while it was being read"), file.Close())
		}
		return file, nil
	}
	if info.Mode().Perm()&0o444 != 0o444 {
		file, err := open()
		if err != nil {
			return entry{}, err
		}
		_ = file.Close()
	}
	// As in git, only the executable bit counts: the digest must not depend on the umask.
	mode := fs.FileMode(0o644)
	if info.Mode()&0o100 != 0 {
		mode = 0o755
	}
	return entry{name: name, mode: mode, size: info.Size(), open: open}, nil
}

func (set entrySet) addHostFiles(sources map[string]string) error {
	for name, source := range sources {
		var e entry
		info, err := os.Lstat(source)
		if err == nil {
			e, err = fileEntry(name, info, func(flags int) (*os.File, error) { return os.OpenFile(source, flags, 0) })
		}
		if err != nil {
			return fault.Refuse("%q cannot go into the snapshot: %w", source, err)
		}
		if err := set.add(e); err != nil {
			return err
		}
	}
	return nil
}

func (set entrySet) addContents(contents map[string][]byte) error {
	for name, content := range contents {
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
		file := entry{name: name, mode: 0o644, size: int64(len(content)), open: open}
		if bytes.HasPrefix(content, []byte("#!")) {
			file.mode = 0o755
		}
		if err := set.add(file); err != nil {
			return err
		}
	}
	return nil
}

func writeArchive(w io.Writer, project, tools entrySet) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	archive := tar.NewWriter(buffered)
	return cmp.Or(project.write(archive, "project/"), tools.write(archive, "tools/"), archive.Close(), buffered.Flush())
}

func (set entrySet) write(archive *tar.Writer, prefix string) error {
	buffer := make([]byte, 64<<10)
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if err := set[name].write(archive, prefix, buffer); err != nil {
			return fault.Fail("%q cannot go into the snapshot: %w", name, err)
		}
	}
	return nil
}

func (e entry) write(archive *tar.Writer, prefix string, buffer []byte) error {
	header := &tar.Header{Name: prefix + e.name, Mode: int64(e.mode.Perm()), ModTime: snapshotTime, Format: tar.FormatGNU}
	switch e.mode.Type() {
	case fs.ModeDir:
		header.Typeflag, header.Name = tar.TypeDir, header.Name+"/"
		return archive.WriteHeader(header)
	case fs.ModeSymlink:
		header.Typeflag, header.Linkname = tar.TypeSymlink, e.link
		return archive.WriteHeader(header)
	}
	content, err := e.open()
	if err != nil {
		return err
	}
	defer content.Close()
	header.Typeflag, header.Size = tar.TypeReg, e.size
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	n, err := io.CopyBuffer(archive, io.LimitReader(content, e.size), buffer)
	if err == nil && n < e.size {
		return errors.New("it shrank while it was being read")
	}
	return err
}
