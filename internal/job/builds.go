package job

import (
	"bytes"
	"context"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"mutbox/internal/cache"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/secrets"
	"mutbox/sandbox"
)

// A box without sh or tar fails these, and then compiles its files as it would with no build cache.
const (
	unpackScript = `mkdir -p "$0" && exec tar -xf - -C "$0"`
	packScript   = `rm "$0/.grown" && exec tar -cf - -C "$0" .`
)

var copyBudget = sandbox.Budget{Wall: time.Minute}

// builds carries a suite's lang.Suite.BuildCache from the box of one baseline to the boxes of later runs.
type builds struct {
	stored cache.Builds
	folder string
	// archive is nil if there is none, or if it would crowd a box.
	archive func() []byte
}

func (s *suite) useBuilds(stored cache.Builds, limits sandbox.Limits) {
	if s.BuildCache == "" {
		return
	}
	limits = limits.WithDefaults()
	s.builds = &builds{stored, s.BuildCache, sync.OnceValue(func() []byte {
		if archive := stored.Load(); 4*int64(len(archive)) < min(limits.Disk, limits.Memory) {
			return archive
		}
		return nil
	})}
}

// offerBuilds lets a runner keep what it builds, if the boxes of later runs will have the same folders, as all have that do not
// share this machine's. A build tool may store the values of variables, so none of those may be a secret.
func (j *job) offerBuilds(s *suite, stored cache.Builds) {
	info := j.backend.Info()
	if keeper, keeps := s.runner.(lang.BuildKeeper); keeps && info.Has(sandbox.Confines) && !info.SharesLoopback && len(secrets.InVariables(j.cfg.PassEnv)) == 0 {
		keeper.KeepBuildsIn(stored)
	}
}

func (b *builds) job(script string, paths sandbox.Paths) sandbox.Job {
	program := sandbox.Program{Argv: []string{"sh", "-c", script, path.Join(paths.Cache, b.folder)}, Env: []string{"PATH=" + paths.Path}}
	return sandbox.Job{Program: program, Budget: copyBudget}
}

// unpack fills a new box. With no archive it leaves an empty folder, which says that one is wanted. b may be nil.
func (b *builds) unpack(ctx context.Context, box *sandbox.Box) error {
	if b == nil {
		return nil
	}
	job := b.job(unpackScript, box.Paths())
	job.Input = b.archive()
	_, err := box.Run(ctx, job)
	return err
}

// savingBuilds returns a runner that saves the build cache after the traced baseline. Nothing is taken from a box in which
// a mutant may have run.
func (s *suite) savingBuilds(runner lang.Runner) lang.Runner {
	if s.builds == nil || s.reused {
		return runner
	}
	return &buildSaver{Runner: runner, builds: s.builds}
}

type buildSaver struct {
	lang.Runner
	builds  *builds
	mutated atomic.Bool
}

func (r *buildSaver) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	if plan.Mutant != nil || len(plan.Files)+len(plan.Then) > 0 {
		r.mutated.Store(true)
	}
	outcome, err := r.Runner.Run(ctx, box, plan)
	if err != nil || !plan.Describe || !plan.Trace || outcome.Kind != model.Passed || r.mutated.Load() {
		return outcome, err
	}
	var archive archiveBuffer
	job := r.builds.job(packScript, box.Paths())
	job.Stdout = &archive
	result, err := box.Run(ctx, job)
	if err == nil && result.Ending == sandbox.Exited && result.ExitCode == 0 && !archive.overflowed {
		_ = r.builds.stored.Save(archive.kept.Bytes()) // the next run then compiles the files
	}
	return outcome, err
}

// An archiveBuffer takes what a box sends, which may be any amount.
type archiveBuffer struct {
	kept       bytes.Buffer
	overflowed bool
}

func (b *archiveBuffer) Write(chunk []byte) (int, error) {
	if b.overflowed = b.overflowed || b.kept.Len()+len(chunk) > cache.MaxBuildsSize; !b.overflowed {
		b.kept.Write(chunk)
	}
	return len(chunk), nil
}
