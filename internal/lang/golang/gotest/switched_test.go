package gotest_test

import (
	"context"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/goswitch"
	"mutbox/internal/lang/golang/gotest"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/mutators"
	"mutbox/sandbox"
)

const shop = "package shop\n\nfunc Add(a int) int {\n\treturn a + 1\n}\n\nfunc Double(a int) int {\n\treturn a * 2\n}\n"

// A fakeGo is a box that answers as go and a test program would. TestAdd runs Add and TestDouble runs Double,
// and each fails with the mutant of its own function on.
type fakeGo struct {
	runner *gotest.Runner
	// mutants has the mutant that each test reaches.
	mutants map[string]*model.Mutant
	// built has the source of each test program in the box, by its folder. broken says that the build fails.
	built  map[string]string
	broken bool
	// hasTar lets it move programs, and checks counts the builds that link nothing.
	hasTar bool
	checks int
	// readsSource names a test that fails when the source is not Go, and absent one that the program lacks.
	readsSource, absent string
}

func newFakeGo(t *testing.T) *fakeGo {
	t.Helper()
	source, _ := mutators.Decode("shop.go", []byte(shop))
	operators, _ := mutators.Select([]string{"arithmetic"}, nil)
	mutants, err := mutators.Mutate(source, mutators.Options{Operators: operators})
	testkit.Must(t, err)
	runner := &gotest.Runner{
		PlainRunner: &lang.PlainRunner{Env: func(lang.Box) lang.Env { return nil }, Dir: "."},
		Switches:    goswitch.NewProgram(), Inner: &gotest.InnerTests{}, Extra: map[string][]byte{},
	}
	runner.Switches.Add(source, mutants, "shop/"+goswitch.Folder)
	return &fakeGo{runner: runner, built: map[string]string{}, mutants: map[string]*model.Mutant{
		"TestAdd": {Mutant: mutants[0], Source: source}, "TestDouble": {Mutant: mutants[len(mutants)-1], Source: source},
	}}
}

func (*fakeGo) Paths() sandbox.Paths { return sandbox.Paths{Root: "/project", Cache: "/cache"} }
func (*fakeGo) Worker() int          { return 0 }

var outputFolder = regexp.MustCompile(`/cache/\S+`)

func (g *fakeGo) Run(_ context.Context, job sandbox.Job) (sandbox.Result, error) {
	result := sandbox.Result{Ending: sandbox.Exited}
	switch program := path.Base(job.Program.Argv[0]); {
	case program == "go" && slices.Contains(job.Program.Argv, "-export"):
		g.checks++
	case program == "go":
		fmt.Fprintln(job.Combined, "tested shop /project")
	case program == "sh" && strings.Contains(job.Program.Argv[2], "tar "):
		result.ExitCode = g.runTar(job)
	case program == "sh" && g.broken:
		fmt.Fprintln(job.Combined, "the linker is missing")
		result.ExitCode = 1
	case program == "sh":
		g.built[path.Clean(outputFolder.FindString(job.Program.Argv[2]))] = string(job.Files["shop.go"])
	case g.built[path.Dir(job.Program.Argv[0])] == "":
		result.Ending = sandbox.NotStarted
	default:
		result.ExitCode, result.Report = g.runTests(job)
	}
	return result, nil
}

func (g *fakeGo) runTar(job sandbox.Job) (exitCode int) {
	switch folder := job.Program.Argv[3] + "/0"; {
	case !g.hasTar:
		return 1
	case job.Stdin == nil:
		fmt.Fprint(job.Stdout, g.built[folder])
	default:
		program, _ := io.ReadAll(job.Stdin)
		g.built[folder] = string(program)
	}
	return 0
}

func (g *fakeGo) runTests(job sandbox.Job) (exitCode int, probes []byte) {
	chosen := regexp.MustCompile("")
	for _, word := range job.Program.Argv {
		if pattern, is := strings.CutPrefix(word, "-test.run="); is {
			chosen = regexp.MustCompile(pattern)
		}
	}
	probes = make([]byte, len(shop))
	for _, name := range []string{"TestAdd", "TestDouble"} {
		if !chosen.MatchString(name) || name == g.absent {
			continue
		}
		own, status := g.runner.Switches.Switch(g.mutants[name].ID), "PASS"
		probes[own.Probe], probes[own.Entry] = 1, 1
		isBuiltIn := strings.Contains(g.built[path.Dir(job.Program.Argv[0])], fmt.Sprintf("Active == %d {", own.Number))
		if isBuiltIn && slices.Contains(job.Program.Env, "MUTBOX_MUTANT="+strconv.Itoa(own.Number)) || name == g.readsSource && job.Files["shop.go"] != nil {
			status, exitCode = "FAIL", 1
		}
		fmt.Fprintf(job.Combined, "\x16=== RUN   %s\n\x16--- %s: %[1]s (0.00s)\n", name, status)
	}
	return exitCode, probes
}

func (g *fakeGo) try(t *testing.T, plan model.Plan) model.Outcome {
	t.Helper()
	plan.Mode, plan.Budgets = model.Fresh, &model.Budgets{}
	outcome, err := g.runner.Run(t.Context(), g, plan)
	testkit.Must(t, err)
	return outcome
}

var baseline = model.Plan{Describe: true, Trace: true, KeepGoing: true}

