// Package files keeps the writable folders of a box, and puts them back after each job.
//
// It holds a model of what the folders should contain. The kernel says which paths a job touched, and only those are
// compared with the model. Where the kernel cannot say, all are.
package files

import (
	"archive/tar"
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
)

// Config names the folders of a Tree. All paths are absolute and clean.
type Config struct {
	// Copies are filled from the snapshot: a top folder of the archive, and where it goes.
	Copies map[string]string
	// Observed is the one of Copies in which TakeOpened follows what jobs open.
	Observed string
	// Scratch folders are emptied after each job.
	Scratch []string
	// Foreign paths are never watched, read or changed.
	Foreign []string
	// Keep names the folders inside Copies in which Python's bytecode stays.
	Keep []string
	// BytecodeMirror is a folder that may hold that bytecode instead, below each source's whole path.
	BytecodeMirror string
	// ExactTimes says that build tools compare nanoseconds.
	ExactTimes bool
	// Links are symlinks to add to Copies, from their path to their target.
	Links map[string]string
	// Store is an empty file that jobs cannot reach, for the content of the model.
	Store *os.File
}

// A node is what should be at one path.
type node struct {
	mode     fs.FileMode
	foreign  bool
	children map[string]*node
	link     string
	// offset and size locate a file's content in the store.
	offset, size int64
	// modified is the time that the file had when it was last right, and changed its inode's time then.
	modified, changed time.Time
}

func folderNode(mode fs.FileMode) *node {
	return &node{mode: mode | fs.ModeDir, children: map[string]*node{}}
}

// A Tree is a set of folders and the model of their content.
type Tree struct {
	config    Config
	areas     map[string]*node
	watcher   *watcher
	openings  openings
	storeSize int64
	// dirty has the paths that may differ from the model.
	dirty map[string]bool
	// seconds has the latest mtime given to each path that was laid or put back.
	seconds map[string]int64
	base    *base
	buffers [2][]byte
}

// Open fills the folders from a tar archive and starts to watch them.
func Open(config Config, archive io.Reader) (*Tree, error) {
	t := &Tree{
		config: config, areas: map[string]*node{}, watcher: newWatcher(), openings: openings{seen: map[string]bool{}},
		dirty: map[string]bool{}, seconds: map[string]int64{},
		buffers: [2][]byte{make([]byte, 128<<10), make([]byte, 128<<10)},
	}
	for _, area := range slices.Concat(slices.Collect(maps.Values(config.Copies)), config.Scratch) {
		t.areas[area] = nil
	}
	for area := range t.areas {
		if err := os.MkdirAll(area, 0o755); err != nil {
			return nil, err
		}
		info, err := os.Stat(area)
		if err != nil {
			return nil, err
		}
		t.areas[area] = t.adopt(area, info, slices.Contains(config.Scratch, area))
	}
	for link, target := range config.Links {
		t.addLink(link, target)
	}
	if err := t.load(tar.NewReader(archive), func(string, *node) {}); err != nil {
		return nil, err
	}
	t.markAllDirty()
	return t, t.PutBack()
}

// adopt models what the engine left in a folder: mount points, and the folders that lead to them.
func (t *Tree) adopt(folder string, info fs.FileInfo, scratch bool) *node {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return &node{foreign: true}
	}
	adopted := folderNode(info.Mode())
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		child, err := entry.Info()
		_, isArea := t.areas[name]
		if err != nil || isArea || !child.IsDir() || slices.Contains(t.config.Foreign, name) || scratch && stat(child).Dev != stat(info).Dev {
			adopted.children[entry.Name()] = &node{foreign: true}
		} else {
			adopted.children[entry.Name()] = t.adopt(name, child, scratch)
		}
	}
	return adopted
}

func (t *Tree) addLink(link, target string) {
	// A link below another is reached through that one.
	for other := range t.config.Links {
		if isBelow(link, other) {
			return
		}
	}
	t.insert(link, &node{mode: fs.ModeSymlink, link: target})
}

// load adds an archive's entries to the model, each after it has been shown to adjust.
func (t *Tree) load(archive *tar.Reader, adjust func(name string, entry *node)) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading the snapshot: %w", err)
		}
		top, rest, _ := strings.Cut(path.Clean(header.Name), "/")
		area, known := t.config.Copies[top]
		if !known {
			return fmt.Errorf("the snapshot's entry %q is outside its folders", header.Name)
		}
		mode := header.FileInfo().Mode()
		entry := &node{mode: mode.Type() | mode.Perm(), link: header.Linkname, modified: header.ModTime}
		switch header.Typeflag {
		case tar.TypeDir:
			entry = folderNode(mode.Perm())
		case tar.TypeReg:
			if err := t.store(entry, archive); err != nil {
				return fmt.Errorf("storing %q: %w", rest, err)
			}
		case tar.TypeSymlink:
		default:
			return fmt.Errorf("the snapshot's entry %q is not a file, a folder or a symlink", header.Name)
		}
		adjust(path.Join(area, rest), entry)
		t.insert(path.Join(area, rest), entry)
	}
}

// insert adds a node unless its path is taken, or lies below a mount or a symlink.
func (t *Tree) insert(name string, entry *node) {
	_, at, steps := t.locate(name)
	for i, step := range steps {
		if at.children == nil {
			return
		}
		if at.children[step] == nil {
			at.children[step] = folderNode(0o755)
			if i == len(steps)-1 {
				at.children[step] = entry
			}
		}
		at = at.children[step]
	}
}

func (t *Tree) store(file *node, content io.Reader) (err error) {
	file.offset = t.storeSize
	file.size, err = io.CopyBuffer(io.NewOffsetWriter(t.config.Store, t.storeSize), struct{ io.Reader }{content}, t.buffers[0])
	t.storeSize += file.size
	return err
}

func (t *Tree) content(file *node) io.Reader {
	return io.NewSectionReader(t.config.Store, file.offset, file.size)
}

// locate returns the innermost area that holds a path, and the steps from there. The node is nil if there is none.
func (t *Tree) locate(name string) (area string, top *node, steps []string) {
	for candidate, n := range t.areas {
		if name == candidate {
			return candidate, n, nil
		}
		if isBelow(name, candidate) && len(candidate) > len(area) {
			area, top = candidate, n
		}
	}
	return area, top, strings.Split(strings.TrimPrefix(name[len(area):], "/"), "/")
}

func (t *Tree) markAllDirty() {
	for area := range t.areas {
		t.dirty[area] = true
	}
}

func isBelow(name, folder string) bool {
	return len(name) > len(folder) && (folder == "/" || name[len(folder)] == '/') && strings.HasPrefix(name, folder)
}

func stat(info fs.FileInfo) *syscall.Stat_t {
	status, _ := info.Sys().(*syscall.Stat_t)
	return status
}

// Size returns the bytes that the model's files hold.
func (t *Tree) Size() int64 { return t.storeSize }
