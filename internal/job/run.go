package job

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/store"
	"mutbox/reports"
)

// ResumeHint is the next step after a run that was cut short.
const ResumeHint = "the next run resumes, unless it has --no-cache or --untrusted"

// Run judges the mutants in scope, and enters their verdicts into the standing results. It returns its own report.
// A run that is cut short, or in which only some suites can run, returns what it has with the error.
func Run(ctx context.Context, cfg *config.Config, ui UI) (*reports.Report, error) {
	j := newJob(cfg, ui)
	j.outlivesSuites, j.followsTests = true, cfg.Choice.Diff != "" && !cfg.Choice.DiffCode && len(cfg.Mutants) == 0
	ctx, cancel := j.withMaxTime(ctx)
	defer cancel()
	defer j.close()
	if err := j.open(ctx); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	folder, err := lockStore(cfg)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	journal, earlier, unused, err := store.OpenJournal[store.Record](folder, j.resumeKey(), !cfg.NoCache && !cfg.Untrusted)
	if err != nil {
		return nil, err
	}
	defer func() { _ = journal.Close() }()
	if unused != "" {
		j.notice(unused)
	}

	results := newResults(j)
	results.resume(earlier)
	results.append, results.stream = journal.Append, newStream(results)
	stopped := j.judge(ctx, results, pass{earlier: earlier, cached: UsesCache(cfg), rechecking: j.diff != nil && j.diff.onlyAdded})
	if !results.begun && ctx.Err() == nil || len(j.failed) > 0 && len(j.targets) == 0 {
		return nil, stopped
	}
	j.close()
	if j.diff != nil {
		stopped = cmp.Or(stopped, j.findOverturned(ctx, results))
	}
	// This covers the suites whose baseline never passed, or was not needed.
	stopped = cmp.Or(stopped, results.stream.catchUp(j.targets))
	report := results.finish()
	// A suite that cannot run leaves nothing to resume.
	if _, onlySuites := errors.AsType[fault.Several](stopped); onlySuites {
		stopped = nil
	}
	if err := j.save(folder, standingAfter(cfg, report), resumable(stopped)); err != nil || !report.Mutbox.Complete {
		return report, cmp.Or(err, j.failures())
	}
	return report, cmp.Or(journal.Finish(), j.failures())
}

// save stores the report. If the job was stopped, it returns that error, and a failure to save becomes a notice.
func (j *job) save(folder *store.Store, report *reports.Report, stopped error) error {
	err := folder.SaveReport(report)
	if stopped != nil && err != nil {
		j.notice(err.Error())
	}
	return cmp.Or(stopped, err)
}

// resumable adds to a failure's hint that the verdicts so far are kept.
func resumable(stopped error) error {
	hint := fault.HintOf(stopped)
	if stopped == nil || fault.IsRefusal(stopped) || hint == ResumeHint {
		return stopped
	}
	if hint != "" {
		hint += "; "
	}
	return fault.Fail("%w", stopped).WithHint("%s", hint+ResumeHint)
}

func lockStore(cfg *config.Config) (*store.Store, error) {
	folder, err := store.Open(cfg.Root)
	if err != nil {
		return nil, err
	}
	if err := folder.Lock(); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// resumeKey is equal for two runs only if the verdicts of one hold for the other.
func (j *job) resumeKey() string {
	hash, cfg := sha256.New(), j.cfg
	_, _ = fmt.Fprintf(hash, "%#v", []any{j.ui.Version, cfg.VerdictKey(), cfg.ScopeKey(), cfg.Root, cfg.Sandbox, cfg.Env, cfg.Python, cfg.Mounts})
	for _, s := range j.suites {
		_, _ = fmt.Fprintln(hash, j.backend.Info().ID, s.snapshot.Digest(), s.sandbox.ImageID, s.VersionCommand, s.Mounts, s.Settings)
		// Installing or removing a dependency touches the folder that holds it.
		for _, mount := range s.Mounts {
			installed, _ := filepath.Glob(filepath.Join(mount, "lib", "*", "*-packages"))
			for _, folder := range append(installed, mount) {
				if info, err := os.Stat(folder); err == nil {
					_, _ = fmt.Fprintln(hash, info.ModTime().UnixNano())
				}
			}
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
