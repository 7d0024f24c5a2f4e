package sandbox

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/image"

	"mutbox/images"
)

// shellImage imports an image that has this machine's sh, at /opt/bin, and a closed /root.
func shellImage(t *testing.T, engine *Engine, changes ...string) string {
	t.Helper()
	libraries, err := exec.CommandContext(t.Context(), "ldd", "/bin/sh").Output()
	noFault(t, err)
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	add := func(name, source string) {
		content, err := os.ReadFile(source)
		noFault(t, err)
		noFault(t, writer.WriteHeader(&tar.Header{Name: name[1:], Mode: 0o755, Size: int64(len(content))}))
		_, err = writer.Write(content)
		noFault(t, err)
	}
	add("/opt/bin/sh", "/bin/sh")
	for _, library := range regexp.MustCompile(`/\S+`).FindAllString(string(libraries), -1) {
		add(library, library)
	}
	noFault(t, writer.WriteHeader(&tar.Header{Name: "root/", Typeflag: tar.TypeDir, Mode: 0o700}))
	noFault(t, writer.WriteHeader(&tar.Header{Name: "data/", Typeflag: tar.TypeDir, Mode: 0o777}))
	noFault(t, writer.WriteHeader(&tar.Header{Name: "var/tmp/", Typeflag: tar.TypeDir, Mode: 0o1777}))
	noFault(t, writer.Close())

	ref := "mutbox-test:" + rand.Text()
	progress, err := engine.docker.ImageImport(t.Context(), image.ImportSource{Source: &archive, SourceName: "-"}, ref,
		image.ImportOptions{Changes: append(changes, "ENV PATH=/opt/bin")})
	noFault(t, err)
	noFault(t, followProgress(progress, io.Discard))
	noFault(t, progress.Close())
	t.Cleanup(func() { removeTestImage(t, engine, ref) })
	return ref
}

func removeTestImage(t *testing.T, engine *Engine, ref string) {
	t.Helper()
	_, err := engine.docker.ImageRemove(context.WithoutCancel(t.Context()), ref, image.RemoveOptions{})
	noFault(t, err)
}

func TestUsersImageRunsConfinedWhateverItAsksFor(t *testing.T) {
	engine := realEngine(t)
	// An image must work without the host's files.
	engine.info.Local = false
	ref := shellImage(t, engine, `ENTRYPOINT ["/missing"]`, `CMD ["argument"]`, "USER root", "WORKDIR /missing", "ENV FLAVOUR=plain",
		`HEALTHCHECK CMD ["/missing"]`, "ONBUILD RUN /missing", `VOLUME ["/data", "/tmp", "/root/app/cache"]`)
	cfg, notices := projectAt(t, t.TempDir(), map[string]string{"a": "content\n"})
	cfg.Root, cfg.Environment = "/root/app", images.Environment{Image: ref}

	first, err := engine.prepareContainers(t.Context(), cfg)
	noFault(t, err)
	noFault(t, first.removeAll())
	defer removeTestImage(t, engine, first.image.id)
	sandbox, err := engine.Prepare(t.Context(), cfg)
	noFault(t, err)
	defer func() { noFault(t, sandbox.Close()) }()
	box, err := sandbox.Start(t.Context())
	noFault(t, err)

	wantShell(t, box, `read line </root/app/a; echo "$line $PATH" >cache/x; read line <cache/x; echo "$line"`, "content /opt/bin")
	wantShell(t, box, `test ! -e cache/x && read line </etc/passwd && echo "${line%%:*}"`, "mutbox")
	wantShell(t, box, "echo written >/var/tmp/x && read line </var/tmp/x && echo $line", "written")
	wantShellFailure(t, box, "echo >/data/x", "Read-only file system")
	if got := sandbox.ImageEnv(); !slices.Equal(got, []string{"FLAVOUR=plain"}) {
		t.Errorf("the image's variables are %q", got)
	}
	if !strings.Contains(strings.Join(*notices, "\n"), `volume "/data"`) {
		t.Errorf("the notices are %q", *notices)
	}
	listed := ourContainers(t, engine)
	if len(listed) != 1 || listed[0].ImageID != first.image.id {
		t.Fatalf("want one container, of the image that was derived first; got %+v", listed)
	}
	found, err := engine.docker.ContainerInspect(t.Context(), listed[0].ID)
	noFault(t, err)
	if found.Config.User != callerAsUser().String() || found.State.Health != nil || len(found.Mounts) > 0 || len(found.Args) > 0 {
		t.Errorf("the image had its way: user %s, health %v, mounts %v, arguments %q", found.Config.User, found.State.Health, found.Mounts, found.Args)
	}
}

func TestFailureLateInAProgressStreamIsAnError(t *testing.T) {
	noFault(t, followProgress(strings.NewReader(`{"status":"done"}`), io.Discard))
	wantWords(t, followProgress(strings.NewReader(`{"status":"working"}{"errorDetail":{"message":"no space"}}`), io.Discard), false, "no space")
}
