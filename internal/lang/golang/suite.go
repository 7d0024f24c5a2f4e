package golang

import (
	"go/version"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"golang.org/x/mod/modfile"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/goswitch"
	"mutbox/internal/lang/golang/gotest"
	"mutbox/internal/project"
)

func (d *detector) SuiteOf(file string) (string, error) {
	module := d.Tree.Nearest(path.Dir(file), "go.mod")
	if top := d.Tree.Nearest(path.Dir(file), "go.work"); top != "" && d.Options.Cwd == "" {
		used, _ := usedModules(d.Tree, top) // the scan has given a notice
		if slices.ContainsFunc(used, func(dir string) bool { return path.Join(top, dir) == module }) {
			return top, nil
		}
	}
	return d.Narrowed(module), nil
}

// Suite describes the tests that start in a folder.
func (d *detector) Suite(dir string, targets []project.Target) (*lang.Suite, error) {
	call, known := gotest.Recognise(d.Options.Command)
	if !known {
		call = gotest.Command{}
		used, _ := usedModules(d.Tree, dir) // with no go.work, the folder is one module
		for _, module := range used {
			call.Packages = append(call.Packages, "./"+module+"/...")
		}
		if len(call.Packages) == 0 {
			call.Packages = []string{"./..."}
		}
	}
	inModule := d.Tree.Nearest(dir, "go.mod", "go.work") != ""
	if len(d.Options.Command) == 0 && !inModule {
		return nil, lang.NoTests("it has no go.mod")
	}
	found, err := findToolchain(d.Context, d.Options, d.Tree, dir)
	if err != nil {
		return nil, err
	}
	suite := lang.NewSuite(found, "go", "version")
	// The links are only a head start, so a cp that cannot make them is no failure.
	seed := `mkdir -p "$GOCACHE"; [ -z "$` + standardCache + `" ] || cp -Rs "$` + standardCache + `"/?? "$GOCACHE" 2>/dev/null; `
	suite.Runner = func(passed []string) lang.Runner {
		inner := &gotest.InnerTests{}
		d.eachGoFile(func(_, text string) { inner.Search(text) })
		plain := &lang.PlainRunner{
			Env: suite.Environment(passed), Dir: dir, Test: call.Test(found.Name, inner), Uninstalled: gotest.Uninstalled, Install: "go mod download",
		}
		if inModule {
			plain.Build = call.Build()
		}
		plain.Build, plain.BuildOnlyChecks = d.BuildStep(plain.Build), d.Options.Build == ""
		plain.Prepare = []string{"sh", "-c", seed + shellquote.Join(plain.Build...)}
		if len(d.Options.Command) > 0 && !known {
			plain.Test = lang.PlainCommand(d.Options.Command)
			return plain
		}
		if d.Options.Build != "" || !call.CanSwitch() {
			return plain
		}
		return d.switchedGo(plain, call, inner, targets)
	}
	return suite, nil
}

func (d *detector) switchedGo(plain *lang.PlainRunner, call gotest.Command, inner *gotest.InnerTests, targets []project.Target) *gotest.Runner {
	r := &gotest.Runner{PlainRunner: plain, Call: call, Inner: inner, Switches: goswitch.NewProgram(), Extra: map[string][]byte{}}
	modules := map[string]string{}
	for _, target := range targets {
		dir := d.Tree.Nearest(path.Dir(target.Source.Path), "go.mod")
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
	for _, name := range d.Tree.Files {
		if path.Ext(name) == ".go" && !strings.Contains("/"+name, "/vendor/") {
			visit(name, d.Tree.Text(name))
		}
	}
}

// addGoSwitch gives a module the switch's package, and returns the module's path or "".
func (d *detector) addGoSwitch(r *gotest.Runner, dir string) string {
	file, err := modfile.ParseLax("go.mod", []byte(d.Tree.Text(dir, "go.mod")), nil)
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
