package sandbox

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"mutbox/sandbox/internal/wire"
)

// A box stores each version of a file that it has held, so a sandbox takes only this many bytes of updates in its life.
const maxUpdateBytes = 64 << 20

// contents has a digest for each entry of a snapshot, by its name in the archive.
type contents map[string][sha256.Size]byte

// updates is the part of a Sandbox that outlives a run.
type updates struct {
	mu sync.Mutex
	// latest is the snapshot that boxes must hold, or nil while that is the one that they start from.
	latest                      *Snapshot
	firstContents, lastContents contents
	// step turns the contents before the last update into those after it. count numbers the updates.
	step        wire.Update
	count, sent int
	kept        []*Box
}

// Update makes the sandbox serve a newer snapshot, so that its boxes keep their caches. It reports false if that cannot
// be done, and the caller then prepares another sandbox. No box may be in use. The snapshot that the sandbox was prepared
// with must stay open, and so must this one until the next update.
func (s *Sandbox) Update(cfg Config) bool {
	comparable := func(c Config) Config {
		c.Snapshot, c.Notice, c.SetupFailed, c.Limits = nil, nil, nil, c.Limits.WithDefaults()
		return c
	}
	// A setup command builds something of the project's files, and neighbours are copied anew for each run.
	if cfg.Environment.Setup != nil || len(cfg.Neighbours) > 0 || !reflect.DeepEqual(comparable(cfg), comparable(s.cfg)) || cfg.Snapshot.checkFits(s.cfg.Limits.Disk) != nil {
		return false
	}
	u := &s.updates
	if u.latest == nil {
		var err error
		if u.firstContents, _, err = s.cfg.Snapshot.since(nil); err != nil {
			return false
		}
		u.lastContents = u.firstContents
	}
	now, update, err := cfg.Snapshot.since(u.lastContents)
	if u.sent += len(update.Archive); err != nil || u.sent > maxUpdateBytes {
		return false
	}
	cfg.Snapshot.tell(cfg.Notice)
	u.latest, u.lastContents, u.step = cfg.Snapshot, now, update
	u.count++
	return true
}

// Keep takes back a box that is fit for further jobs, for Reuse to hand out.
func (s *Sandbox) Keep(box *Box) {
	s.updates.mu.Lock()
	defer s.updates.mu.Unlock()
	s.updates.kept, box.isPinned = append(s.updates.kept, box), false
}

// Reuse returns a kept box that holds the latest snapshot, or nil if there is none.
func (s *Sandbox) Reuse(ctx context.Context) *Box {
	for u := &s.updates; ; {
		u.mu.Lock()
		if len(u.kept) == 0 {
			u.mu.Unlock()
			return nil
		}
		box := u.kept[0]
		u.kept = u.kept[1:]
		u.mu.Unlock()
		if !box.closed.Load() && s.catchUp(ctx, box) == nil {
			return box
		}
		_ = box.Close() // Sandbox.Close reports a box that stays
	}
}

// Serving returns a kept box whose warm server still runs, or nil if there is none. An update would end that server, so the
// box holds an earlier snapshot. Its project differs from the latest in no other files than these, which a job can lay.
// Until it is kept again, that server takes any warm job, whichever program the job names.
func (s *Sandbox) Serving(files []string) *Box {
	u := &s.updates
	u.mu.Lock()
	defer u.mu.Unlock()
	at := u.serving(files)
	if at < 0 {
		return nil
	}
	box := u.kept[at]
	u.kept, box.isPinned = slices.Delete(u.kept, at, at+1), true
	return box
}

// IsServing reports whether Serving would return a box.
func (s *Sandbox) IsServing(files []string) bool {
	s.updates.mu.Lock()
	defer s.updates.mu.Unlock()
	return s.updates.serving(files) >= 0
}

func (u *updates) serving(files []string) int {
	return slices.IndexFunc(u.kept, func(box *Box) bool {
		return box.server != nil && !box.closed.Load() && u.heldBy(box).differsOnlyIn(files, u.lastContents)
	})
}

func (u *updates) heldBy(box *Box) contents {
	if box.holds == nil {
		return u.firstContents
	}
	return box.holds
}

func (c contents) differsOnlyIn(files []string, other contents) bool {
	for _, entries := range []contents{c, other} {
		for entry := range entries {
			name, ofProject := strings.CutPrefix(entry, "project/")
			leadsTo := func(file string) bool { return strings.HasPrefix(file+"/", name+"/") }
			if ofProject && c[entry] != other[entry] && !slices.ContainsFunc(files, leadsTo) {
				return false
			}
		}
	}
	return true
}

// catchUp sends a box what has changed since the snapshot that it holds.
func (s *Sandbox) catchUp(ctx context.Context, box *Box) error {
	u := &s.updates
	if box.updates == u.count {
		return nil
	}
	update := u.step
	if box.updates < u.count-1 {
		var err error
		if _, update, err = u.latest.since(u.heldBy(box)); err != nil {
			return err
		}
	}
	update.Derived = s.cfg.Derived
	result, err := box.send(ctx, wire.Job{Update: &update}, Job{})
	if err == nil && result.Spoiled {
		err = lost(errors.New("its files could not be updated"))
	}
	box.holds, box.updates = u.lastContents, u.count
	return err
}

// since returns the snapshot's contents, and what turns the earlier ones into those. With nil it returns no update.
func (s *Snapshot) since(earlier contents) (now contents, update wire.Update, err error) {
	var changed bytes.Buffer
	now, from, to := contents{}, tar.NewReader(s.reader()), tar.NewWriter(&changed)
	var content bytes.Buffer
	for {
		header, err := from.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, update, err
		}
		content.Reset()
		hash := sha256.New()
		_, _ = fmt.Fprintln(hash, header.Typeflag, header.Mode, header.Linkname)
		if _, err := io.Copy(&content, io.TeeReader(io.LimitReader(from, maxUpdateBytes), hash)); err != nil {
			return nil, update, err
		}
		_, err = io.Copy(hash, from)
		name := path.Clean(header.Name)
		now[name] = [sha256.Size]byte(hash.Sum(nil))
		if before, had := earlier[name]; err == nil && earlier != nil && before != now[name] {
			if had {
				update.Removed = append(update.Removed, name)
			}
			if int64(changed.Len())+header.Size > maxUpdateBytes {
				return nil, update, errors.New("the update is too large")
			}
			if err = to.WriteHeader(header); err == nil {
				_, err = to.Write(content.Bytes())
			}
		}
		if err != nil {
			return nil, update, err
		}
	}
	for name := range earlier {
		if _, stays := now[name]; !stays {
			update.Removed = append(update.Removed, name)
		}
	}
	// What is in a folder must go before the folder.
	slices.SortFunc(update.Removed, func(a, b string) int { return cmp.Compare(b, a) })
	err = to.Close()
	update.Archive = changed.Bytes()
	return now, update, err
}
