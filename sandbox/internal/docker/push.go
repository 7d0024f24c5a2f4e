package docker

import (
	"cmp"
	"context"
	"io"

	"github.com/distribution/reference"
	"github.com/docker/docker/api/types/image"

	"mutbox/internal/fault"
)

func (e *engine) Push(ctx context.Context, built, ref string) (string, error) {
	named, err := reference.ParseNormalizedNamed(ref)
	if err != nil {
		return "", fault.Refuse("%q is not the name of an image: %w", ref, err)
	}
	// With no tag, an engine would push every tag of that name.
	named = reference.TagNameOnly(named)
	ref = reference.FamiliarString(named)
	if err := e.docker.ImageTag(ctx, built, ref); err != nil {
		return "", e.failure("name the image "+ref, err)
	}
	// The engine wants a login even for a registry that needs none. This one is {}.
	progress, err := e.docker.ImagePush(ctx, ref, image.PushOptions{RegistryAuth: cmp.Or(loginFor(ref), "e30=")})
	if err == nil {
		defer progress.Close()
		err = followProgress(progress, io.Discard)
	}
	if err != nil {
		return "", cmp.Or[error](ctx.Err(), fault.Refuse("the image %s cannot be pushed: %w", ref, err).
			WithHint("check the name, and log in with: docker login %s", reference.Domain(named)))
	}
	pushed, err := e.docker.ImageInspect(ctx, ref)
	for _, pinned := range pushed.RepoDigests {
		if digested, err := reference.ParseNormalizedNamed(pinned); err == nil && digested.Name() == named.Name() {
			return pinned, nil
		}
	}
	return ref, e.failure("look at the image "+ref, err)
}
