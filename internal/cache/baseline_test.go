package cache_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/cache"
	"mutbox/internal/model"
)

// traced returns a cache with a baseline in which ta runs the probe 1, in f, and tb the probe 12, in g, whose result is shared.
func traced(t *testing.T, p *project) cache.Folder {
	t.Helper()
	folder := newFolder(t)
	r := p.open(t, folder)
	r.kept = &model.KeptBaseline{Shared: []model.Probe{12}, Load: model.Budget{Wall: model.Second}, Tests: []model.KeptTest{
		{Result: model.Result{Test: "ta"}, Trace: model.Trace{Probes: []model.Probe{1}, Left: []string{p.secret}}, Passes: 150},
		{Result: model.Result{Test: "tb"}, Trace: model.Trace{Probes: []model.Probe{12}}},
	}}
	r.save()
	return folder
}

// describe gives the probes of each test that is not stale, and then what else is kept.
func describe(kept *model.KeptBaseline) string {
	if kept == nil {
		return "none"
	}
	var parts []string
	for _, test := range kept.Tests {
		if !test.Stale {
			parts = append(parts, fmt.Sprint(test.Test, test.Probes))
		}
	}
	if !kept.Reorder {
		parts = append(parts, fmt.Sprint("shared", kept.Shared))
	}
	if kept.Load.Wall > 0 {
		parts = append(parts, "timed")
	}
	return strings.Join(parts, " ")
}

func TestWhatEachEditLeavesOfTheBaseline(t *testing.T) {
	replacing := func(name, old, with string) func(*project) { return func(p *project) { p.replace(name, old, with) } }
	for name, test := range map[string]struct {
		before, edit func(*project)
		want         string
	}{
		"nothing":                      {nil, func(*project) {}, "ta[1] tb[12] shared[12] timed"},
		"a function":                   {nil, replacing("shop.py", "f=1", "f=0"), "tb[12] shared[12] timed"},
		"a function with a memo":       {nil, replacing("shop.py", "g=2", "g=0"), "ta[1] timed"},
		"the places of the probes":     {nil, replacing("shop.py", "f=1", "k=0\nf=1"), "ta[11] tb[22] shared[22] timed"},
		"a test":                       {nil, replacing("test_a.py", "ta=1", "ta=0"), "tb[12] shared[12] timed"},
		"a test's file":                {nil, replacing("test_a.py", "shop", "os"), "tb[12] shared[12] timed"},
		"a function that runs at load": {nil, replacing("shop.py", "setup=4", "setup=0"), "none"},
		"data":                         {nil, func(p *project) { p.files["prices.txt"] = "6" }, "none"},
		"the machine":                  {nil, func(p *project) { p.machine = "another" }, "ta[1] tb[12] shared[12]"},
		"the scope, to less":           {nil, func(p *project) { p.scope = []string{"g"} }, "ta[] tb[2] shared[2] timed"},
		"the scope, to more":           {func(p *project) { p.scope = []string{"f", "g"} }, func(p *project) { p.scope = nil }, "none"},
	} {
		p := newProject()
		if test.before != nil {
			test.before(p)
		}
		folder := traced(t, p)
		test.edit(p)
		if got := describe(p.open(t, folder).before); got != test.want {
			t.Errorf("a change of %s leaves %q, want %q", name, got, test.want)
		}
	}
}

func TestABaselineHoldsNoSecretAndOutlastsANarrowerRun(t *testing.T) {
	p := newProject()
	folder := traced(t, p)
	p.scope = []string{"g"}
	r := p.open(t, folder)
	r.kept = r.before
	r.save()
	p.scope, p.secret = nil, "renewed"
	if kept := p.open(t, folder).before; kept == nil || kept.Tests[0].Passes != 150 || !slices.Equal(kept.Tests[0].Left, []string{p.secret}) {
		t.Errorf("got %+v", kept)
	}
}

func TestANewFileThatIsOpenedAffectsEveryKeptTest(t *testing.T) {
	p := newProject()
	folder := traced(t, p)
	p.files["toy.ini"] = ""
	if r := p.open(t, folder); r.before == nil || !r.before.RunAll || r.Changes(r.opened()) != nil {
		t.Errorf("started from %s, and the changes are %+v", describe(r.before), r.Changes(r.opened()))
	}
}

func TestAKeptProbeStandsForTheSameCode(t *testing.T) {
	for seed := range uint64(50) {
		random, p, folder := rand.New(rand.NewPCG(seed, 2)), newProject(), newFolder(t)
		lines := []string{"f=1\n", "g=2\n", "h=3\n", "setup=4\n"}
		for number := range 300 {
			lines = append(lines, fmt.Sprintf("k%d=%d\n", number, random.IntN(3)))
		}
		p.files["shop.py"] = strings.Join(lines, "")
		var probes []model.Probe
		var want []string
		for probe := range 10 * len(lines) {
			if random.IntN(1+int(seed)*20) == 0 {
				probes, want = append(probes, model.Probe(probe)), append(want, fmt.Sprint(lines[probe/10], probe%10))
			}
		}
		r := p.open(t, folder)
		r.kept = &model.KeptBaseline{Tests: []model.KeptTest{{Trace: model.Trace{Probes: probes}}, {}}}
		r.save()

		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		p.files["shop.py"] = strings.Join(lines, "")
		var got []string
		for _, probe := range p.open(t, folder).before.Tests[0].Probes {
			got = append(got, fmt.Sprint(lines[probe/10], probe%10))
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

func TestNoTestIsLeftOutAfterAFunctionIsExported(t *testing.T) {
	for added, want := range map[string]bool{"k:()\nk=1\n": false, "k:()\nk!\nk=1\n": true} {
		p := newProject()
		folder := traced(t, p)
		p.files["shop.py"] += added
		if got := p.open(t, folder).before.RunAll; got != want {
			t.Errorf("after %q, all tests run: %v", added, got)
		}
	}
}

func TestNoBaselineIsKeptAfterAMethodComesThatALibraryMayCall(t *testing.T) {
	for added, want := range map[string]bool{"A.k~()\nA.k=1\n": true, "A.k~()\nA.k!\nA.k=1\n": false} {
		p := newProject()
		folder := traced(t, p)
		p.files["shop.py"] += added
		if isKept := p.open(t, folder).before != nil; isKept != want {
			t.Errorf("after %q, a baseline is kept: %v", added, isKept)
		}
	}
}

func TestANewTestThatIsQuarantinedCostsNoOtherVerdict(t *testing.T) {
	p := newProject()
	folder := judged(t, p)
	others := p.tests()
	p.files["test_c.py"], p.onlyTraced = "import shop\ntc=1\n", true
	r := p.open(t, folder)
	r.play(model.Plan{Describe: true, Trace: true, Quarantined: []string{"tc"}}, model.Outcome{Tests: others})
	if kept := r.keep("f", "g"); kept != "f g|tc" {
		t.Errorf("got %q", kept)
	}
}
