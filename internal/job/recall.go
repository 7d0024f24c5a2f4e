package job

import (
	"archive/tar"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"

	"mutbox/images"
	"mutbox/internal/cache"
	"mutbox/internal/config"
	"mutbox/internal/model"
	"mutbox/internal/paths"
)

// A recall is one suite's use of the cache.
type recall struct {
	folder cache.Folder
	state  cache.State
	// entry belongs to exactly this state. reusable has verdicts from similar states, which the engine checks first.
	entry    *cache.Entry
	reusable map[string]model.Verdict
}

// reachesOut reports whether the tests can share state with something outside the sandbox.
func reachesOut(cfg *config.Config) bool {
	return hasNetwork(cfg) || slices.ContainsFunc(cfg.Mounts, func(m images.Mount) bool { return m.Writable })
}

// UsesCache reports whether a run with these settings reads and writes one.
func UsesCache(cfg *config.Config) bool {
	return !cfg.NoCache && !cfg.Cache.Committed && !reachesOut(cfg) && (!cfg.Untrusted || !paths.Touches(cfg.Root, cache.At(cfg.Root, cfg.Cache.Dir).Path))
}

func (j *job) recall(s *suite, mutants []*model.Mutant) (*recall, error) {
	split := s.Units
	if j.cfg.Isolate {
		split = nil
	}
	state, err := cache.Describe(j.surroundings(s), j.filesOf(s), split)
	if err != nil {
		return nil, err
	}
	state.FunctionOfTest = s.FunctionOfTest
	r := &recall{folder: cache.At(j.cfg.Root, j.cfg.Cache.Dir), state: state, reusable: map[string]model.Verdict{}}
	entry, related, unusable := r.folder.Find(state)
	if r.entry = entry; unusable != nil {
		j.notice(unusable.Error())
	}
	for _, other := range related {
		for i, test := range other.Tests {
			other.Tests[i].Name = j.secrets.Unmask(test.Name)
		}
		other.Offer(state, mutants, r.reusable)
	}
	for id, verdict := range r.reusable {
		r.reusable[id] = j.unmasking().verdict(verdict)
	}
	return r, nil
}

// filesOf visits a suite's snapshot without the stand-in for git, or each commit would cost all verdicts.
func (j *job) filesOf(s *suite) func(func(*tar.Header, io.Reader) error) error {
	return func(visit func(*tar.Header, io.Reader) error) error {
		return s.snapshot.EachFile(func(header *tar.Header, content io.Reader) error {
			if !j.cfg.CopyGit && paths.Within(header.Name, ".git") {
				return nil
			}
			return visit(header, content)
		})
	}
}

// surroundings describes all that a verdict depends on besides the project's files. It has no path of this machine,
// so that machines can share a cache.
func (j *job) surroundings(s *suite) string {
	program, _ := os.Executable() // without it, the version stands for it
	programs, interpreter := append([]string{program}, s.Watched...), j.cfg.Python
	var local []string
	if s.sandbox.ImageID == "" {
		local = cache.Unpackaged("/usr/local")
		// A borrowed toolchain counts by its contents, not by its path.
		programs, interpreter = append(programs, cache.SystemRecords...), ""
	}
	var sources, targets []string
	for _, mount := range j.cfg.Mounts {
		sources, targets = append(sources, mount.Source), append(targets, mount.Target)
	}
	return fmt.Sprintf("%q", slices.Concat([]string{
		j.ui.Version, runtime.GOOS, runtime.GOARCH, j.backend.Info().ID, s.Name, s.Runtime, s.sandbox.ImageID, cache.Fingerprint(j.cfg.Root, programs, sources),
		interpreter, j.cfg.VerdictKey(),
	}, s.Settings, targets, local))
}
