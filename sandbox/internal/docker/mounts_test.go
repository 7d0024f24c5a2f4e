package docker

import (
	"os"
	"path/filepath"
	"testing"

	"mutbox/images"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

func TestProjectStandsAtItsOwnPathAroundItsDependencies(t *testing.T) {
	// A container needs no such folder on the host, so these stand for every place where a project may be.
	for _, root := range []string{filepath.Join(t.TempDir(), `my é, pro:ject "x"`), "/home/ann/app", "/var/tmp/app", "/tmp", "/usr/share"} {
		t.Run(root, func(t *testing.T) {
			cfg, _ := projectAt(t, t.TempDir(), map[string]string{"a": "top", "pkg/one/b": "nested"})
			dependencies := filepath.Join(t.TempDir(), "dé, p:s")
			testkit.PlantFiles(t, dependencies, map[string]string{"lib": "dependency"})
			cfg.Root = root
			for _, target := range []string{".venv", "pkg/one/node_modules"} {
				cfg.Environment.Mounts = append(cfg.Environment.Mounts, images.Mount{Source: dependencies, Target: filepath.Join(root, target)})
			}
			box := containerBox(t, cfg)
			for range 2 {
				wantShell(t, box, "pwd -P; cat a pkg/one/b .venv/lib pkg/one/node_modules/lib", root+"\ntopnesteddependencydependency")
				wantShell(t, box, `rm a pkg/one/b && mkdir new pkg/new pkg/one/new "$TMPDIR/new"`, "")
			}
			wantShellFailure(t, box, "touch .venv/planted", "Read-only file system")
		})
	}
}

func TestProjectInsideAMountedFolderKeepsItsDependencies(t *testing.T) {
	outer := t.TempDir()
	testkit.PlantFiles(t, outer, map[string]string{"src/app/.venv/lib": "dependency", "src/app/.git/config": "private"})
	cfg, _ := projectAt(t, outer+"/src/app", map[string]string{"a": "top"}, outer, outer+"/src/app/.venv")
	wantShell(t, containerBox(t, cfg), "echo changed >a; cat .venv/lib; test ! -e .git", "dependency")
	if content, _ := os.ReadFile(cfg.Root + "/a"); string(content) != "top" {
		t.Errorf("the project's own file now holds %q", content)
	}
}

func TestToolchainNeedsToBeReadableButItsParentsDoNot(t *testing.T) {
	home := t.TempDir()
	toolchain := home + "/.pyenv/versions/3.12"
	testkit.PlantFiles(t, toolchain, map[string]string{"bin/python": "interpreter"})
	testkit.Must(t, os.Chmod(home, 0o700))
	cfg, _ := projectAt(t, t.TempDir(), nil, toolchain)
	wantShell(t, containerBox(t, cfg), "cat "+toolchain+"/bin/python", "interpreter")

	testkit.Must(t, os.Chmod(toolchain+"/bin", 0o600))
	_, err := sandbox.Prepare(t.Context(), realEngine(t), cfg)
	testkit.Must(t, os.Chmod(toolchain+"/bin", 0o700))
	testkit.WantWords(t, err, true, toolchain+"/bin", "cannot be read by the sandbox's user", "chmod")
}

func TestVarTmpIsWritableAndPutBack(t *testing.T) {
	box := containerBox(t, smallProject(t))
	for range 2 {
		wantShell(t, box, "test ! -e /var/tmp/x && echo written >/var/tmp/x && cat /var/tmp/x", "written")
	}
}

func TestLinkToAProgramStaysALinkWhereNoMountHidesIt(t *testing.T) {
	toolchain := t.TempDir()
	testkit.PlantFiles(t, toolchain, map[string]string{"bin/python3.12": "interpreter"})
	program := toolchain + "/bin/python3.12"
	cfg, _ := projectAt(t, t.TempDir(), nil, toolchain)
	cfg.Environment.Links = []images.Mount{{Source: program, Target: "/home/ann/.local/bin/python3.12"}, {Source: program, Target: "/tmp/bin/python"}}
	wantShell(t, containerBox(t, cfg), "readlink /home/ann/.local/bin/python3.12; cat /home/ann/.local/bin/python3.12 /tmp/bin/python", program+"\ninterpreterinterpreter")
}

func TestMountCoversWhatTheSnapshotHasThere(t *testing.T) {
	shared := t.TempDir()
	testkit.PlantFiles(t, shared, map[string]string{"file": "host"})
	testkit.Must(t, os.Chmod(shared, 0o777))
	cfg, _ := projectAt(t, t.TempDir(), map[string]string{"data/file": "snapshot", "data/other": "snapshot", "settings": "snapshot"})
	cfg.Mounts = []images.Mount{{Source: shared, Target: cfg.Root + "/data", Writable: true}, {Source: shared + "/file", Target: cfg.Root + "/settings"}}
	wantShell(t, containerBox(t, cfg), "cat data/file settings; ls data", "hosthostfile")
}
