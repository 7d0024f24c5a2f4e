package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/layout"
)

const (
	// imageLabel marks the images that mutbox made.
	imageLabel = "mutbox.image"
	// maxPasswdBytes bounds what is read of an image's /etc/passwd.
	maxPasswdBytes = 1 << 20
)

// A boxImage is an image that has the supervisor in it.
type boxImage struct {
	id      string
	env     []string
	volumes map[string]struct{}
}

func (i boxImage) searchPath() string {
	_, searchPath := layout.ImageVariables(i.env)
	return searchPath
}

// skeletonImage returns the image of the host environment, and imports it if the engine lacks it.
func (r *containerRun) skeletonImage(ctx context.Context) (boxImage, error) {
	layer, err := r.layer(ctx, r.engine.system.Architecture)
	if err != nil {
		return boxImage{}, err
	}
	archive, err := layer.Skeleton()
	if err != nil {
		return boxImage{}, err
	}
	return r.cachedImage(ctx, imageTag("host", archive), func(tag string) error {
		source := image.ImportSource{Source: bytes.NewReader(archive), SourceName: "-"}
		progress, err := r.engine.docker.ImageImport(ctx, source, tag, image.ImportOptions{Changes: []string{"LABEL " + imageLabel + "=host"}})
		if err != nil {
			return err
		}
		defer progress.Close()
		return followProgress(progress, io.Discard)
	})
}

// derivedImage returns the user's image with one more layer. It is sent over the API, so the engine may be anywhere.
func (r *containerRun) derivedImage(ctx context.Context, ref string) (boxImage, error) {
	if _, err := reference.ParseAnyReference(ref); err != nil {
		return boxImage{}, fault.Refuse("--image %q is not the name of an image: %w", ref, err)
	}
	base, err := r.engine.docker.ImageInspect(ctx, ref)
	if errdefs.IsNotFound(err) {
		return boxImage{}, fault.Refuse("the engine has no image %q", ref).WithHint("get it with: docker pull %s", ref)
	}
	if err != nil {
		return boxImage{}, r.engine.failure("look at the image "+ref, err)
	}
	if base.Config != nil && slices.ContainsFunc(slices.Collect(maps.Keys(base.Config.Volumes)), layout.NeedsVarTmp) {
		delete(r.layout.Links, layout.VarTmp)
	}
	layer, err := r.layer(ctx, base.Architecture)
	if err != nil {
		return boxImage{}, err
	}
	recipe, err := layer.Over(nil, r.cfg.Root)
	if err != nil {
		return boxImage{}, err
	}
	return r.cachedImage(ctx, imageTag("derived", append(recipe, base.ID...)), func(tag string) error {
		return r.derive(ctx, base.ID, layer, tag)
	})
}

// derive commits a container that is never started. A build would run the image's ONBUILD steps.
func (r *containerRun) derive(ctx context.Context, base string, layer images.Layer, tag string) (err error) {
	docker := r.engine.docker
	id, _, err := r.create(ctx, &container.Config{Image: base, Entrypoint: []string{layout.Supervisor}}, &container.HostConfig{NetworkMode: "none"})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.remove(ctx, id)) }()
	passwd, err := r.readPasswd(ctx, id)
	if err != nil {
		return err
	}
	archive, err := layer.Over(passwd, r.cfg.Root)
	if err != nil {
		return err
	}
	if err := docker.CopyToContainer(ctx, id, "/", bytes.NewReader(archive), container.CopyToContainerOptions{AllowOverwriteDirWithFile: true}); err != nil {
		return err
	}
	return r.commit(ctx, id, tag, map[string]string{imageLabel: "derived"})
}

func (r *containerRun) readPasswd(ctx context.Context, id string) ([]byte, error) {
	content, _, err := r.engine.docker.CopyFromContainer(ctx, id, "/etc/passwd")
	if errdefs.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer content.Close()
	archive := tar.NewReader(content)
	if _, err := archive.Next(); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(archive, maxPasswdBytes))
}

func (r *containerRun) layer(ctx context.Context, architecture string) (images.Layer, error) {
	goarch, ok := map[string]string{"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}[architecture]
	if !ok {
		return images.Layer{}, fault.Refuse("containers for %q are not supported, only for amd64 and arm64", architecture)
	}
	binary, err := sandbox.SupervisorBinary(ctx, "linux", goarch)
	if err != nil {
		return images.Layer{}, err
	}
	program, err := os.ReadFile(binary)
	return r.layout.Layer(program), err
}

func imageTag(kind string, content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("mutbox-%s:%x", kind, sum[:12])
}

func (r *containerRun) cachedImage(ctx context.Context, tag string, build func(tag string) error) (boxImage, error) {
	found, err := r.engine.docker.ImageInspect(ctx, tag)
	if errdefs.IsNotFound(err) {
		if err = build(tag); err == nil {
			found, err = r.engine.docker.ImageInspect(ctx, tag)
		}
	}
	if err != nil {
		return boxImage{}, r.engine.failure("make the image "+tag, err)
	}
	if found.Config == nil {
		return boxImage{id: found.ID}, nil
	}
	return boxImage{id: found.ID, env: found.Config.Env, volumes: found.Config.Volumes}, nil
}

// followProgress reads a progress stream to its end: a failure may come after HTTP 200.
func followProgress(progress io.Reader, log io.Writer) error {
	for decoder := json.NewDecoder(progress); ; {
		var message struct {
			ID, Status, Progress string
			ErrorDetail          *struct{ Message string }
		}
		switch err := decoder.Decode(&message); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case message.ErrorDetail != nil:
			return errors.New(message.ErrorDetail.Message)
		}
		_, _ = fmt.Fprintln(log, message.ID, message.Status, message.Progress)
	}
}
