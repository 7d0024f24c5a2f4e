package sandbox

import (
	"archive/tar"
	"errors"
	"io"
	"strings"
)

// EachFile visits the project's files, folders and symlinks as the boxes get them, in the order of their names.
func (s *Snapshot) EachFile(visit func(header *tar.Header, content io.Reader) error) error {
	archive := tar.NewReader(io.NewSectionReader(s.archive, 0, s.size))
	for {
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
