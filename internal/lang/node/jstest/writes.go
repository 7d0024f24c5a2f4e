package jstest

import (
	"context"
	"path"
	"regexp"
	"strconv"
	"sync/atomic"

	"mutbox/internal/lang"
	"mutbox/sandbox"
)

// refusedWrite matches what Node.js says of a write inside a package, under a read-only mount or under Landlock.
// It blames a missing folder when it cannot make one with its parents.
var refusedWrite = regexp.MustCompile(`\b((EROFS|EACCES): [^\n]{1,40}|ENOENT: [^\n]{1,40} mkdir) '[^'\n]*node_modules/`)

// A boxWithWrites lets Node.js programs write inside their packages, once one has been seen to try.
// That takes the place of functions of node:fs, which tests could notice, so other projects go without it.
type boxWithWrites struct {
	lang.Box
	isNeeded *atomic.Bool
}

func (b boxWithWrites) Run(ctx context.Context, job sandbox.Job) (sandbox.Result, error) {
	if !b.isNeeded.Load() {
		result, err := b.Box.Run(ctx, job)
		if err != nil || result.ExitCode == 0 || !refusedWrite.Match(result.Output) && !refusedWrite.Match(result.Report) {
			return result, err
		}
		b.isNeeded.Store(true)
	}
	job.Program = b.redirected(job.Program)
	if job.Build != nil {
		job.Build = new(b.redirected(*job.Build))
	}
	return b.Box.Run(ctx, job)
}

// redirected keeps the writes in the home folder, which is put back after each job.
func (b boxWithWrites) redirected(program sandbox.Program) sandbox.Program {
	paths, env := b.Paths(), lang.Env(program.Env)
	preload := "--require " + strconv.Quote(start{Paths: paths}.reporter("package-writes.cjs"))
	program.Env = env.With("NODE_OPTIONS", preload+" "+env.Get("NODE_OPTIONS")).
		With("MUTBOX_PACKAGE_WRITES", path.Join(paths.Home, ".package-writes")).With("MUTBOX_PROJECT", paths.Root)
	return program
}
