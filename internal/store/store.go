// Package store keeps what mutbox writes: the project's .mutbox folder and the user's output files.
// The folder may come with a stranger's project, so no symlink in it is followed and no special file opened.
package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"mutbox/internal/fault"
	"mutbox/reports"
)

const (
	// Folder is the store's name inside the project.
	Folder     = ".mutbox"
	lockFile   = "lock"
	jsonReport = "report.json.zst"
	htmlReport = "report.html.zst"
)

var errNotRegular = errors.New("not a regular file")

// A Store is an open .mutbox folder.
type Store struct {
	root *os.Root
	lock *os.File
}

// Open opens the store of the project in root, and makes it if need be.
func Open(root string) (*Store, error) {
	dir := filepath.Join(root, Folder)
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, writeFailure(dir, err)
	}
	s, err := openExisting(dir)
	if err != nil {
		return nil, err
	}
	if info, _ := s.root.Lstat(".gitignore"); info == nil || !info.Mode().IsRegular() {
		if err := s.WriteFile(".gitignore", []byte("*\n")); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func openExisting(dir string) (*Store, error) {
	info, err := os.Lstat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fault.Refuse("%s is a symlink or a file, not a folder", dir).WithHint("remove it; mutbox keeps its results there")
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fault.Refuse("%s cannot be opened: %w", Folder, err).WithHint("check who owns it, or remove it")
	}
	return &Store{root: root}, nil
}

// Lock claims the project for this run until Close. The kernel drops the claim if the process dies.
func (s *Store) Lock() error {
	file, err := s.openRegular(lockFile, os.O_RDWR|os.O_CREATE)
	if errors.Is(err, errNotRegular) {
		if err = s.root.RemoveAll(lockFile); err == nil {
			file, err = s.openRegular(lockFile, os.O_RDWR|os.O_CREATE)
		}
	}
	if err != nil {
		return writeFailure(s.path(lockFile), err)
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return fault.Refuse("another mutbox run is at work in %s", filepath.Dir(s.root.Name())).
				WithHint("wait for it to end, or stop it")
		}
		return fault.Fail("%s cannot be locked: %w", s.path(lockFile), err)
	}
	s.lock = file
	s.removeLeftovers()
	return nil
}

// removeLeftovers deletes the half-written reports of a run that was killed.
func (s *Store) removeLeftovers() {
	names, _ := fs.Glob(s.root.FS(), ".*.zst.*"+temporarySuffix)
	for _, name := range names {
		_ = s.root.Remove(name)
	}
}

// Close releases the lock and the folder.
func (s *Store) Close() error {
	var err error
	if s.lock != nil {
		err = s.lock.Close()
		s.lock = nil
	}
	return errors.Join(err, s.root.Close())
}

// WriteFile replaces one file of the store, atomically.
func (s *Store) WriteFile(name string, data []byte) error {
	return s.write(name, copying(data))
}

// Create makes a new file to be written bit by bit. It never opens one that exists.
func (s *Store) Create(name string) (*os.File, error) {
	file, err := s.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, writeFailure(s.path(name), err)
	}
	return file, nil
}

func (s *Store) write(name string, write func(io.Writer) error) error {
	// A rename replaces whatever else was planted under this name, but not a folder.
	if info, _ := s.root.Lstat(name); info != nil && info.IsDir() {
		if err := s.root.RemoveAll(name); err != nil {
			return writeFailure(s.path(name), err)
		}
	}
	return writeFailure(s.path(name), writeAtomically(s.root, name, write))
}

// SaveReport writes the packed JSON and HTML reports.
func (s *Store) SaveReport(r *reports.Report) error {
	if err := s.write(jsonReport, func(w io.Writer) error { return reports.Write(w, "json", r, true) }); err != nil {
		return err
	}
	return s.write(htmlReport, func(w io.Writer) error { return reports.Write(w, "html", r, true) })
}

// LastReport reads the report of the last run in the project. It writes nothing.
func LastReport(root string) (*reports.Report, error) {
	report, err := readLastReport(root)
	switch {
	case err == nil:
		return report, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.Refuse("no run has left a report in %s", root).WithHint("start with `mutbox run`")
	}
	return nil, fault.Refuse("%s/%s cannot be read: %w", Folder, jsonReport, err).WithHint("remove %s, and `mutbox run` writes a new one", Folder)
}

func readLastReport(root string) (*reports.Report, error) {
	s, err := openExisting(filepath.Join(root, Folder))
	if err != nil {
		return nil, err
	}
	defer s.Close()
	file, err := s.openRegular(jsonReport, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return reports.Read(file)
}

// openRegular opens only a regular file. It checks first, because os.Root follows symlinks that stay inside it.
func (s *Store) openRegular(name string, flag int) (*os.File, error) {
	if info, _ := s.root.Lstat(name); info != nil && !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	return s.root.OpenFile(name, flag|syscall.O_NONBLOCK, 0o666)
}

func (s *Store) path(name string) string { return filepath.Join(s.root.Name(), name) }
