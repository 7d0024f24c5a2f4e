package docker

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"

	"mutbox/sandbox"
)

const (
	environmentRepository = "mutbox-env"
	// environmentLabel holds an environment's name, and projectLabel its Build.Owner. What is derived from it inherits both.
	environmentLabel = "mutbox.environment"
	projectLabel     = "mutbox.project"
	// keptEnvironments lets a few branches with different lock files take turns.
	keptEnvironments = 3
)

func (e *engine) Images(ctx context.Context) ([]sandbox.Stored, error) {
	return e.labelledImages(ctx, imageLabel)
}

// labelledImages lists mutbox's images that have a label, the newest first. A label is NAME or NAME=VALUE.
func (e *engine) labelledImages(ctx context.Context, label string) (all []sandbox.Stored, err error) {
	listed, err := e.docker.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("label", label))})
	for _, found := range listed {
		for _, name := range found.RepoTags {
			// Podman puts a registry before each name. A user's own image may inherit the label, so the name is checked too.
			name = path.Base(name)
			repository, _, _ := strings.Cut(name, ":")
			if slices.Contains([]string{environmentRepository, "mutbox-derived", "mutbox-host"}, repository) {
				all = append(all, sandbox.Stored{
					Kind: found.Labels[imageLabel], Name: name, Environment: found.Labels[environmentLabel],
					Created: time.Unix(found.Created, 0), Size: found.Size,
					Remove: func(ctx context.Context) (bool, error) { return e.removeImage(ctx, name) },
				})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b sandbox.Stored) int { return b.Created.Compare(a.Created) })
	return all, e.failure("list its images", err)
}

func (e *engine) removeImage(ctx context.Context, name string) (removed bool, err error) {
	_, err = e.docker.ImageRemove(ctx, name, image.RemoveOptions{PruneChildren: true})
	if errdefs.IsConflict(err) || errdefs.IsNotFound(err) {
		return errdefs.IsNotFound(err), nil
	}
	return err == nil, e.failure("remove the image "+name, err)
}

// trimEnvironments removes an owner's older environments, and the images derived from them. It ignores errors.
func (e *engine) trimEnvironments(ctx context.Context, owner string) {
	all, _ := e.labelledImages(ctx, projectLabel+"="+owner)
	var kept []string
	for _, found := range all {
		if found.Kind == "environment" && len(kept) < keptEnvironments {
			kept = append(kept, found.Name)
		}
	}
	for _, found := range all {
		if !slices.Contains(kept, found.Environment) {
			_, _ = found.Remove(ctx)
		}
	}
}
