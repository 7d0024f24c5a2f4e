package golang

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/version"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// standardCache is the variable that names the compiled standard library, from which a box starts its own cache.
const standardCache = "MUTBOX_GO_STD"

// goSettings are passed on, as they choose what is built.
var goSettings = []string{"GOFLAGS", "CGO_ENABLED", "GOEXPERIMENT", "GOAMD64", "GOARM64"}

// findToolchain finds the toolchain for the module or workspace in dir.
func (d *detector) findToolchain(dir string) (*lang.Toolchain, error) {
	t := &lang.Toolchain{Runtime: "go", Defaults: []string{"GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local"}, AdjustEnv: adjustEnv}
	if !d.Options.Borrows() {
		return t, nil
	}
	program, err := lang.Require(d.Options, "go", "Go")
	if err != nil {
		return nil, err
	}
	found, err := d.Ask(t.Defaults, append([]string{program, "env", "GOROOT", "GOMODCACHE", "GOVERSION"}, goSettings...)...)
	if err != nil {
		return nil, err
	}
	if len(found) != 3+len(goSettings) {
		return nil, fault.Refuse("%s env does not answer as Go does", program)
	}
	root, modules, release := found[0], found[1], found[2]
	// The two files have the same go line, and go itself will say what is wrong with either.
	workspace := d.NearestText(dir, "go.work")
	module, _ := modfile.ParseLax("go.mod", []byte(cmp.Or(workspace, d.NearestText(dir, "go.mod"))), nil)
	if module != nil && module.Go != nil && version.Compare("go"+module.Go.Version, release) > 0 {
		if root, release = fetchedGo(modules, "go"+module.Go.Version); root == "" {
			return nil, fault.Refuse("the project needs Go %s, and %s is %s", module.Go.Version, program, found[2]).
				WithHint("run go version in the project once, which fetches it")
		}
	}
	t.Runtime, t.Bins = "go "+strings.TrimPrefix(release, "go"), []string{filepath.Join(root, "bin")}
	t.MountInstallation(filepath.Join(root, "bin", "go"))
	t.Mount(root)
	if module == nil || len(module.Require) > 0 || workspace != "" || d.HasNeighbours() {
		t.MountLocked(modules)
	}
	for i, name := range goSettings {
		t.Settings = append(t.Settings, name+"="+found[3+i])
	}
	t.Defaults = slices.Concat(t.Defaults, []string{"GOMODCACHE=" + modules, "GOROOT=" + root}, t.Settings)
	if cache := d.compileStandard(root, release, t.Defaults); cache != "" {
		t.MountLocked(cache)
		t.Defaults = append(t.Defaults, standardCache+"="+cache)
	}
	return t, nil
}

func adjustEnv(box lang.Box, env lang.Env) lang.Env {
	// HOME is put back after each mutant, and so is a build cache that lies in it.
	env = env.With("GOCACHE", path.Join(box.Paths().Home, "go-build")).With("MUTBOX_GO_KEPT", path.Join(box.Paths().Cache, keptBuilds))
	// vet would kill mutants under any command that starts go test.
	return env.With("GOFLAGS", strings.TrimSpace(env.Get("GOFLAGS")+" -buildvcs=false -vet=off"))
}

// fetchedGo returns the oldest toolchain in the module cache that is new enough.
func fetchedGo(modules, least string) (root, release string) {
	entries, _ := os.ReadDir(filepath.Join(modules, "golang.org"))
	for _, entry := range entries {
		name, ok := strings.CutPrefix(entry.Name(), "toolchain@v0.0.1-")
		name, fits := strings.CutSuffix(name, "."+runtime.GOOS+"-"+runtime.GOARCH)
		if ok && fits && version.Compare(name, least) >= 0 && (root == "" || version.Compare(name, release) < 0) {
			root, release = filepath.Join(modules, "golang.org", entry.Name()), name
		}
	}
	return root, release
}

// compileStandard keeps a build cache of the standard packages that the project imports, which would otherwise take
// each box half a minute. No code of a project gets into it, and no box can write to it. It returns "" if that fails.
func (d *detector) compileStandard(root, release string, env []string) string {
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	cache := filepath.Join(folder, "mutbox", "go", strings.Fields(release)[0])
	argv := []string{filepath.Join(root, "bin", "go"), "list", "-e", "-export", "-f={{/* nothing */}}"}
	for _, flag := range []string{"-race", "-trimpath"} {
		if slices.Contains(d.Options.Command, flag) {
			argv = append(argv, flag)
		}
	}
	env = append(slices.Clone(env), "GOCACHE="+cache, "GO111MODULE=off", "GOWORK=off")
	argv = append(argv, standardImports(d.Tree, root)...)
	// The stamps lie apart, because a run is not resumed once the time of a mounted folder has changed.
	stamp := filepath.Join(cache, "compiled", fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, argv, env))))
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()) < stampLife {
		return cache
	}
	if _, err := d.Ask(env, argv...); err != nil {
		return ""
	}
	if os.MkdirAll(filepath.Dir(stamp), 0o755) == nil {
		_ = os.WriteFile(stamp, nil, 0o644) // the next run then asks again
	}
	return cache
}

// stampLife is how long the packages count as compiled with no look at them. Go removes those that go unused for five days.
const stampLife = 24 * time.Hour

func standardImports(tree *project.Tree, root string) []string {
	imported := map[string]bool{"testing": true, "testing/internal/testdeps": true}
	for _, name := range tree.Files {
		if path.Ext(name) != ".go" {
			continue
		}
		for _, pkg := range importsOf(tree, name) {
			if !imported[pkg] && filepath.IsLocal(pkg) && !strings.Contains(pkg, ".") && !paths.Within(pkg, "cmd") && paths.Leads(filepath.Join(root, "src", pkg)) {
				imported[pkg] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(imported))
}
