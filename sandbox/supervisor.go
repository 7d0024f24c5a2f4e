package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"mutbox/internal/fault"
)

//go:embed internal/supervisor/*.go internal/supervisor/*/*.go internal/wire/*.go
var supervisorSource embed.FS

const supervisorModule = "module mutbox/sandbox\n\ngo 1.26.0\n"

// prebuilt holds a release's supervisors, named like linux-amd64, so that its users need no Go. scripts/build fills it.
//
//go:embed prebuilt
var prebuilt embed.FS

// buildingSupervisor keeps the workers of one run from all compiling. Between runs, an atomic rename is enough.
var buildingSupervisor sync.Mutex

// SupervisorBinary returns the path of a static supervisor for a platform, compiling it on first use.
func SupervisorBinary(ctx context.Context, goos, goarch string) (string, error) {
	dir, err := supervisorCacheDir()
	if err != nil {
		return "", err
	}
	prefix := fmt.Sprintf("%s-%s-%s-", supervisorDigest(), goos, goarch)
	buildingSupervisor.Lock()
	defer buildingSupervisor.Unlock()
	if cached := cachedSupervisors(dir, prefix); len(cached) > 0 {
		return cached[0], nil
	}
	dirErr := os.MkdirAll(dir, 0o700)
	work, err := os.MkdirTemp(dir, "build-")
	if err != nil {
		return "", fault.Fail("cannot store the supervisor: %w", cmp.Or(dirErr, err)).WithHint("set XDG_CACHE_HOME to a folder that you can write")
	}
	defer func() { _ = os.RemoveAll(work) }()
	built := filepath.Join(work, "supervisor")
	if binary, missing := prebuilt.ReadFile("prebuilt/" + goos + "-" + goarch); missing == nil {
		err = os.WriteFile(built, binary, 0o700)
	} else {
		err = compileSupervisor(ctx, built, goos, goarch)
	}
	if err != nil {
		return "", err
	}
	// A container's user is not always the caller, whatever the umask says.
	if err := os.Chmod(built, 0o755); err != nil {
		return "", err
	}
	checksum, err := checksumOf(built)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, prefix+checksum)
	return path, os.Rename(built, path)
}

// supervisorDigest names the embedded source, which cannot fail to be read.
var supervisorDigest = sync.OnceValue(func() string {
	hash := sha256.New()
	_ = fs.WalkDir(supervisorSource, ".", func(name string, _ fs.DirEntry, _ error) error {
		if content, isFolder := supervisorSource.ReadFile(name); isFolder == nil && !strings.HasSuffix(name, "_test.go") {
			_, _ = fmt.Fprintf(hash, "%s %d\n%s", name, len(content), content)
		}
		return nil
	})
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
})

func compileSupervisor(ctx context.Context, output, goos, goarch string) error {
	compiler, err := exec.LookPath("go")
	if err != nil {
		return fault.Fail("this build of mutbox compiles its supervisor on first use, and go is not in PATH").
			WithHint("install Go (%s or later) and run mutbox again", runtime.Version())
	}
	source := filepath.Join(filepath.Dir(output), "source")
	if err := os.CopyFS(source, supervisorSource); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(source, "go.mod"), []byte(supervisorModule), 0o600); err != nil {
		return err
	}
	build := exec.CommandContext(ctx, compiler, "build", "-trimpath", "-ldflags=-s -w", "-o", output, "./internal/supervisor")
	build.Dir = source
	// GOFLAGS must not be empty, or the user's `go env -w` setting applies.
	build.Env = append(build.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch, "GOWORK=off", "GO111MODULE=on", "GOFLAGS=-buildvcs=false")
	if log, err := build.CombinedOutput(); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fault.Fail("compiling the supervisor for %s/%s: %w\n%s", goos, goarch, err, strings.TrimSpace(string(log))).
			WithHint("check that %s works and is %s or later", compiler, runtime.Version())
	}
	return nil
}
