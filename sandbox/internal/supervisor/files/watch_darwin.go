package files

import (
	"io/fs"
	"time"
)

const timesShowEveryWrite = true

func changeTime(info fs.FileInfo) time.Time { return time.Unix(stat(info).Ctimespec.Unix()) }

// A watcher on macOS sees nothing, so every job is followed by a scan.
type watcher struct{}

func newWatcher() *watcher { return &watcher{} }

func (*watcher) add(string, bool) {}

func (*watcher) close() {}

func (*watcher) drain(func(string, bool)) (complete bool) { return false }
