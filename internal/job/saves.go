package job

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/project"
	"mutbox/reports"
)

const (
	// One save is several events: an editor may move the old file away, write a new one and rename it. The project is
	// read once there has been none for quietTime, or after longestWait.
	quietTime   = 30 * time.Millisecond
	longestWait = 500 * time.Millisecond
)

// restless files are written all the time, and are no input of the tests.
var restless = project.Names{"*.log", ".*.sw?"}

// Saves reports the changes to the files that verdicts rest on.
type Saves struct {
	// Arrived has a value while there is something for Take.
	Arrived chan struct{}
	watcher *fsnotify.Watcher
	// reader is a job that only ever scans.
	reader *job
	inputs *reports.Inputs

	mu      sync.Mutex
	changed []string
	failure error
}

// WatchSaves watches the project's folders until ctx ends. It watches no file by itself, since a save may replace that.
func WatchSaves(ctx context.Context, cfg *config.Config, redirected []os.FileInfo) (*Saves, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, unwatchable(err)
	}
	s := &Saves{Arrived: make(chan struct{}, 1), watcher: watcher, reader: newJob(cfg, UI{Redirected: redirected})}
	if s.inputs, err = s.read(ctx); err != nil {
		return nil, errors.Join(err, watcher.Close())
	}
	go func() {
		defer watcher.Close()
		for s.awaitQuiet(ctx) {
			s.compare(ctx)
		}
	}()
	return s, nil
}

func unwatchable(err error) error {
	return fault.Refuse("the project's folders cannot be watched: %w", err).
		WithHint("raise the system's limit (fs.inotify.max_user_watches and max_user_instances on Linux, ulimit -n on macOS), or leave folders out with --files '!FOLDER'")
}

// Take returns the files that have changed since the last call. An error says that later changes may be missed.
func (s *Saves) Take() (changed []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.Arrived:
	default:
	}
	changed, err = slices.Compact(slices.Sorted(slices.Values(s.changed))), s.failure
	s.changed, s.failure = nil, nil
	return changed, err
}

// awaitQuiet returns after the next burst of events, and reports false once ctx has ended.
func (s *Saves) awaitQuiet(ctx context.Context) bool {
	var quiet, overdue <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return false
		case <-quiet:
			return true
		case <-overdue:
			return true
		case event := <-s.watcher.Events:
			if restless.Match(filepath.Base(event.Name)) {
				continue
			}
		case <-s.watcher.Errors: // events were lost, so anything may have changed
		}
		if quiet = time.After(quietTime); overdue == nil {
			overdue = time.After(longestWait)
		}
	}
}

func (s *Saves) compare(ctx context.Context) {
	now, err := s.read(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure = err; err == nil {
		s.changed, s.inputs = append(s.changed, s.inputs.AllChanged(now)...), now
	}
	if len(s.changed) > 0 || err != nil {
		s.Signal()
	}
}

// Signal puts a value into Arrived. A caller that has taken one without calling Take puts it back so.
func (s *Saves) Signal() {
	select {
	case s.Arrived <- struct{}{}:
	default:
	}
}

// read scans the project, and again for as long as that finds new folders: a file may have come before its watch.
func (s *Saves) read(ctx context.Context) (*reports.Inputs, error) {
	for {
		if err := s.reader.scan(ctx); err != nil {
			return nil, err
		}
		if grew, err := s.follow(s.reader.tree); err != nil || !grew {
			return s.reader.takeInputs(), err
		}
	}
}

// follow watches the tree's folders and no others, and reports whether any is new.
func (s *Saves) follow(tree *project.Tree) (grew bool, err error) {
	wanted := map[string]bool{tree.Root: true}
	for _, name := range tree.Files {
		// The list has a folder only if that is empty.
		if _, isFile := slices.BinarySearch(tree.SourceFiles, name); isFile || !isFolder(filepath.Join(tree.Root, name)) {
			name = path.Dir(name)
		}
		for folder := filepath.Join(tree.Root, name); !wanted[folder]; folder = filepath.Dir(folder) {
			wanted[folder] = true
		}
	}
	for _, folder := range s.watcher.WatchList() {
		if !wanted[folder] {
			_ = s.watcher.Remove(folder) // it may have gone with its folder
		}
		delete(wanted, folder)
	}
	for folder := range wanted {
		if err := s.watcher.Add(folder); err == nil {
			grew = true
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return false, unwatchable(err)
		}
	}
	return grew, nil
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}
