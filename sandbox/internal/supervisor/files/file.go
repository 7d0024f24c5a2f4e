package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
	"time"
)

// maxClockLead is how far ahead a job's own mtime is believed, so that one absurd date does not stick to a file.
const maxClockLead = 365 * 24 * time.Hour

// Lay writes a file over the model, until the next PutBack.
func (t *Tree) Lay(name string, content []byte) error {
	area, at, steps := t.locate(name)
	if at == nil || len(steps) == 0 {
		return fmt.Errorf("%q is outside the copy", name)
	}
	t.dirty[name] = true
	folder := area
	for _, step := range steps {
		if at != nil && at.children == nil {
			return fmt.Errorf("%q lies below a mount, a symlink or a file", name)
		}
		if err := makeWritableFolder(folder); err != nil {
			return err
		}
		if folder = path.Join(folder, step); at != nil {
			at = at.children[step]
		}
	}
	laid := &node{mode: 0o644}
	switch {
	case at == nil:
	case at.foreign || at.mode.IsDir():
		return fmt.Errorf("%q is a mount or a folder", name)
	case at.mode.IsRegular():
		laid.mode, laid.modified = at.mode, at.modified
	}
	found, _ := os.Lstat(name) // nil if the file is new
	return t.write(name, laid, found, bytes.NewReader(content), t.laterSecond(name, laid, found))
}

func makeWritableFolder(name string) error {
	found, err := os.Lstat(name)
	switch {
	case err != nil:
		return os.Mkdir(name, 0o755)
	case !found.IsDir():
		return fmt.Errorf("%q is not a folder", name)
	case found.Mode()&ownerAll != ownerAll:
		return os.Chmod(name, found.Mode()|ownerAll)
	}
	return nil
}

func (t *Tree) repairFile(name string, want *node, found fs.FileInfo) error {
	if found != nil && t.matches(name, want, found) {
		return nil
	}
	modified := want.modified
	if everWritten := !want.changed.IsZero(); everWritten {
		modified = t.laterSecond(name, want, found)
	}
	return t.write(name, want, found, t.content(want), modified)
}

// laterSecond picks an mtime past the file's last one and past any build so far. Build tools compare whole seconds.
func (t *Tree) laterSecond(name string, file *node, found fs.FileInfo) time.Time {
	if t.config.ExactTimes {
		return time.Now()
	}
	last := max(time.Now().Unix(), t.seconds[name], file.modified.Unix())
	if found != nil && time.Until(found.ModTime()) < maxClockLead {
		last = max(last, found.ModTime().Unix())
	}
	t.seconds[name] = last + 1
	return time.Unix(last+1, 0)
}

func (t *Tree) matches(name string, want *node, found fs.FileInfo) bool {
	if found.Mode() != want.mode || found.Size() != want.size || !found.ModTime().Equal(want.modified) || stat(found).Nlink != 1 {
		return false
	}
	if timesShowEveryWrite && changeTime(found).Equal(want.changed) {
		return true
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	for content := t.content(want); ; {
		n, err := content.Read(t.buffers[0])
		if n == 0 {
			return errors.Is(err, io.EOF)
		}
		if _, err := io.ReadFull(file, t.buffers[1][:n]); err != nil || !bytes.Equal(t.buffers[0][:n], t.buffers[1][:n]) {
			return false
		}
	}
}

func (t *Tree) write(name string, want *node, found fs.FileInfo, content io.Reader, modified time.Time) error {
	file, err := t.openToWrite(name, found)
	if err != nil {
		return err
	}
	size, err := io.CopyBuffer(struct{ io.Writer }{file}, content, t.buffers[0])
	if err == nil && found != nil {
		err = file.Truncate(size)
	}
	if err := cmp.Or(err, file.Chmod(want.mode), file.Close(), os.Chtimes(name, modified, modified)); err != nil {
		return err
	}
	written, err := os.Lstat(name)
	if err != nil {
		return err
	}
	want.modified, want.changed = written.ModTime(), changeTime(written)
	return nil
}

// openToWrite keeps the inode where it can, since a warm server may hold it open.
func (t *Tree) openToWrite(name string, found fs.FileInfo) (*os.File, error) {
	if found != nil {
		if found.Mode().IsRegular() && stat(found).Nlink == 1 {
			if file, err := os.OpenFile(name, os.O_WRONLY|syscall.O_NOFOLLOW, 0); err == nil {
				return file, nil
			}
		}
		if err := t.remove(name, found); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}
