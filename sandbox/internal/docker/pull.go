package docker

import (
	"context"
	"io"

	"github.com/distribution/reference"
	dockerconfig "github.com/docker/cli/cli/config"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"

	"mutbox/internal/fault"
)

// hubLoginKey is the name under which the docker command files the login for its default registry.
const hubLoginKey = "https://index.docker.io/v1/"

func (e *engine) pull(ctx context.Context, ref string, log io.Writer) (image.InspectResponse, error) {
	progress, err := e.docker.ImagePull(ctx, ref, image.PullOptions{RegistryAuth: loginFor(ref)})
	if err == nil {
		defer progress.Close()
		err = followProgress(progress, log)
	}
	if err != nil {
		return image.InspectResponse{}, fault.Refuse("the image %s cannot be pulled: %w", ref, err).
			WithHint("check the name and your login with docker pull, or name another image with --base-image")
	}
	found, err := e.docker.ImageInspect(ctx, ref)
	return found, e.failure("look at the image "+ref, err)
}

// loginFor returns what docker login has stored for an image's registry, or "". The engine reads no such file.
func loginFor(ref string) string {
	named, badName := reference.ParseNormalizedNamed(ref)
	folder := systemLocator().configDir()
	if badName != nil || folder == "" {
		return ""
	}
	file, err := dockerconfig.Load(folder)
	if err != nil {
		return ""
	}
	key := reference.Domain(named)
	if key == "docker.io" {
		key = hubLoginKey
	}
	login, _ := file.GetAuthConfig(key) // a public image needs none
	encoded, _ := registry.EncodeAuthConfig(registry.AuthConfig{
		Username: login.Username, Password: login.Password, IdentityToken: login.IdentityToken, RegistryToken: login.RegistryToken, ServerAddress: key,
	})
	return encoded
}
