package layout

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"mutbox/images"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

func TestToolchainWithTooManySpecialFilesIsRefused(t *testing.T) {
	toolchain := t.TempDir()
	l := &Layout{Root: "/app", Binds: map[string]images.Mount{"/app/.venv": {Source: toolchain}}}
	for i := range maxSpecialFiles {
		testkit.Must(t, syscall.Mkfifo(fmt.Sprint(toolchain, "/", i), 0o600))
	}
	cfg := sandbox.Config{Notice: func(string) {}}
	testkit.Must(t, l.CoverSpecialFiles(cfg))
	testkit.Must(t, syscall.Mkfifo(toolchain+"/more", 0o600))
	testkit.WantWords(t, l.CoverSpecialFiles(cfg), true, "more than 64 sockets", "--image")
}

func TestOwnersRightsCountOnlyWhereIDsAreNotRemapped(t *testing.T) {
	private := t.TempDir()
	testkit.Must(t, os.Chmod(private, 0o700))
	mounts := []images.Mount{{Source: private, Target: "/data", Writable: true}}
	owner := &Layout{Root: "/app", User: User{UID: os.Getuid(), GID: os.Getgid()}}
	testkit.Must(t, owner.CheckReadable(mounts))
	owner.User.Remapped = true
	testkit.WantWords(t, owner.CheckReadable(mounts), true, "cannot be read")
	testkit.Must(t, os.Chmod(private, 0o755))
	testkit.WantWords(t, owner.CheckReadable(mounts), true, "cannot be written")
}
