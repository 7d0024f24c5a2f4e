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

// An undeliveredFile keeps the results that the tool did not take. Its name is unique, so that no later run overwrites it.
type undeliveredFile struct {
	root  string
	limit int64

	mu    sync.Mutex
	name  string
	file  *os.File
	count int
	size  int64
	err   error
}

// add writes one result, and returns the file's path in the project.
// It writes even past the limit, so that the results in the queue are not lost.
func (u *undeliveredFile) add(line []byte) string {
	u.mu.Lock()
	defer u.mu.Unlock()
	if err := u.write(line); err != nil {
		u.err = fault.Fail("a result that the tool did not take cannot be kept: %w", err).WithHint("mend the tool, or make room")
		return u.name
	}
	u.count, u.size = u.count+1, u.size+int64(len(line))
	if u.err == nil && u.limit > 0 && u.size >= u.limit {
		u.err = fault.Fail("the results that the tool did not take have reached %s", units.BytesSize(float64(u.limit))).
			WithHint("mend the tool, and give it the lines of %s", u.name)
	}
	return u.name
}

func (u *undeliveredFile) write(line []byte) error {
	if u.file == nil {
		name := fmt.Sprintf("undelivered-%s-%s.jsonl", time.Now().Format("20060102-150405"), strings.ToLower(rand.Text()[:6]))
		u.name = path.Join(store.Folder, name)
		folder, err := store.Open(u.root)
		if err != nil {
			return err
		}
		defer func() { _ = folder.Close() }()
		if u.file, err = folder.Create(name); err != nil {
			return err
		}
	}
	_, err := u.file.Write(line)
	return err
}

func (u *undeliveredFile) failure() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.err
}

func (u *undeliveredFile) close() (count int, name string, err error) {
	if u.file != nil {
		err = u.file.Close()
	}
	return u.count, u.name, cmp.Or(u.err, err)
}
