package gotest

import (
	"context"
	"go/version"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/goswitch"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/sandbox"
)

// A Runner has the switched path too: test programs that hold all mutants, and start anew for each.
type Runner struct {
	*lang.PlainRunner
	Call     Command
	Switches *goswitch.Program
	Inner    *InnerTests
	// Extra has the files that the build needs beside the instrumented ones, and BuildFlags its own flags.
	Extra      map[string][]byte
	BuildFlags []string

	// name is that of the toolchain and the framework.
	name string
	tree *project.Tree
	// testFiles has the names of the test files in each folder.
	testFiles map[string][]string
	// focus, unless nil, has the folders of the only packages to test.
	focus map[string]bool

	// The traced baseline sets these, before any other switched plan. built has the packages that it does not leave out.
	packages, built []*testProgram
	// importPaths has those of all packages that the command names, by their folders.
	importPaths map[string]string
	// linkers has, for each package, those whose test programs hold it. All go by their import paths.
	linkers map[string]map[string]bool
	// renews says that the baseline started from a kept one. Few programs then have to run, so each is built when it does.
	renews bool
	// wasMended says that the first build did not pass as it was first written.
	wasMended bool
	// watched has the import path of the package that watches the tests, by the names of their files.
	watched map[string]string
	files   map[string][]byte
	packed  *lang.Archive
	calls   *callMap
}

// A testProgram is the test binary of one package.
type testProgram struct {
	importPath, dir, binary string
	// load is what it takes with no test, whole with all, and alone with each by itself.
	load, whole sandbox.Budget
	alone       map[string]sandbox.Budget
	// together says that it starts too slowly to give each test a process.
	together bool
	// reaches has the probes that it has hit in any run of the baseline.
	reaches map[model.Probe]bool
}

// maySee reports whether a mutant can change what the program does. Packages run in no fixed order, so none can count on another.
func (p *testProgram) maySee(switches *goswitch.Program, m *model.Mutant) bool {
	return switches.MayBypass || p.reaches[model.Probe(switches.Switch(m.ID).Probe)]
}

// idPrefix is how the IDs of its tests begin.
func (p *testProgram) idPrefix() string { return p.importPath + "::" }

// New serves a suite whose command is plainly go test. It switches mutants unless the user's flags or build step rule that out.
func New(s *lang.Suite) lang.Runner {
	call, known := Recognise(s.Command)
	if !known {
		return nil
	}
	tree := s.Project.Tree
	r := &Runner{PlainRunner: s.Plain, Call: call, Inner: &InnerTests{}, name: s.Runtime + ", go test", tree: tree, testFiles: map[string][]string{}}
	r.Test, s.Units = call.Test(r.name, r.Inner), unitsOf(tree)
	ownFiles := project.Filter(tree.Files, func(name string) bool { return path.Ext(name) == ".go" && !strings.Contains("/"+name, "/vendor/") })
	for _, name := range ownFiles {
		r.Inner.Search(tree.Text(name))
	}
	if s.Project.Options.Build != "" || !call.CanSwitch() {
		return s.Plain
	}
	r.addSwitches(s.Targets)
	for _, name := range ownFiles {
		r.Switches.AddState(name, tree.Text(name))
		if strings.HasSuffix(name, "_test.go") && r.Switches.Files[name] == nil {
			r.testFiles[path.Dir(name)] = append(r.testFiles[path.Dir(name)], name)
		}
	}
	r.Switches.AddConstants(describeFiles(tree, ownFiles))
	s.Derived, s.Focus = []string{programsFolder}, r.focusedOn
	s.Units.Regions = func() []model.Region { return r.Switches.Regions(qualifiedName) }
	s.Units.Users = r.usersOf
	return r
}

func (r *Runner) addSwitches(targets []project.Target) {
	r.Switches, r.Extra = goswitch.NewProgram(), map[string][]byte{}
	modules := map[string]string{}
	for _, target := range targets {
		dir := r.tree.Nearest(path.Dir(target.Source.Path), "go.mod")
		if _, seen := modules[dir]; !seen {
			modules[dir] = r.addSwitch(dir)
		}
		if modules[dir] != "" {
			r.Switches.Add(target.Source, target.Mutants, modules[dir]+"/"+goswitch.Folder)
		}
	}
}

// addSwitch gives a module the switch's package, and returns the module's path or "".
func (r *Runner) addSwitch(dir string) string {
	file, err := modfile.ParseLax("go.mod", []byte(r.tree.Text(dir, "go.mod")), nil)
	if err != nil || file.Module == nil {
		return ""
	}
	// -e lists every error, and the linker would drop the debug information. The switch needs generics, which change nothing for older code.
	flags := "-gcflags=" + file.Module.Mod.Path + "/...=-e -dwarf=false"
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

// Abilities has only the mode Fresh, since a test program starts anew with its mutant on.
func (r *Runner) Abilities() model.Abilities {
	return model.Abilities{Modes: []model.Mode{model.Fresh}, Renews: true, Programs: true}
}

// Run runs a plan. It first builds the test programs if the box lacks them.
func (r *Runner) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	if plan.Mode == model.Plain {
		return r.PlainRunner.Run(ctx, box, plan)
	}
	s := &session{Runner: r, ctx: ctx, box: box, plan: plan}
	if plan.Describe {
		return s.survey()
	}
	if plan.Mutant != nil {
		found := r.Switches.Switch(plan.Mutant.ID)
		if s.mutant, s.deferred = found.Number, found.Deferred; s.mutant == 0 {
			return model.Outcome{Kind: model.Inconclusive, Reason: goswitch.Misfit}, nil
		}
	}
	starts := r.starts(plan)
	if plan.Mutant != nil && plan.Tests == nil {
		starts = slices.DeleteFunc(starts, func(st start) bool { return !st.program.maySee(r.Switches, plan.Mutant) })
	}
	outcome, err := lang.RunAll(plan, starts, s.run)
	if s.followsCalls() {
		outcome.Calls = r.calls.ofRun(s.hit, outcome)
	}
	return outcome, err
}

// A start is one process, which runs some tests of a package. Nil tests means all of them.
type start struct {
	program *testProgram
	tests   []model.Test
	// times is how often each runs.
	times int
}

// starts splits a plan into processes. Go cannot run tests backwards, so each runs alone, which shows as well whether it needs another.
func (r *Runner) starts(plan model.Plan) (all []start) {
	for _, batch := range r.Known().Batches(plan) {
		switch {
		case batch.Tests == nil:
			for _, program := range r.packages {
				all = append(all, start{program: program, times: 1})
			}
		case batch.Backwards:
			all = append(all, r.apart(batch.Tests)...)
		default:
			all = append(all, r.byPackage(batch.Tests, batch.Times)...)
		}
	}
	return all
}

func (r *Runner) byPackage(tests []model.Test, times int) (all []start) {
	for _, test := range tests {
		at := slices.IndexFunc(all, func(s start) bool { return s.program.importPath == test.File })
		if at < 0 {
			program := slices.IndexFunc(r.packages, func(p *testProgram) bool { return p.importPath == test.File })
			if program < 0 {
				continue
			}
			at, all = len(all), append(all, start{program: r.packages[program], times: times})
		}
		all[at].tests = append(all[at].tests, test)
	}
	return all
}

// apart gives each test a process of its own, where that is affordable.
func (r *Runner) apart(tests []model.Test) (all []start) {
	for _, s := range r.byPackage(tests, 1) {
		if s.program.together {
			all = append(all, s)
			continue
		}
		for _, test := range s.tests {
			all = append(all, start{s.program, []model.Test{test}, 1})
		}
	}
	return all
}
