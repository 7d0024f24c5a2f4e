package images

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Layer is what every container needs besides its environment: a program to start, and an account to run it as.
// Equal layers give equal archives, so an archive's hash can name the image.
type Layer struct {
	Program     []byte
	ProgramPath string
	UID, GID    int
	Home        string
	// Links maps the paths of symlinks to where they point.
	Links map[string]string
}

// Skeleton returns a tar of the whole root file system for the host environment.
func (l Layer) Skeleton() ([]byte, error) {
	var a archive
	a.folder("/etc", 0o755)
	a.file("/etc/passwd", 0o644, l.withAccount([]byte("root:x:0:0:root:/root:/bin/sh\n")))
	group := "root:x:0:\n"
	if l.GID != 0 {
		group += fmt.Sprintf("mutbox:x:%d:\n", l.GID)
	}
	a.file("/etc/group", 0o644, []byte(group))
	// Without this, older C libraries ask DNS for localhost.
	a.file("/etc/nsswitch.conf", 0o644, []byte("hosts: files dns\n"))
	// An engine mounts its own over this one.
	a.file("/etc/hosts", 0o644, []byte("127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n"))
	for _, name := range systemFolders {
		if link := systemLink(name); link != "" {
			a.link(name, link)
		}
	}
	return a.finishWith(l)
}

// Over returns a tar to lay over an image that has this /etc/passwd, for a project that will stand at root.
func (l Layer) Over(passwd []byte, root string) ([]byte, error) {
	var a archive
	a.file("/etc/passwd", 0o644, l.withAccount(passwd))
	// Images close their home folders, but toolchains get installed in root's and the project may stand in either.
	a.folder("/root", 0o755)
	if rest, ok := strings.CutPrefix(root, "/home/"); ok {
		name, _, _ := strings.Cut(rest, "/")
		a.folder("/home/"+name, 0o755)
	}
	return a.finishWith(l)
}

// withAccount puts our account in the place of any other with its uid, whose home folder would be read-only.
func (l Layer) withAccount(passwd []byte) []byte {
	lines := slices.DeleteFunc(strings.Split(string(passwd), "\n"), func(line string) bool {
		fields := strings.Split(line, ":")
		return len(fields) < 3 || fields[2] == strconv.Itoa(l.UID)
	})
	account := fmt.Sprintf("mutbox:x:%d:%d:mutbox:%s:/bin/sh\n", l.UID, l.GID, l.Home)
	return []byte(strings.Join(append(lines, account), "\n"))
}

// An archive builds a tar in memory. It collects errors, and finish returns them.
type archive struct {
	data   bytes.Buffer
	writer *tar.Writer
	owner  int
	err    error
}

func (a *archive) add(header tar.Header, content []byte) {
	if a.writer == nil {
		a.writer = tar.NewWriter(&a.data)
	}
	header.Name, header.Size, header.ModTime = strings.TrimPrefix(header.Name, "/"), int64(len(content)), time.Unix(0, 0)
	header.Uid, header.Gid = a.owner, a.owner
	a.err = errors.Join(a.err, a.writer.WriteHeader(&header))
	_, err := a.writer.Write(content)
	a.err = errors.Join(a.err, err)
}

func (a *archive) folder(name string, mode int64) {
	a.add(tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: mode}, nil)
}

func (a *archive) file(name string, mode int64, content []byte) {
	a.add(tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: mode}, content)
}

func (a *archive) link(name, target string) {
	a.add(tar.Header{Typeflag: tar.TypeSymlink, Name: name, Mode: 0o777, Linkname: target}, nil)
}

func (a *archive) finishWith(l Layer) ([]byte, error) {
	for _, name := range slices.Sorted(maps.Keys(l.Links)) {
		a.link(name, l.Links[name])
	}
	a.folder(path.Dir(l.ProgramPath), 0o755)
	a.file(l.ProgramPath, 0o755, l.Program)
	return a.finish()
}

func (a *archive) finish() ([]byte, error) {
	err := errors.Join(a.err, a.writer.Close())
	return a.data.Bytes(), err
}
