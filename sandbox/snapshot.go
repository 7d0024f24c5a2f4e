package sandbox

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"mutbox/internal/fault"
)

// The most that a snapshot may hold.
const (
	MaxSnapshotBytes   = 4 << 30
	MaxSnapshotEntries = 500_000
)

// A Snapshot is a read-only copy of a project, with an overlay of tools, named by its content.
type Snapshot struct {
	// Project and Tools are the space that its two parts take in a box.
	Project, Tools Usage

	digest string
	// archive stays open, so that another run may prune the cache at any time.
	archive *os.File
	// leftOut names what was asked for but could not be stored, with the reason.
	leftOut []string
	// remade says that the cache held a damaged copy.
	remade bool
}

// TakeSnapshot stores files, which are slash paths below root: regular files, symlinks (never followed) and folders.
// extra maps more paths in the project to the host files that go there. tools are kept apart from the project,
// and one that starts with #! can be executed.
func TakeSnapshot(root string, files []string, extra map[string]string, tools map[string][]byte) (*Snapshot, error) {
	if len(files) > MaxSnapshotEntries {
		return nil, tooManyEntries(files)
	}
	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil, fault.Refuse("the project cannot be read: %w", err)
	}
	defer dir.Close()

	project, overlay := entrySet{}, entrySet{}
	leftOut, err := project.addProject(dir, files)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(project.addHostFiles(extra), overlay.addContents(tools)); err != nil {
		return nil, err
	}
	s := &Snapshot{Project: project.usage(), Tools: overlay.usage(), leftOut: leftOut}
	if s.Project.Entries > MaxSnapshotEntries {
		return nil, tooManyEntries(slices.Collect(maps.Keys(project)))
	}
	if s.Project.Bytes > MaxSnapshotBytes {
		return nil, fault.Refuse("the project takes %s, past the limit of %s for a snapshot; %s",
			bytesize(s.Project.Bytes), bytesize(MaxSnapshotBytes), s.Project.largest).WithHint("%s", s.Project.hint)
	}
	if err := s.store(func(w io.Writer) error { return writeArchive(w, project, overlay) }); err != nil {
		return nil, err
	}
	return s, nil
}

// Digest is the SHA-256, in hex, of the names, modes and contents. Times and owners play no part.
func (s *Snapshot) Digest() string { return s.digest }

// Close releases the snapshot. No box can start from it afterwards.
func (s *Snapshot) Close() error { return s.archive.Close() }

// reader returns a tar with entries under project/ and tools/, parents first. Many readers may be open at once.
func (s *Snapshot) reader() io.Reader { return io.NewSectionReader(s.archive, 0, math.MaxInt64) }

// EachFile calls visit for each of the project's files, folders and symlinks, in the order of their names.
func (s *Snapshot) EachFile(visit func(header *tar.Header, content io.Reader) error) error {
	for archive := tar.NewReader(s.reader()); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var ofProject bool
		if header.Name, ofProject = strings.CutPrefix(header.Name, "project/"); ofProject {
			if err := visit(header, archive); err != nil {
				return err
			}
		}
	}
}

// checkFits refuses a snapshot that would leave no room to write in a copy of that size.
func (s *Snapshot) checkFits(disk int64) error {
	if s.Project.Bytes < disk {
		return nil
	}
	return fault.Refuse("the project takes %s, which does not fit --disk %s; %s", bytesize(s.Project.Bytes), bytesize(disk), s.Project.largest).
		WithHint("raise --disk, or %s", s.Project.hint)
}

// tell gives a notice if the cached copy was damaged, or if files were left out.
func (s *Snapshot) tell(notice func(string)) {
	const mostNamed = 5
	if count := len(s.leftOut); count > mostNamed {
		notice(fmt.Sprintf("left out of the snapshot: %s and %d more", strings.Join(s.leftOut[:mostNamed], ", "), count-mostNamed))
	} else if count > 0 {
		notice("left out of the snapshot: " + strings.Join(s.leftOut, ", "))
	}
	if s.remade {
		notice("the cached snapshot was damaged, so it is made again")
	}
}
