package docker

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
	"mutbox/internal/testkit"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/layout"
)

// shellImage imports an image that has this machine's sh, at /opt/bin, and a closed /root.
func shellImage(t *testing.T, engine *engine, changes ...string) string {
	t.Helper()
	libraries, err := exec.CommandContext(t.Context(), "ldd", "/bin/sh").Output()
	testkit.Must(t, err)
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	add := func(name, source string) {
		content, err := os.ReadFile(source)
		testkit.Must(t, err)
		testkit.Must(t, writer.WriteHeader(&tar.Header{Name: name[1:], Mode: 0o755, Size: int64(len(content))}))
		_, err = writer.Write(content)
		testkit.Must(t, err)
	}
	add("/opt/bin/sh", "/bin/sh")
	for _, library := range regexp.MustCompile(`/\S+`).FindAllString(string(libraries), -1) {
		add(library, library)
	}
	testkit.Must(t, writer.WriteHeader(&tar.Header{Name: "root/", Typeflag: tar.TypeDir, Mode: 0o700}))
	testkit.Must(t, writer.WriteHeader(&tar.Header{Name: "data/", Typeflag: tar.TypeDir, Mode: 0o777}))
	testkit.Must(t, writer.WriteHeader(&tar.Header{Name: "var/tmp/", Typeflag: tar.TypeDir, Mode: 0o1777}))
	testkit.Must(t, writer.Close())

	ref := "mutbox-test:" + rand.Text()
	progress, err := engine.docker.ImageImport(t.Context(), image.ImportSource{Source: &archive, SourceName: "-"}, ref,
		image.ImportOptions{Changes: append(changes, "ENV PATH=/opt/bin")})
	testkit.Must(t, err)
	testkit.Must(t, followProgress(progress, io.Discard))
	testkit.Must(t, progress.Close())
	t.Cleanup(func() { removeTestImage(t, engine, ref) })
	return ref
}

func removeTestImage(t *testing.T, engine *engine, ref string) {
	t.Helper()
	_, err := engine.docker.ImageRemove(context.WithoutCancel(t.Context()), ref, image.RemoveOptions{})
	testkit.Must(t, err)
}

func TestUsersImageRunsConfinedWhateverItAsksFor(t *testing.T) {
	engine := realEngine(t)
	// An image must work without the host's files.
	engine.info.SeesHostFiles = false
	ref := shellImage(t, engine, `ENTRYPOINT ["/missing"]`, `CMD ["argument"]`, "USER root", "WORKDIR /missing", "ENV FLAVOUR=plain",
		`HEALTHCHECK CMD ["/missing"]`, "ONBUILD RUN /missing", `VOLUME ["/data", "/tmp", "/root/app/cache"]`)
	cfg, notices := projectAt(t, t.TempDir(), map[string]string{"a": "content\n"})
	cfg.Root, cfg.Environment = "/root/app", images.Environment{Image: ref}

	first := engine.newRun(cfg)
	testkit.Must(t, first.prepare(t.Context()))
	defer removeTestImage(t, engine, first.image.id)
	prepared, err := sandbox.Prepare(t.Context(), engine, cfg)
	testkit.Must(t, err)
	defer func() { testkit.Must(t, prepared.Close()) }()
	box, err := prepared.Start(t.Context())
	testkit.Must(t, err)

	wantShell(t, box, `read line </root/app/a; echo "$line $PATH" >cache/x; read line <cache/x; echo "$line"`, "content /opt/bin")
	wantShell(t, box, `test ! -e cache/x && read line </etc/passwd && echo "${line%%:*}"`, "mutbox")
	wantShell(t, box, "echo written >/var/tmp/x && read line </var/tmp/x && echo $line", "written")
	wantShellFailure(t, box, "echo >/data/x", "Read-only file system")
	if got := prepared.ImageEnv; !slices.Equal(got, []string{"FLAVOUR=plain"}) {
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
	testkit.Must(t, err)
	if found.Config.User != layout.Caller().String() || found.State.Health != nil || len(found.Mounts) > 0 || len(found.Args) > 0 {
		t.Errorf("the image had its way: user %s, health %v, mounts %v, arguments %q", found.Config.User, found.State.Health, found.Mounts, found.Args)
	}
}

func TestFailureLateInAProgressStreamIsAnError(t *testing.T) {
	testkit.Must(t, followProgress(strings.NewReader(`{"status":"done"}`), io.Discard))
	testkit.WantWords(t, followProgress(strings.NewReader(`{"status":"working"}{"errorDetail":{"message":"no space"}}`), io.Discard), false, "no space")
}
