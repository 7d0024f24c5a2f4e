package docker

import (
	"context"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/internal/paths"
)

// containerMarks are the files that Docker and Podman put into each container.
var containerMarks = []string{"/.dockerenv", "/run/.containerenv"}

// isOutsideOurContainer reports whether mutbox runs in a container, and the engine does not. With --network host the
// two have the same hostname.
func (e *engine) isOutsideOurContainer(ctx context.Context) bool {
	return slices.ContainsFunc(containerMarks, func(mark string) bool { return paths.Exists(mark) && e.lacks(ctx, mark) })
}

// lacks reports whether the engine says that it has no such path. It makes no container: Docker checks the mounts
// first, and then finds that no image has this digest.
func (e *engine) lacks(ctx context.Context, name string) bool {
	host := &container.HostConfig{Mounts: []mount.Mount{{Type: mount.TypeBind, Source: name, Target: "/probe", ReadOnly: true}}}
	_, err := e.docker.ContainerCreate(ctx, &container.Config{Image: "sha256:" + strings.Repeat("0", 64)}, host, nil, nil, "")
	return saysMissing(err, name)
}

// saysMissing knows Docker's words and Podman's for a mount that has no source.
func saysMissing(err error, source string) bool {
	return err != nil && (strings.HasSuffix(err.Error(), "source path does not exist: "+source) || strings.Contains(err.Error(), "statfs "+source+": no such file"))
}

// explainUnseen turns the engine's complaint about a path that this machine has into a refusal. It leaves other errors alone.
func (e *engine) explainUnseen(err error, mounts []images.Mount) error {
	for _, m := range mounts {
		if saysMissing(err, m.Source) && paths.Leads(m.Source) {
			return fault.Refuse("the engine at %s does not see %s, so it has other files than this machine", e.endpoint.host, m.Source).WithHint(withoutHostFilesHint)
		}
	}
	return err
}

const withoutHostFilesHint = "pass --env build, --image with an image that has the project's dependencies, or --sandbox process for code that you trust"
