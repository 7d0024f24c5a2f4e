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
	// relatives is how many entries with the same frame are searched.
	relatives = 4
)

var entryName = regexp.MustCompile(`^[0-9a-f]{32}-[0-9a-f]{32}\.json\.zst$`)

// A Folder holds a file for each state. Files are only ever replaced whole, so runs and machines can share one.
type Folder struct {
	Path string
	// root is the folder of the project.
	root string
}

// At returns the cache in dir, or for "" the one in the project's store. It need not exist.
func At(root, dir string) Folder {
	return Folder{cmp.Or(dir, filepath.Join(root, store.Folder, "cache")), root}
}

func (s State) fileName() string { return s.Frame + "-" + s.Whole + ".json.zst" }

// IsCommitted reports whether entries came with the project's repository.
func (f Folder) IsCommitted() bool { return store.Committed(f.root, f.Path, entryName.MatchString) }

// list returns the entries, the last used first. A symlink that leads out of the project shows none.
func (f Folder) list() (files []fs.FileInfo) {
	if _, staysInside := paths.Inside(f.root, paths.Resolve(f.Path)); !staysInside && paths.Touches(f.root, f.Path) {
		return nil
	}
	entries, _ := os.ReadDir(f.Path) // a folder that is missing is an empty cache
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && entryName.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

// Find returns the state's own entry, or a new one, and some others with its frame. The error names any that is unusable.
func (f Folder) Find(state State) (own *Entry, related []*Entry, unusable error) {
	own = newEntry(state)
	for _, file := range f.list() {
		isOwn := file.Name() == state.fileName()
		if !isOwn && (!strings.HasPrefix(file.Name(), state.Frame) || len(related) == relatives) {
			continue
		}
		path := filepath.Join(f.Path, file.Name())
		switch entry, err := read(path); {
		case err != nil:
			unusable = fmt.Errorf("%s is not used: %w", path, err)
		case isOwn:
			own = entry
			_ = os.Chtimes(path, time.Time{}, time.Now()) // in a read-only cache it ages
		default:
			related = append(related, entry)
		}
	}
	return own, related, unusable
}

func read(path string) (*Entry, error) {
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
	var entry Entry
	text, err := io.ReadAll(io.LimitReader(unpacker, MaxEntrySize))
	err = cmp.Or(err, json.Unmarshal(text, &entry))
	switch {
	case entry.Version > formatVersion:
		return nil, fmt.Errorf("it has format %d, from a later mutbox", entry.Version)
	case err != nil || entry.Verdicts == nil:
		return nil, errors.New("it is damaged or too large")
	}
	return &entry, nil
}

// Save replaces the state's entry.
func (f Folder) Save(state State, entry *Entry) error {
	if err := store.MakeFolder(f.root, f.Path); err != nil {
		return err
	}
	return store.WriteOutput(f.root, filepath.Join(f.Path, state.fileName()), func(w io.Writer) error {
		packer, err := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))
		if err != nil {
			return err
		}
		return cmp.Or(json.NewEncoder(packer).Encode(entry), packer.Close())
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
