package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Repository is a git repository in a temporary folder, with the branch main and none of the user's settings.
type Repository struct {
	t    testing.TB
	Root string
}

// NewRepository makes one without a commit.
func NewRepository(t testing.TB) *Repository {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Repository{t, root}
	r.Shell("git init -q -b main --template=")
	return r
}

// Shell runs commands at the top of the working tree, and returns their output. The test ends if one fails.
func (r *Repository) Shell(script string) string {
	r.t.Helper()
	var complaints strings.Builder
	shell := exec.Command("sh", "-ec", script)
	shell.Dir, shell.Stderr = r.Root, &complaints
	shell.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com",
	}
	output, err := shell.Output()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", script, err, &complaints)
	}
	return string(output)
}

// Write makes a file and the folders above it.
func (r *Repository) Write(name, content string) {
	r.t.Helper()
	name = filepath.Join(r.Root, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		r.t.Fatal(err)
	}
}
