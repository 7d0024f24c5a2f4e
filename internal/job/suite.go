package job

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"mutbox/images"
	"mutbox/internal/config"
	"mutbox/internal/engine"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/reports"
	"mutbox/sandbox"
)

// A suite adds to a lang.Suite the sandbox that it runs in.
type suite struct {
	*lang.Suite
	snapshot *sandbox.Snapshot
	sandbox  *sandbox.Sandbox
	runner   lang.Runner
	// boxes is set if a session owns the sandbox and the snapshot.
	boxes *engine.Kept
	// builds is set if the boxes start with a build cache. reused says that they have served an earlier turn.
	builds *builds
	reused bool
	// environment says in a few words what its containers have.
	environment string
	// begun says that its baseline has passed.
	begun bool
}

func (j *job) addSuite(ctx context.Context, found *lang.Suite) (err error) {
	j.notice(found.Notices...)
	cfg, s := j.cfg, &suite{Suite: found}
	defer func() {
		if err != nil {
			_ = s.close() // it has at most a snapshot
		}
	}()
	files := append(slices.DeleteFunc(slices.Clone(j.tree.Files), func(name string) bool { return j.isOwnFile(name) || cfg.Planted[name] != nil }), found.Files...)
	if cfg.CopyGit {
		history, err := j.tree.History()
		if files = append(files, history...); err != nil {
			return err
		}
	}
	files = j.withoutLogins(files)
	if err := j.addNeighbours(found); err != nil {
		return err
	}
	var environment images.Environment
	if environment, s.environment, err = j.environment(ctx, found); err != nil {
		return err
	}
	neighbours, err := j.neighbourMounts(environment)
	if err != nil {
		return err
	}
	git, err := j.standInForGit(found)
	if err != nil {
		return err
	}
	extra, err := j.standIns()
	if err != nil {
		return err
	}
	maps.Copy(extra, git)
	maps.Copy(extra, found.Extra)
	s.snapshot, err = Abandonable(ctx, func() (*sandbox.Snapshot, error) {
		return sandbox.TakeSnapshot(cfg.Root, files, extra, found.Overlay)
	})
	if err != nil {
		return err
	}
	err = j.prepare(ctx, s, sandbox.Config{
		Root: cfg.Root, Snapshot: s.snapshot, Environment: environment, Mounts: cfg.Mounts, Neighbours: neighbours,
		Limits:  j.limits(),
		Network: cfg.Network, Runtime: cfg.Runtime, Strict: cfg.Untrusted, Keep: found.Keep, Derived: found.Derived, ExactTimes: found.ExactTimes,
		Notice: func(text string) { j.notice(text) }, SetupFailed: j.setupFailed,
	})
	if err != nil {
		return err
	}
	s.runner, s.Passed = found.Runner, slices.Concat(s.sandbox.ImageEnv, cfg.PassEnv)
	j.suites = append(j.suites, s)
	return nil
}

func (j *job) prepare(ctx context.Context, s *suite, cfg sandbox.Config) (err error) {
	if j.kept == nil {
		s.sandbox, err = sandbox.Prepare(ctx, j.backend, cfg)
		return err
	}
	kept, err := j.kept.prepare(ctx, s.Name, cfg)
	if err == nil {
		s.sandbox, s.boxes, s.reused = kept.Sandbox, kept.boxes, kept.latest != nil
	}
	return err
}

// standIns writes out the planted contents, and returns the file that holds each.
func (j *job) standIns() (map[string]string, error) {
	files := map[string]string{}
	for name, content := range j.cfg.Planted {
		if content == nil {
			continue
		}
		folder, err := j.scratchFolder("planted")
		if err != nil {
			return nil, err
		}
		mode := os.FileMode(0o600)
		if info, err := os.Stat(filepath.Join(j.cfg.Root, name)); err == nil {
			mode |= info.Mode() & 0o100
		} else if bytes.HasPrefix(content, []byte("#!")) {
			mode |= 0o100
		}
		files[name] = filepath.Join(folder, fmt.Sprintf("%x", sha256.Sum256([]byte(name))))
		if err := os.WriteFile(files[name], content, mode); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (j *job) limits() sandbox.Limits {
	return sandbox.Limits{Memory: j.cfg.Memory, Disk: j.cfg.Disk, Pids: j.cfg.Pids}
}

// isOwnFile knows mutbox's own files, which no snapshot holds: a log, a report or an accepted mutant must not cost the
// next run its verdicts.
func (j *job) isOwnFile(name string) bool {
	path := filepath.Join(j.cfg.Root, name)
	isThisFile := func(stream os.FileInfo) bool {
		info, err := os.Lstat(path)
		return err == nil && os.SameFile(info, stream)
	}
	inCache := j.cfg.Cache.Dir != j.cfg.Root && paths.Within(path, j.cfg.Cache.Dir)
	return inCache || path == j.cfg.Gate.Accepted || path == j.cfg.DefaultAccepted() || path == j.cfg.DefaultOutput("markdown").Path ||
		slices.ContainsFunc(j.cfg.Reports, func(output config.Output) bool { return output.Path == path }) ||
		slices.ContainsFunc(j.ui.Redirected, isThisFile)
}

func (s *suite) close() (err error) {
	if s.boxes != nil {
		return nil
	}
	if s.sandbox != nil {
		err = s.sandbox.Close()
	}
	if s.snapshot != nil {
		err = errors.Join(err, s.snapshot.Close())
	}
	return err
}

func (s *suite) start(ctx context.Context) (engine.Box, error) {
	box, err := s.sandbox.Start(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.builds.unpack(ctx, box); err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return box, nil
}

// mutants returns the suite's mutants that are not ignored.
func (s *suite) mutants() []*model.Mutant { return mutantsOf(s.Targets) }

func mutantsOf(targets []project.Target) (all []*model.Mutant) {
	for _, target := range targets {
		for _, mutant := range target.Mutants {
			if mutant.Ignored == "" {
				first, _ := target.Source.Position(mutant.Start)
				last, _ := target.Source.Position(max(mutant.Start, mutant.End-1))
				all = append(all, &model.Mutant{Mutant: mutant, Source: target.Source, FirstLine: first, LastLine: last})
			}
		}
	}
	return all
}

func hasNetwork(cfg *config.Config) bool { return cfg.Network != "" && cfg.Network != "none" }

// workers defaults to one for each of the back end's CPUs, as far as its memory goes.
func (j *job) workers() int {
	if j.cfg.Workers > 0 {
		return j.cfg.Workers
	}
	info := j.backend.Info()
	// Several workers would compete for the same ports and services.
	if hasNetwork(j.cfg) || info.SharesLoopback {
		return 1
	}
	if info.Memory == 0 {
		return max(1, info.CPUs)
	}
	return max(1, min(info.CPUs, int(info.Memory/j.cfg.Memory)))
}

// describe says in one line what runs the tests, and where.
func (j *job) describe(s *suite, toolchain string) string {
	info := j.backend.Info()
	where := []string{info.Title}
	if info.Has(sandbox.RunsImages) {
		where = append(where, s.environment)
	}
	if info.Has(sandbox.Confines) && hasNetwork(j.cfg) {
		where = append(where, "network "+j.cfg.Network)
	} else if info.Has(sandbox.Confines) {
		where = append(where, "no network")
	}
	where = append(where, units.CustomSize("%.4g %s", float64(j.cfg.Memory), 1024, []string{"B", "KiB", "MiB", "GiB", "TiB"}))
	return fmt.Sprintf("%s · %s · %s", toolchain, strings.Join(where, ", "), reports.Plural(j.workers(), "worker"))
}
