package store

import "os"

// Create makes a new file to be written bit by bit. It never opens one that exists.
func (s *Store) Create(name string) (*os.File, error) {
	file, err := s.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, writeFailure(s.path(name), err)
	}
	return file, nil
}