func TestTheBaselineTracesEachTestByItself(t *testing.T) {
	g := newFakeGo(t)
	got := g.try(t, baseline)
	for owner, mutant := range g.mutants {
		probe := got.Map.Site(mutant).Runs[0].First
		for name := range g.mutants {
			if reaches := slices.Contains(got.Traces["shop::"+name].Probes, probe); reaches != (name == owner) {
				t.Errorf("%s reaches the mutant of %s: %v", name, owner, reaches)
			}
		}
	}
	if got.Kind != model.Passed || len(got.Load) > 0 {
		t.Errorf("got %+v, want a pass with no code that runs at load", got)
	}
}

func TestATestThatReadsTheSourceIsFound(t *testing.T) {
	for reader, want := range map[string]string{"": "", "TestDouble": "shop::TestDouble"} {
		g := newFakeGo(t)
		g.readsSource = reader
		testkit.WantNames(t, g.try(t, baseline).Map.Site(g.mutants["TestAdd"]).ExposedTo, want)
	}
}

func TestOnlyTheChosenTestsRunWithTheMutantOn(t *testing.T) {
	g := newFakeGo(t)
	g.try(t, baseline)
	mutant := g.mutants["TestDouble"]
	if got := g.try(t, model.Plan{Mutant: mutant}); got.Kind != model.Failed || got.Test != "shop::TestDouble" {
		t.Errorf("the whole suite gave %+v", got)
	}
	other := []model.Test{{ID: "shop::TestAdd", Name: "TestAdd", File: "shop"}}
	if got := g.try(t, model.Plan{Mutant: mutant, Tests: other}); got.Kind != model.Passed || len(got.Results) != 1 {
		t.Errorf("the other test gave %+v", got)
	}
}

func TestANewBoxBuildsFirstAndAFailedBuildKillsNothing(t *testing.T) {
	for broken, want := range map[bool]model.Kind{false: model.Failed, true: model.Inconclusive} {
		g := newFakeGo(t)
		g.try(t, baseline)
		g.built, g.broken = map[string]string{}, broken
		if got := g.try(t, model.Plan{Mutant: g.mutants["TestAdd"]}); got.Kind != want {
			t.Errorf("with a broken build (%v): got %+v, want %v", broken, got, want)
		}
	}
}

func TestAMutantWithNoSwitchDoesNotSurvive(t *testing.T) {
	g := newFakeGo(t)
	g.try(t, baseline)
	if got := g.try(t, model.Plan{Mutant: &model.Mutant{}}); got.Kind != model.Inconclusive {
		t.Errorf("got %+v", got)
	}
}

func TestAKillThatIsLikelyToBeKeptIsBuiltOnlyIfItMustRun(t *testing.T) {
	g, plan := newFakeGo(t), baseline
	plan.Settled = map[string]model.VerdictStatus{g.mutants["TestAdd"].ID: model.Killed}
	g.try(t, plan)
	for builds, name := range []string{"TestDouble", "TestAdd"} {
		if got := g.try(t, model.Plan{Mutant: g.mutants[name]}); got.Kind != model.Failed || len(g.built) != builds+1 {
			t.Errorf("the mutant of %s gave %+v, after %d builds", name, got, len(g.built))
		}
	}
}

func TestAMutantThatDidNotCompileIsLeftToThePlainPath(t *testing.T) {
	g, plan := newFakeGo(t), baseline
	plan.Settled = map[string]model.VerdictStatus{g.mutants["TestAdd"].ID: model.CompileError}
	if site := g.try(t, plan).Map.Site(g.mutants["TestAdd"]); !site.Unswitchable {
		t.Errorf("got %+v", site)
	}
}

func TestANewBoxGetsTheProgramsOfTheFirstUnlessItNeedsABuildCache(t *testing.T) {
	for startsPrograms, want := range map[bool]model.Kind{false: model.Failed, true: model.Inconclusive} {
		g := newFakeGo(t)
		g.hasTar, g.runner.Switches.MayBypass = true, startsPrograms
		g.try(t, baseline)
		g.built, g.broken = map[string]string{}, true
		if got := g.try(t, model.Plan{Mutant: g.mutants["TestAdd"]}); got.Kind != want {
			t.Errorf("if tests start programs (%v), a box that cannot build gave %+v", startsPrograms, got)
		}
	}
}

func TestOnlyMutantsThatAreNotKnownToCompileAreChecked(t *testing.T) {
	for known, want := range map[int]int{1: 1, 2: 0} {
		g, plan := newFakeGo(t), baseline
		plan.Settled = map[string]model.VerdictStatus{}
		for _, name := range []string{"TestAdd", "TestDouble"}[:known] {
			plan.Settled[g.mutants[name].ID] = model.Survived
		}
		g.try(t, plan)
		if got := g.try(t, model.Plan{Mutant: g.mutants["TestAdd"]}); g.checks != want || got.Kind != model.Failed || len(g.built) != 1 {
			t.Errorf("with %d known: %d checks, %d builds and %+v", known, g.checks, len(g.built), got)
		}
	}
}

func TestTheWholeSuiteLeavesOutAProgramThatNeverRunsTheMutant(t *testing.T) {
	for startsPrograms, want := range map[bool]int{false: 0, true: 1} {
		g := newFakeGo(t)
		g.runner.Switches.MayBypass, g.absent = startsPrograms, "TestDouble"
		site := g.try(t, baseline).Map.Site(g.mutants["TestDouble"])
		if got := g.try(t, model.Plan{Mutant: g.mutants["TestDouble"]}); got.Kind != model.Passed || len(got.Results) != want || site.UncoveredIsCheap == startsPrograms {
			t.Errorf("if tests start programs (%v): got %+v and %+v", startsPrograms, site, got)
		}
	}
}
