package cache

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/internal/store"
)

// Each run trims the cache to this age and size.
const (
	DefaultMaxAge  = 30 * 24 * time.Hour
	DefaultMaxSize = 1 << 30
)

const (
	// MaxEntrySize bounds one entry, unpacked.
	MaxEntrySize = 512 << 20
	// relatives is how many of the latest entries are searched.
	relatives = 3
)

var entryName = regexp.MustCompile(`^[0-9a-f]{32}-[0-9a-f]{32}\.json\.zst$`)

// A Folder holds a file for each state. Files are only ever replaced whole, so runs and machines can share one.
type Folder struct {
	Path string
	// root is the folder of the project.
	root string
	// names matches those of its own files.
	names *regexp.Regexp
}

// At returns the cache in dir, or for "" the one in the project's store. It need not exist.
func At(root, dir string) Folder {
	return Folder{cmp.Or(dir, filepath.Join(root, store.Folder, "cache")), root, entryName}
}

func (s *State) fileName() string { return s.prefix + "-" + s.whole + ".json.zst" }

// IsCommitted reports whether entries came with the project's repository.
func (f Folder) IsCommitted() bool { return store.Committed(f.root, f.Path, entryName.MatchString) }

// list returns the entries, the last used first. A symlink that leads out of the project shows none.
func (f Folder) list() (files []fs.FileInfo) {
	if _, staysInside := paths.Inside(f.root, paths.Resolve(f.Path)); !staysInside && paths.Touches(f.root, f.Path) {
		return nil
	}
	entries, _ := os.ReadDir(f.Path) // a folder that is missing is an empty cache
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && f.names.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

// find returns the state's own entry, or an empty one, and some others of its suite. The error names any that is unusable.
func (f Folder) find(state *State) (own *entry, others []*entry, unusable error) {
	own = &entry{Verdicts: map[string]storedVerdict{}}
	names := worthReading(f.list(), state)
	entries, failures := make([]*entry, len(names)), make([]error, len(names))
	var reading sync.WaitGroup
	for i, name := range names {
		reading.Go(func() { entries[i], failures[i] = read(filepath.Join(f.Path, name)) })
	}
	reading.Wait()
	for i, name := range names {
		path := filepath.Join(f.Path, name)
		switch found, err := entries[i], failures[i]; {
		case err != nil:
			unusable = fmt.Errorf("%s is not used: %w", path, err)
		case found.Version != formatVersion:
		case name == state.fileName():
			own = found
			_ = os.Chtimes(path, time.Time{}, time.Now()) // in a read-only cache it ages
		default:
			others = append(others, found)
		}
	}
	return own, others, unusable
}

// worthReading picks the state's own entry and the latest ones with its surroundings. Those may all be from narrow runs,
// so it adds the latest that is about as large as any. With none of these, another of the suite still names killers.
func worthReading(files []fs.FileInfo, state *State) (names []string) {
	files = slices.DeleteFunc(files, func(file fs.FileInfo) bool {
		return !strings.HasPrefix(file.Name(), state.prefix[:len(state.prefix)/2])
	})
	alike := slices.DeleteFunc(slices.Clone(files), func(file fs.FileInfo) bool { return !strings.HasPrefix(file.Name(), state.prefix) })
	if len(alike) == 0 {
		alike = files[:min(len(files), 1)]
	}
	var largest int64
	for _, file := range alike {
		largest = max(largest, file.Size())
	}
	hasLarge := false
	for i, file := range alike {
		isLarge := 10*file.Size() >= 9*largest
		if i < relatives || isLarge && !hasLarge || file.Name() == state.fileName() {
			names, hasLarge = append(names, file.Name()), hasLarge || isLarge
		}
	}
	return names
}

func read(path string) (*entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Cause(err)
	}
	defer file.Close()
	unpacker, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return nil, err
	}
	defer unpacker.Close()
	var found entry
	text, err := io.ReadAll(io.LimitReader(unpacker, MaxEntrySize))
	err = cmp.Or(err, json.Unmarshal(text, &found))
	switch {
	case found.Version > formatVersion:
		return nil, fmt.Errorf("it has format %d, from a later mutbox", found.Version)
	case (found.Version < 1 || found.Version == formatVersion) && (err != nil || found.Verdicts == nil):
		return nil, errors.New("it is damaged or too large")
	}
	return &found, nil
}

// save replaces the state's entry.
func (f Folder) save(state *State, e *entry) error {
	if err := store.MakeFolder(f.root, f.Path); err != nil {
		return err
	}
	return store.WriteOutput(f.root, filepath.Join(f.Path, state.fileName()), func(w io.Writer) error {
		packer, err := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))
		if err != nil {
			return err
		}
		return cmp.Or(json.NewEncoder(packer).Encode(e), packer.Close())
	})
}

// Trim removes the entries that were last used too long ago, and then the oldest until the rest fits. It touches no other file.
func (f Folder) Trim(maxAge time.Duration, maxSize int64, dryRun bool) (count int, size int64, err error) {
	var total int64
	for _, file := range f.list() {
		if total += file.Size(); total <= maxSize && time.Since(file.ModTime()) <= maxAge {
			continue
		}
		if !dryRun {
			if err := os.Remove(filepath.Join(f.Path, file.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return count, size, err
			}
		}
		count, size = count+1, size+file.Size()
	}
	return count, size, nil
}
