package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mutbox/internal/fault"
)

// The cache keeps the snapshots that were used last, within these bounds.
const (
	maxCachedSnapshots     = 8
	maxCachedSnapshotBytes = 1 << 30
	maxCachedSnapshotAge   = 7 * 24 * time.Hour
	// abandonedAfter is the age at which a half-written archive is taken to have lost its writer.
	abandonedAfter = time.Hour
)

// store saves the archive that write produces, and keeps it open. An equal archive in the user's cache folder is reused.
func (s *Snapshot) store(write func(io.Writer) error) (err error) {
	if s.digest, err = digestOf(write); err != nil {
		return err
	}
	dir, cacheErr := snapshotCacheDir()
	if cacheErr == nil {
		if s.archive, s.remade = openCached(dir, s.digest); s.archive == nil {
			s.archive, s.digest, cacheErr = writeCached(dir, write)
		}
		pruneSnapshots(dir, s.digest, time.Now())
	}
	if cacheErr != nil {
		// A user with no home folder, or a full one, only loses the reuse.
		if s.archive, s.digest, err = writeTemporary("", write); err != nil {
			return fault.Fail("the snapshot cannot be stored: %w", err).WithHint("free some space, or point TMPDIR at another folder")
		}
		_ = os.Remove(s.archive.Name())
	}
	return nil
}

func snapshotCacheDir() (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(base, "mutbox", "snapshots")
	return dir, os.MkdirAll(dir, 0o700)
}

func digestOf(write func(io.Writer) error) (string, error) {
	hash := sha256.New()
	err := write(hash)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// openCached returns nil if the archive is missing or damaged.
func openCached(dir, digest string) (archive *os.File, damaged bool) {
	archive, err := os.Open(filepath.Join(dir, digest+".tar"))
	if err != nil {
		return nil, false
	}
	found, err := digestOf(func(w io.Writer) error {
		_, err := io.Copy(w, archive)
		return err
	})
	if err != nil || found != digest {
		_ = archive.Close()
		return nil, true
	}
	_ = os.Chtimes(archive.Name(), time.Time{}, time.Now())
	return archive, false
}

func writeCached(dir string, write func(io.Writer) error) (*os.File, string, error) {
	archive, digest, err := writeTemporary(dir, write)
	if err != nil {
		return nil, "", err
	}
	if err := os.Rename(archive.Name(), filepath.Join(dir, digest+".tar")); err != nil {
		return nil, "", errors.Join(err, archive.Close(), os.Remove(archive.Name()))
	}
	return archive, digest, nil
}

// writeTemporary takes the digest anew, since a file may have been edited after the first reading.
func writeTemporary(dir string, write func(io.Writer) error) (*os.File, string, error) {
	archive, err := os.CreateTemp(dir, "mutbox-*.partial")
	if err != nil {
		return nil, "", err
	}
	digest, err := digestOf(func(hash io.Writer) error { return write(io.MultiWriter(hash, archive)) })
	if err != nil {
		return nil, "", errors.Join(err, archive.Close(), os.Remove(archive.Name()))
	}
	return archive, digest, nil
}

// cachedFiles lists a cache folder, the newest file first. A missing folder holds none.
func cachedFiles(dir string) (files []fs.FileInfo) {
	listed, _ := os.ReadDir(dir)
	for _, file := range listed {
		if info, err := file.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

// StoredSnapshots lists the snapshots in this user's cache folder.
func StoredSnapshots() (stored []Stored) {
	dir, _ := snapshotCacheDir() // without a folder there are none
	for _, file := range cachedFiles(dir) {
		if path := filepath.Join(dir, file.Name()); filepath.Ext(path) == ".tar" {
			remove := func(context.Context) (bool, error) { return true, os.RemoveAll(path) }
			stored = append(stored, Stored{Kind: "snapshot", Name: path, Created: file.ModTime(), Size: file.Size(), Remove: remove})
		}
	}
	return stored
}

// pruneSnapshots ignores errors: what it cannot remove now, a later run will.
func pruneSnapshots(dir, current string, now time.Time) {
	count, total := 0, int64(0)
	for _, file := range cachedFiles(dir) {
		age := now.Sub(file.ModTime())
		stale := age > abandonedAfter
		if strings.HasSuffix(file.Name(), ".tar") {
			count, total = count+1, total+file.Size()
			stale = count > maxCachedSnapshots || total > maxCachedSnapshotBytes || age > maxCachedSnapshotAge
		}
		if stale && file.Name() != current+".tar" {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
