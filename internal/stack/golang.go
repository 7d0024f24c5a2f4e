package stack

import (
	"path"
	"slices"

	"github.com/kballard/go-shellquote"
	"golang.org/x/mod/modfile"

	"mutbox/internal/project"
	"mutbox/internal/runner"
	"mutbox/internal/runner/command"
	"mutbox/internal/runner/gotest"
	"mutbox/internal/toolchain"
)

// workspaceModules returns the folders that the go.work in dir uses, relative to it.
func (d *detector) workspaceModules(dir string) (modules []string) {
	if file, err := modfile.ParseWork("go.work", []byte(d.text(dir, "go.work")), nil); err == nil {
		for _, use := range file.Use {
			modules = append(modules, path.Clean(use.Path))
		}
	}
	return modules
}

func goSuiteOf(d *detector, file string) (string, error) {
	module := d.nearest(path.Dir(file), "go.mod")
	if top := d.nearest(path.Dir(file), "go.work"); top != "" {
		if slices.ContainsFunc(d.workspaceModules(top), func(used string) bool { return path.Join(top, used) == module }) && d.cfg.Cwd == "" {
			return top, nil
		}
	}
	return d.narrowed(module), nil
}

func detectGo(d *detector, dir string, _ []project.Target) (*Stack, error) {
	call, known := gotest.Recognise(d.cfg.Command)
	if !known {
		call = gotest.Command{}
		for _, module := range d.workspaceModules(dir) {
			call.Packages = append(call.Packages, "./"+module+"/...")
		}
		if len(call.Packages) == 0 {
			call.Packages = []string{"./..."}
		}
	}
	inModule := d.nearest(dir, "go.mod", "go.work") != ""
	if len(d.cfg.Command) == 0 && !inModule {
		return nil, noTests("it has no go.mod")
	}
	found, err := toolchain.Go(d.ctx, d.cfg, d.tree, dir)
	if err != nil {
		return nil, err
	}
	stack := newStack(found, "go", "version")
	// The links are only a head start, so a cp that cannot make them is no failure.
	seed := `mkdir -p "$GOCACHE"; [ -z "$` + toolchain.StandardCache + `" ] || cp -Rs "$` + toolchain.StandardCache + `"/?? "$GOCACHE" 2>/dev/null; `
	stack.Runner = func(passed []string) runner.Runner {
		plain := &command.Runner{
			Env: stack.environment(passed), Dir: dir, Test: call.Test(found.Name), Uninstalled: gotest.Uninstalled, Install: "go mod download",
		}
		if inModule {
			plain.Build = call.Build()
		}
		plain.Build = d.build(plain.Build)
		plain.Prepare = []string{"sh", "-c", seed + shellquote.Join(plain.Build...)}
		if len(d.cfg.Command) > 0 && !known {
			plain.Test = command.Plain(d.cfg.Command)
		}
		return plain
	}
	return stack, nil
}
