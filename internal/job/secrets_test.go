package job

import (
	"archive/tar"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mutbox/internal/config"
	"mutbox/internal/lang"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

// A listingBackend notes the files that its boxes would get.
type listingBackend struct {
	logins, got []string
}

func (b *listingBackend) Info() sandbox.Info {
	return sandbox.Info{Traits: sandbox.Confines | sandbox.Isolated | sandbox.RunsImages | sandbox.Remote, LoginFiles: b.logins}
}

func (b *listingBackend) Prepare(_ context.Context, cfg sandbox.Config) (sandbox.Launcher, error) {
	return sandbox.Launcher{}, cfg.Snapshot.EachFile(func(header *tar.Header, _ io.Reader) error {
		if header.Typeflag == tar.TypeReg {
			b.got = append(b.got, header.Name)
		}
		return nil
	})
}

func (b *listingBackend) Close() error { return nil }

func TestTheClustersLoginStaysOutOfTheSnapshot(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	cfg, link := &config.Config{}, filepath.Join(t.TempDir(), "link")
	cfg.Root, cfg.Image = t.TempDir(), "image"
	testkit.PlantFiles(t, cfg.Root, map[string]string{"kubeconfig": "a", "ci/linked": "b", "fixtures/kubeconfig": "c"})
	testkit.Must(t, os.Symlink(filepath.Join(cfg.Root, "ci/linked"), link))
	backend := &listingBackend{logins: []string{link + "-absent", filepath.Join(cfg.Root, "kubeconfig"), link}}
	j := newJob(cfg, UI{Notice: func(string) {}})
	defer j.close()
	j.backend = backend
	testkit.Must(t, j.scan(t.Context()))
	testkit.Must(t, j.addSuite(t.Context(), &lang.Suite{}))
	if !slices.Equal(backend.got, []string{"fixtures/kubeconfig"}) || !slices.Contains(j.notices, "kubeconfig holds a login for a cluster, so the tests do not get it") {
		t.Errorf("the tests get %q, with the notices %q", backend.got, j.notices)
	}
}
