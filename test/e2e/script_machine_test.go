package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"
	"github.com/rogpeppe/go-internal/testscript"
)

const (
	// groupVariable, if set, makes mutbox run as ordinaryUser, in the group that it names.
	groupVariable = "SCRIPT_GROUP"
	ordinaryUser  = 23456
)

// pytestParts are pytest and what it needs. The last two are there only before Python 3.11.
var pytestParts = []string{"pytest", "pytest-*", "_pytest", "py.py", "pluggy", "pluggy-*", "iniconfig", "packaging", "pygments", "typing_extensions.py", "exceptiongroup", "tomli"}

func glob(ts *testscript.TestScript, parts ...string) []string {
	found, err := filepath.Glob(filepath.Join(parts...))
	ts.Check(err)
	return found
}

func venv(ts *testscript.TestScript, args []string) {
	const sitePackages = "lib/*/site-packages"
	folder, python := ts.MkAbs(args[0]), append(args[1:], ts.Getenv("PYTHON"))[0]
	ts.Check(ts.Exec(python, "-m", "venv", "--without-pip", folder))
	site := glob(ts, folder, sitePackages)[0]
	// Bytecode is valid only while its source keeps its time.
	copyArgs := []string{"-Rp"}
	for _, part := range pytestParts {
		copyArgs = append(copyArgs, glob(ts, ts.Getenv("PYTHON"), "../..", sitePackages, part)...)
	}
	ts.Check(ts.Exec("cp", append(copyArgs, site)...))
	ts.Setenv("SITE", site)
}

func connect(host string) (*client.Client, error) {
	return client.NewClientWithOpts(client.WithHost(host), client.WithAPIVersionNegotiation())
}

// containersOf lists the containers that some mutbox processes have made. Other tests share the engine.
func containersOf(engine *client.Client, pids ...string) ([]container.Summary, error) {
	const ownerLabel = "mutbox.owner"
	listed, err := engine.ContainerList(context.Background(), container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", ownerLabel))})
	return slices.DeleteFunc(listed, func(c container.Summary) bool { return !slices.Contains(pids, path.Base(c.Labels[ownerLabel])) }), err
}

func engineOf(ts *testscript.TestScript) *client.Client {
	engine, err := connect(ts.Getenv("DOCKER_HOST"))
	ts.Check(err)
	ts.Defer(func() { _ = engine.Close() })
	return engine
}

// packPrograms writes a tar with some of the host's programs in /bin, and the libraries that they need.
func packPrograms(ts *testscript.TestScript, args []string) {
	top := ts.MkAbs(args[0] + ".d")
	ts.Check(os.MkdirAll(filepath.Join(top, "bin"), 0o755))
	for _, name := range args[1:] {
		program, err := exec.LookPath(name)
		ts.Check(err)
		ts.Check(ts.Exec("cp", "-L", program, filepath.Join(top, "bin")))
		linked, _ := exec.Command("ldd", program).Output() // a script has no libraries
		for _, library := range regexp.MustCompile(`(/\S+) \(0x`).FindAllSubmatch(linked, -1) {
			ts.Check(ts.Exec("cp", "-L", "--parents", string(library[1]), top))
		}
	}
	ts.Check(ts.Exec("tar", "-cf", args[0], "-C", top, "."))
}

func importImage(ts *testscript.TestScript, args []string) {
	ctx, engine, tag := context.Background(), engineOf(ts), rand.Text()
	// The image that mutbox derives inherits the label.
	ref, label := "mutbox-test:"+tag, "mutbox.test="+tag
	archive, err := os.Open(ts.MkAbs(args[1]))
	ts.Check(err)
	defer archive.Close()
	progress, err := engine.ImageImport(ctx, image.ImportSource{Source: archive, SourceName: "-"}, ref,
		image.ImportOptions{Changes: append([]string{"LABEL " + label}, args[2:]...)})
	ts.Check(err)
	defer progress.Close()
	_, err = io.Copy(ts.Stdout(), progress)
	ts.Check(err)
	ts.Setenv(args[0], ref)
	ts.Defer(func() {
		made, _ := engine.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("label", label))})
		for _, found := range made {
			for _, name := range found.RepoTags {
				_, _ = engine.ImageRemove(ctx, name, image.RemoveOptions{PruneChildren: true})
			}
		}
	})
}

// unprivileged makes the script's later runs those of an ordinary user, in the group that owns the engine's socket.
// That user cannot reach root's build cache, so it gets copies of the supervisors that have been compiled so far.
func unprivileged(ts *testscript.TestScript, _ []string) {
	if os.Getuid() != 0 {
		return
	}
	work, group := ts.Getenv("WORK"), uint32(ordinaryUser)
	var socket syscall.Stat_t
	if syscall.Stat(strings.TrimPrefix(ts.Getenv("DOCKER_HOST"), "unix://"), &socket) == nil {
		group = socket.Gid
	}
	cache := filepath.Join(work, ".tmp", "cache")
	supervisors := filepath.Join(cache, "mutbox", "supervisor")
	ts.Check(os.MkdirAll(supervisors, 0o700))
	for _, compiled := range glob(ts, ts.Getenv("XDG_CACHE_HOME"), "mutbox", "supervisor", "*-*-*") {
		ts.Check(ts.Exec("cp", compiled, supervisors))
	}
	ts.Check(os.Chmod(filepath.Dir(work), 0o711))
	ts.Check(filepath.WalkDir(work, func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(name, ordinaryUser, ordinaryUser)
	}))
	ts.Setenv("XDG_CACHE_HOME", cache)
	ts.Setenv("UID", strconv.Itoa(ordinaryUser))
	ts.Setenv(groupVariable, fmt.Sprint(group))
}

func dropPrivileges() {
	group, err := strconv.Atoi(os.Getenv(groupVariable))
	if err != nil {
		return
	}
	for _, err := range []error{syscall.Setgroups([]int{group}), syscall.Setgid(ordinaryUser), syscall.Setuid(ordinaryUser)} {
		if err != nil {
			log.Fatalf("becoming an ordinary user: %v", err)
		}
	}
	// Until its next exec, Linux keeps a process that has changed its user from making a user namespace.
	if runtime.GOOS == "linux" && os.Unsetenv(groupVariable) == nil {
		log.Fatal(syscall.Exec("/proc/self/exe", os.Args, os.Environ()))
	}
}
