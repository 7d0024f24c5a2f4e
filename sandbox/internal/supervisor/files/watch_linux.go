package files

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"path"
	"syscall"
	"time"
)

// On tmpfs a write through a mapping may leave both times as they were, so content is always compared.
const timesShowEveryWrite = false

func changeTime(info fs.FileInfo) time.Time { return time.Unix(stat(info).Ctim.Unix()) }

// IN_CLOSE_WRITE also comes when a mapping goes, and is the only sign of a write through one.
const watchedEvents = syscall.IN_MODIFY | syscall.IN_CLOSE_WRITE | syscall.IN_ATTRIB | syscall.IN_CREATE | syscall.IN_DELETE |
	syscall.IN_MOVE | syscall.IN_DELETE_SELF | syscall.IN_MOVE_SELF | syscall.IN_EXCL_UNLINK | syscall.IN_DONT_FOLLOW | syscall.IN_ONLYDIR

// A watcher learns from inotify which paths changed. If the user's inotify limit is reached, it stops, and every job is followed by a scan.
type watcher struct {
	fd      int
	folders map[uint32]string
	buffer  []byte
}

func newWatcher() *watcher {
	fd, err := syscall.InotifyInit1(syscall.IN_CLOEXEC | syscall.IN_NONBLOCK)
	if err != nil {
		fd = -1
	}
	return &watcher{fd: fd, folders: map[uint32]string{}, buffer: make([]byte, 64<<10)}
}

func (w *watcher) add(folder string, openings bool) {
	if w.fd < 0 {
		return
	}
	events := uint32(watchedEvents)
	if openings {
		events |= syscall.IN_OPEN
	}
	watch, err := syscall.InotifyAddWatch(w.fd, folder, events)
	if err != nil {
		w.close()
		return
	}
	w.folders[uint32(watch)] = folder
}

func (w *watcher) close() {
	_ = syscall.Close(w.fd) // harmless if it is -1 already
	w.fd = -1
}

// drain names each path that was changed or opened since the last call, and reports whether that was all of them.
func (w *watcher) drain(visit func(name string, changed bool)) (complete bool) {
	complete = true
	for w.fd >= 0 {
		n, err := syscall.Read(w.fd, w.buffer)
		if err != nil {
			return complete && errors.Is(err, syscall.EAGAIN)
		}
		for events := w.buffer[:n]; len(events) > 0; {
			watch, mask := binary.NativeEndian.Uint32(events), binary.NativeEndian.Uint32(events[4:])
			end := syscall.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			name := bytes.TrimRight(events[syscall.SizeofInotifyEvent:end], "\x00")
			events = events[end:]
			switch folder, known := w.folders[watch]; {
			case mask&syscall.IN_Q_OVERFLOW != 0:
				complete = false
			case mask&syscall.IN_IGNORED != 0:
				delete(w.folders, watch)
			case known:
				visit(path.Join(folder, string(name)), mask&syscall.IN_OPEN == 0)
			}
		}
	}
	return false
}
