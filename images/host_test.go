package images

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// standInHome sets HOME to a new folder with these folders in it.
func standInHome(t *testing.T, folders ...string) string {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	home := filepath.Join(base, "users", "ann")
	for _, folder := range folders {
		must(t, os.MkdirAll(filepath.Join(home, folder), 0o755))
	}
	t.Setenv("HOME", home)
	return home
}

func TestHostMountsAToolchainReadOnlyUnderBothItsNames(t *testing.T) {
	home := standInHome(t, ".local/share/uv/python/3.12.1")
	actual, link := home+"/.local/share/uv/python/3.12.1", home+"/.local/share/uv/python/3.12"
	must(t, os.Symlink("3.12.1", link))
	env, err := Host([]string{link, actual + "/", link})
	must(t, err)
	inHome := slices.DeleteFunc(slices.Clone(env.Mounts), func(m Mount) bool { return !paths.Within(m.Target, home) })
	if want := []Mount{{Source: actual, Target: link}, {Source: actual, Target: actual}}; !slices.Equal(inHome, want) {
		t.Errorf("mounts %v, want %v", inHome, want)
	}
	if !slices.Contains(env.Mounts, Mount{Source: "/usr", Target: "/usr"}) {
		t.Errorf("/usr is missing from %v", env.Mounts)
	}
	if slices.ContainsFunc(env.Mounts, func(m Mount) bool { return m.Writable || m.Target == "/etc" }) {
		t.Errorf("too much is mounted: %v", env.Mounts)
	}
}

func TestHostKeepsALinkToAProgramALink(t *testing.T) {
	home := standInHome(t, ".local/bin", "python/bin")
	program, link := home+"/python/bin/python3.12", home+"/.local/bin/python3.12"
	must(t, os.WriteFile(program, nil, 0o700))
	must(t, os.Symlink(program, link))
	env, err := Host([]string{link, home + "/python", program})
	must(t, err)
	if want := []Mount{{Source: program, Target: link}}; !slices.Equal(env.Links, want) {
		t.Errorf("links %v, want %v", env.Links, want)
	}
	if slices.ContainsFunc(env.Mounts, func(m Mount) bool { return m.Target == link }) {
		t.Errorf("the link is mounted: %v", env.Mounts)
	}
}

func TestHostRefusesWhatIsMoreThanAToolchain(t *testing.T) {
	home := standInHome(t, ".ssh/keys", ".cargo", ".local/share", "project")
	must(t, os.Symlink(home, home+"/project/.venv"))
	must(t, syscall.Mkfifo(home+"/project/fifo", 0o600))
	for path, reason := range map[string]string{
		home:                    "a home folder",
		home + "/project/..":    "a home folder",
		home + "/project/.venv": "a home folder",
		filepath.Dir(home):      "a parent of a home folder",
		home + "/.ssh/keys":     "credentials",
		home + "/.cargo":        "credentials",
		home + "/.local":        "credentials",
		home + "/missing":       "cannot be read",
		home + "/project/fifo":  "neither a folder nor",
		"relative":              "not an absolute path",
	} {
		if _, err := Host([]string{path}); !fault.IsRefusal(err) || !strings.Contains(err.Error(), reason) {
			t.Errorf("Host(%q) = %v, want a refusal with %q", path, err, reason)
		}
	}
}

func TestWhichPathsArePrivate(t *testing.T) {
	homes := []string{"/root", "/usr/sbin"}
	for _, path := range []string{"/", "/etc", "/etc/ssh", "/run", "/run/media/ann", "/var", "/var/lib", "/var/run/x", "/proc/1", "/dev", "/tmp", "/home", "/home/bob", "/home/bob/.aws", "/root"} {
		if whyPrivate(path, homes) == "" {
			t.Errorf("%s may be mounted", path)
		}
	}
	for _, path := range []string{"/usr", "/usr/local", "/opt/conda", "/tmp/env", "/root/.pyenv/versions/3.12", "/home/bob/app/.venv", "/var/lib/ci/env", "/run/media/ann/disk/.venv", "/etcetera"} {
		if reason := whyPrivate(path, homes); reason != "" {
			t.Errorf("%s is refused as %s", path, reason)
		}
	}
}

func fileInTar(t *testing.T, archive []byte, name string) string {
	t.Helper()
	for reader := tar.NewReader(bytes.NewReader(archive)); ; {
		header, err := reader.Next()
		must(t, err)
		if header.Name == name {
			content, err := io.ReadAll(reader)
			must(t, err)
			return string(content)
		}
	}
}

func TestLayerReplacesOnlyTheAccountWithItsUID(t *testing.T) {
	layer := Layer{Program: []byte("program"), ProgramPath: "/.box/init", UID: 1000, GID: 7, Home: "/.box/home"}
	archive, err := layer.Over([]byte("root:x:0:1000::/root:/bin/sh\n\nnode:x:1000:1000::/home/node:/bin/sh"), "/work")
	must(t, err)
	if got, want := fileInTar(t, archive, "etc/passwd"), "root:x:0:1000::/root:/bin/sh\nmutbox:x:1000:7:mutbox:/.box/home:/bin/sh\n"; got != want {
		t.Errorf("passwd is %q, want %q", got, want)
	}
	if got := fileInTar(t, archive, ".box/init"); got != "program" {
		t.Errorf("the program is %q", got)
	}
}
