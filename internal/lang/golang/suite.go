package stack

import (
	"go/version"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"golang.org/x/mod/modfile"

	"mutbox/internal/goswitch"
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
	module := d.tree.Nearest(path.Dir(file), "go.mod")
	if top := d.tree.Nearest(path.Dir(file), "go.work"); top != "" {
		if slices.ContainsFunc(d.workspaceModules(top), func(used string) bool { return path.Join(top, used) == module }) && d.options.Cwd == "" {
			return top, nil
		}
	}
	return d.narrowed(module), nil
}

func detectGo(d *detector, dir string, targets []project.Target) (*Stack, error) {
	call, known := gotest.Recognise(d.options.Command)
	if !known {
		call = gotest.Command{}
		for _, module := range d.workspaceModules(dir) {
			call.Packages = append(call.Packages, "./"+module+"/...")
		}
		if len(call.Packages) == 0 {
			call.Packages = []string{"./..."}
		}
	}
	inModule := d.tree.Nearest(dir, "go.mod", "go.work") != ""
	if len(d.options.Command) == 0 && !inModule {
		return nil, noTests("it has no go.mod")
	}
	found, err := toolchain.Go(d.ctx, d.options, d.tree, dir)
	if err != nil {
		return nil, err
	}
	stack := newStack(found, "go", "version")
	// The links are only a head start, so a cp that cannot make them is no failure.
	seed := `mkdir -p "$GOCACHE"; [ -z "$` + toolchain.StandardCache + `" ] || cp -Rs "$` + toolchain.StandardCache + `"/?? "$GOCACHE" 2>/dev/null; `
	stack.Runner = func(passed []string) runner.Runner {
		inner := &gotest.InnerTests{}
		d.eachGoFile(func(_, text string) { inner.Search(text) })
		plain := &command.Runner{
			Env: stack.environment(passed), Dir: dir, Test: call.Test(found.Name, inner), Uninstalled: gotest.Uninstalled, Install: "go mod download",
		}
		if inModule {
			plain.Build = call.Build()
		}
		plain.Build, plain.BuildOnlyChecks = d.build(plain.Build), d.options.Build == ""
		plain.Prepare = []string{"sh", "-c", seed + shellquote.Join(plain.Build...)}
		if len(d.options.Command) > 0 && !known {
			plain.Test = command.Plain(d.options.Command)
			return plain
		}
		if d.options.Build != "" || !call.CanSwitch() {
			return plain
		}
		return d.switchedGo(plain, call, inner, targets)
	}
	return stack, nil
}

func (d *detector) switchedGo(plain *command.Runner, call gotest.Command, inner *gotest.InnerTests, targets []project.Target) *gotest.Runner {
	r := &gotest.Runner{Runner: plain, Call: call, Inner: inner, Switches: goswitch.NewProgram(), Extra: map[string][]byte{}}
	modules := map[string]string{}
	for _, target := range targets {
		dir := d.tree.Nearest(path.Dir(target.Source.Path), "go.mod")
		if _, seen := modules[dir]; !seen {
			modules[dir] = d.addGoSwitch(r, dir)
		}
		if modules[dir] != "" {
			r.Switches.Add(target.Source, target.Mutants, modules[dir]+"/"+goswitch.Folder)
		}
	}
	d.eachGoFile(r.Switches.AddState)
	return r
}

// eachGoFile visits the project's own Go files, tests included.
func (d *detector) eachGoFile(visit func(name, text string)) {
	for _, name := range d.tree.Files {
		if path.Ext(name) == ".go" && !strings.Contains("/"+name, "/vendor/") {
			visit(name, d.text(".", name))
		}
	}
}

// addGoSwitch gives a module the switch's package, and returns the module's path or "".
func (d *detector) addGoSwitch(r *gotest.Runner, dir string) string {
	file, err := modfile.ParseLax("go.mod", []byte(d.text(dir, "go.mod")), nil)
	if err != nil || file.Module == nil {
		return ""
	}
	// -e lists every error. The switch needs generics, which change nothing for older code.
	flags := "-gcflags=" + file.Module.Mod.Path + "/...=-e"
	if file.Go == nil || version.Compare("go"+file.Go.Version, "go1.18") < 0 {
		flags += " -lang=go1.18"
	}
	for _, own := range r.Call.BuildFlags {
		if more, isGiven := strings.CutPrefix(own, "-gcflags="); isGiven {
			flags += " " + strings.TrimPrefix(more, "all=")
		}
	}
	r.BuildFlags = append(r.BuildFlags, flags)
	r.Extra[path.Join(dir, goswitch.Folder, "switch.go")] = goswitch.Runtime
	return file.Module.Mod.Path
}
