package cli

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/docker/go-units"

	"mutbox/internal/fault"
	"mutbox/internal/store"
)

// A keeper writes the results that the tool did not take to a new file, so that no later run overwrites them.
type keeper struct {
	root  string
	limit int64

	mu    sync.Mutex
	name  string
	file  *os.File
	count int
	size  int64
	err   error
}

// add returns the file's name in the project. Past the limit it still takes what was in the queue.
func (k *keeper) add(line []byte) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := k.write(line); err != nil {
		k.err = fault.Fail("a result that the tool did not take cannot be kept: %w", err).WithHint("mend the tool, or make room")
		return k.name
	}
	k.count, k.size = k.count+1, k.size+int64(len(line))
	if k.err == nil && k.limit > 0 && k.size >= k.limit {
		k.err = fault.Fail("the results that the tool did not take have reached %s", units.BytesSize(float64(k.limit))).
			WithHint("mend the tool, and give it the lines of %s", k.name)
	}
	return k.name
}

func (k *keeper) write(line []byte) error {
	if k.file == nil {
		name := fmt.Sprintf("undelivered-%s-%s.jsonl", time.Now().Format("20060102-150405"), strings.ToLower(rand.Text()[:6]))
		k.name = path.Join(store.Folder, name)
		folder, err := store.Open(k.root)
		if err != nil {
			return err
		}
		defer func() { _ = folder.Close() }()
		if k.file, err = folder.Create(name); err != nil {
			return err
		}
	}
	_, err := k.file.Write(line)
	return err
}

func (k *keeper) failure() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.err
}

func (k *keeper) close() (count int, name string, err error) {
	if k.file != nil {
		err = k.file.Close()
	}
	return k.count, k.name, cmp.Or(k.err, err)
}
