package job

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"mutbox/internal/config"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
	"mutbox/internal/standing"
	"mutbox/internal/store"
	"mutbox/mutators"
	"mutbox/reports"
)

// Keep enters a report that was made elsewhere, such as by merge, into the results in .mutbox/.
func Keep(cfg *config.Config, report *reports.Report) error {
	folder, err := lockStore(cfg)
	if err != nil {
		return err
	}
	return errors.Join(folder.SaveReport(standingAfter(cfg, report)), folder.Close())
}

// standingAfter returns the results to keep in .mutbox/ after a run. The store must be locked.
func standingAfter(cfg *config.Config, run *reports.Report) *reports.Report {
	if standing.Replaces(run) || cfg.Untrusted || store.ReportIsCommitted(cfg.Root) {
		return run
	}
	last, err := store.LastReport(cfg.Root)
	if err != nil {
		return run
	}
	return standing.Update(last, run, projectNow(cfg))
}

// projectNow scans the project only if a file has to be mutated again.
func projectNow(cfg *config.Config) standing.Project {
	scan := sync.OnceValues(func() (*project.Tree, error) { return all.Scan(&cfg.Options) })
	return standing.Project{
		Exists: func(name string) bool {
			_, err := os.Lstat(filepath.Join(cfg.Root, name))
			return !errors.Is(err, os.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
		},
		Holds: func(name, text string) bool {
			raw, err := project.ReadSource(cfg.Root, name)
			source, undecoded := mutators.Decode(name, raw)
			return err == nil && undecoded == nil && source.Text == text
		},
		Outline: func(name string) *reports.File {
			if tree, err := scan(); err == nil {
				return tree.OutlineOf(name)
			}
			return nil
		},
	}
}
