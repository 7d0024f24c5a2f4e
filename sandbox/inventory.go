package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
)

const (
	environmentRepository = "mutbox-env"
	// environmentLabel holds an environment's name, and projectLabel its Build.Owner. What is derived from it inherits both.
	environmentLabel = "mutbox.environment"
	projectLabel     = "mutbox.project"
	// keptEnvironments lets a few branches with different lock files take turns.
	keptEnvironments = 3
)

// A Made is an image or a snapshot that mutbox has stored.
type Made struct {
	// Kind is "environment", "derived", "host" or "snapshot".
	Kind, Name string
	Created    time.Time
	// Size counts the layers that an image shares with others.
	Size int64

	labels map[string]string
}

// Inventory lists the engine's images and this user's snapshots, the newest first.
func (e *Engine) Inventory(ctx context.Context) (all []Made, err error) {
	if e.docker != nil {
		listed, err := e.docker.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("label", imageLabel))})
		if err != nil {
			return nil, e.failure("list its images", err)
		}
		for _, found := range listed {
			for _, name := range found.RepoTags {
				// A user's image may inherit the label. Podman puts a registry before each name.
				if isOurName(name) {
					all = append(all, Made{found.Labels[imageLabel], filepath.Base(name), time.Unix(found.Created, 0), found.Size, found.Labels})
				}
			}
		}
	}
	if dir, err := snapshotCacheDir(); err == nil {
		files, _ := os.ReadDir(dir) // a missing folder holds none
		for _, file := range files {
			if info, err := file.Info(); err == nil && filepath.Ext(file.Name()) == ".tar" {
				all = append(all, Made{Kind: "snapshot", Name: filepath.Join(dir, file.Name()), Created: info.ModTime(), Size: info.Size()})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Made) int { return b.Created.Compare(a.Created) })
	return all, nil
}

func isOurName(name string) bool {
	repository, _, _ := strings.Cut(filepath.Base(name), ":")
	return slices.Contains([]string{environmentRepository, "mutbox-derived", "mutbox-host"}, repository)
}

// Remove reports false for an image that a container uses.
func (e *Engine) Remove(ctx context.Context, made Made) (removed bool, err error) {
	if made.Kind == "snapshot" {
		return true, os.RemoveAll(made.Name)
	}
	_, err = e.docker.ImageRemove(ctx, made.Name, image.RemoveOptions{PruneChildren: true})
	if errdefs.IsConflict(err) || errdefs.IsNotFound(err) {
		return errdefs.IsNotFound(err), nil
	}
	return err == nil, e.failure("remove the image "+made.Name, err)
}

// trimEnvironments removes an owner's older environments, with what was derived from them. It is best effort.
func (e *Engine) trimEnvironments(ctx context.Context, owner string) {
	all, _ := e.Inventory(ctx)
	all = slices.DeleteFunc(all, func(made Made) bool { return made.labels[projectLabel] != owner })
	var kept []string
	for _, made := range all {
		if made.Kind == "environment" && len(kept) < keptEnvironments {
			kept = append(kept, made.Name)
		}
	}
	for _, made := range all {
		if !slices.Contains(kept, made.labels[environmentLabel]) {
			_, _ = e.Remove(ctx, made)
		}
	}
}
