package job

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mutbox/images"
	"mutbox/internal/around"
	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
)

// abandonedAfter is the age at which a scratch folder is taken to be that of a run that was killed.
const abandonedAfter = 7 * 24 * time.Hour

// outsideFiles holds what a job's sandboxes get from outside the project's files. Each part is made on first use.
type outsideFiles struct {
	search  *around.Search
	copy    *around.Copy
	git     *gitStandIn
	scratch string
}

// findNeighbours follows the manifests of the languages in scope. A stranger's project gets nothing from outside.
func (j *job) findNeighbours(ctx context.Context) (err error) {
	if j.cfg.Untrusted || j.outside.search != nil {
		return nil
	}
	var rules []around.Rules
	for _, language := range all.Languages {
		info := language.Info()
		isUsed := func(target project.Target) bool { return info.Runs(target.Source.Language) }
		if info.Neighbours.Read != nil && (len(j.targets) == 0 || len(j.cfg.Command) > 0 || slices.ContainsFunc(j.targets, isUsed)) {
			rules = append(rules, info.Neighbours)
		}
	}
	j.outside.search, err = Abandonable(ctx, func() (*around.Search, error) { return around.Find(j.tree, rules, lang.Layouts(all.Languages)), nil })
	if err == nil {
		j.tree.Around = j.outside.search
	}
	return err
}

// addNeighbours makes a suite's verdicts depend on the neighbours, and adds their installed packages to its toolchain.
func (j *job) addNeighbours(found *lang.Suite) error {
	search := j.outside.search
	if search == nil {
		return nil
	}
	j.notice(search.Notices...)
	if len(search.Places()) == 0 {
		return nil
	}
	if j.outside.copy == nil {
		folder, err := j.scratchFolder("neighbours")
		if err == nil {
			j.outside.copy, err = search.CopyTo(folder)
		}
		if err != nil {
			return fault.Fail("%w", err).WithHint("check that it can be read, and that your cache folder has space")
		}
		j.ui.Progress.Line("from outside the project, the tests can read " + project.SomeOf(search.Places()))
	}
	found.Settings = append(slices.Clip(found.Settings), "neighbours="+j.outside.copy.Digest)
	if j.cfg.Borrows() {
		found.Mounts, found.Watched = slices.Clip(found.Mounts), slices.Clip(found.Watched)
		found.Mount(search.Installed...)
	}
	return nil
}

func (j *job) neighbourMounts(environment images.Environment) ([]images.Mount, error) {
	if j.outside.copy == nil {
		return nil, nil
	}
	return j.outside.copy.Mounts(slices.Concat(environment.Mounts, environment.Links, j.cfg.Mounts))
}

// scratchFolder makes a folder that is removed with the job. It lies in the user's cache folder if it can, since an
// engine may have a /tmp of its own.
func (j *job) scratchFolder(name string) (_ string, err error) {
	if j.outside.scratch == "" {
		parent := ""
		if cache, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(cache, "mutbox", "scratch"), 0o700) == nil {
			parent = filepath.Join(cache, "mutbox", "scratch")
			removeAbandoned(parent)
		}
		if j.outside.scratch, err = os.MkdirTemp(parent, "mutbox-scratch-"); err != nil {
			return "", err
		}
	}
	folder := filepath.Join(j.outside.scratch, name)
	return folder, os.MkdirAll(folder, 0o700)
}

func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent) // the next run tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
}

func (s *outsideFiles) close() {
	if s.scratch != "" {
		_ = os.RemoveAll(s.scratch) // removeAbandoned takes what is left
	}
	*s = outsideFiles{}
}
