package wire

import (
	"strings"
	"sync"
)

const maxLastWords = 2 << 10

// LastWords keeps the start of a program's standard error, which says why it ended, and discards the rest.
type LastWords struct {
	mu   sync.Mutex
	head []byte
}

func (w *LastWords) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.head = append(w.head, p[:min(len(p), maxLastWords-len(w.head))]...)
	return len(p), nil
}

func (w *LastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.TrimSpace(string(w.head))
}
