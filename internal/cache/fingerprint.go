package cache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// smallFile is the size up to which a file may be a script or a setting that spells out where it was installed.
const smallFile = 64 << 10

// SystemRecords change when a package of the system does.
var SystemRecords = []string{
	"/var/lib/dpkg/status", "/var/lib/rpm", "/usr/lib/sysimage/rpm", "/lib/apk/db/installed", "/var/lib/pacman/local",
	"/System/Library/CoreServices/SystemVersion.plist",
}

// Unpackaged describes the programs and libraries in a folder such as /usr/local, of which the system keeps no record.
// There may be gigabytes of them, so a large file counts by its size.
func Unpackaged(prefix string) (described []string) {
	programs, _ := filepath.Glob(prefix + "/bin/*") // both patterns are valid
	libraries, _ := filepath.Glob(prefix + "/lib/*")
	for _, name := range append(programs, libraries...) {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			var text []byte
			if info.Size() <= smallFile {
				text, _ = os.ReadFile(name) // the tests cannot read it either
			}
			described = append(described, fmt.Sprintf("%s %d %x", name, info.Size(), sha256.Sum256(text)))
		}
	}
	return described
}

// incidental names caches, and the records that differ between two installs of the same packages.
var incidental = []string{"__pycache__", ".cache", ".vite", ".vite-temp", "RECORD", "direct_url.json", "uv_cache.json", ".lock", "rpmdb.sqlite-shm"}

type installed struct {
	// top is the folder that was asked for, and name the file's path in it.
	top, name, link string
	size            int64
}

// Fingerprint digests the contents of folders and files, regardless of where they and the project in root lie. It reads
// them again only when a name, size or time has changed. Incidental files are skipped in programs, but not in data.
func Fingerprint(root string, programs, data []string) string {
	var files []installed
	signature := sha256.New()
	_, _ = fmt.Fprintln(signature, root)
	for i, given := range slices.Concat(programs, data) {
		top, err := filepath.EvalSymlinks(given)
		if err != nil {
			continue
		}
		// What cannot be read here cannot be read by the tests either.
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			var stat unix.Stat_t
			switch skipped := err != nil || i < len(programs) && path != top && slices.Contains(incidental, entry.Name()); {
			case skipped && entry != nil && entry.IsDir():
				return fs.SkipDir
			case skipped || !entry.Type().IsRegular() && entry.Type() != fs.ModeSymlink || unix.Lstat(path, &stat) != nil:
				return nil
			}
			file := installed{top: top, name: strings.TrimPrefix(path, top), size: stat.Size}
			if entry.Type() == fs.ModeSymlink {
				file.link, _ = os.Readlink(path) // an empty one counts too
			}
			_, _ = fmt.Fprintln(signature, path, stat.Size, stat.Ino, stat.Mtim, stat.Ctim)
			files = append(files, file)
			return nil
		})
	}
	return remembered(fmt.Sprintf("%x", signature.Sum(nil)), func() string { return digestOf(root, files) })
}

func digestOf(root string, files []installed) string {
	digests := make([]string, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			digests[i] = file.digest(root)
			return nil
		})
	}
	_ = group.Wait() // none fails
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(digests, ""))))
}

func (f installed) digest(root string) string {
	hash := sha256.New()
	portable := func(text []byte) []byte {
		return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte(f.top), []byte("\x00top")), []byte(root), []byte("\x00root"))
	}
	// A package in node_modules is known by its folder's name.
	if _, name, isPackage := strings.Cut(f.top, "/node_modules/"); isPackage {
		_, _ = io.WriteString(hash, name)
	}
	_, _ = fmt.Fprintf(hash, "%q %q", f.name, portable([]byte(f.link)))
	if content, err := os.OpenFile(f.top+f.name, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0); err == nil {
		defer content.Close()
		if f.size > smallFile {
			_, _ = io.Copy(hash, content)
		} else if text, err := io.ReadAll(content); err == nil {
			hash.Write(portable(text))
		}
	}
	return string(hash.Sum(nil))
}

// remembered keeps answers for a month in the user's cache folder, which no project can write to.
func remembered(question string, answer func() string) string {
	base, err := os.UserCacheDir()
	if err != nil {
		return answer()
	}
	folder := filepath.Join(base, "mutbox", "fingerprints")
	if known, _ := os.ReadFile(filepath.Join(folder, question)); len(known) == 2*sha256.Size {
		return string(known)
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > DefaultMaxAge {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	found := answer()
	if os.MkdirAll(folder, 0o700) == nil {
		_ = os.WriteFile(filepath.Join(folder, question), []byte(found), 0o600) // the next run then reads the files again
	}
	return found
}
