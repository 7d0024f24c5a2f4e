package sandbox

import (
	"bytes"
	"maps"
	"sync"
)

// Opened lists the files and folders of the project that any job has opened, moved or changed, by their paths from the
// root. A box starts with empty caches, so a file that is not listed has had no effect but through its name and size.
type Opened struct {
	Names map[string]bool
	// Incomplete says that some were missed, as they all are on macOS outside a container.
	Incomplete bool
}

// An openedLog gathers what the boxes of one sandbox report.
type openedLog struct {
	mu sync.Mutex
	Opened
}

// add takes names with a zero byte between them.
func (l *openedLog) add(names []byte, incomplete bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Incomplete = l.Incomplete || incomplete || len(l.Names) > 2*MaxSnapshotEntries; l.Incomplete {
		return
	}
	for name := range bytes.FieldsFuncSeq(names, func(r rune) bool { return r == 0 }) {
		if l.Names == nil {
			l.Names = map[string]bool{}
		}
		l.Names[string(name)] = true
	}
}

// Opened returns what the jobs of all boxes have opened so far.
func (s *Sandbox) Opened() Opened {
	s.opened.mu.Lock()
	defer s.opened.mu.Unlock()
	return Opened{maps.Clone(s.opened.Names), s.opened.Incomplete}
}
