package cache_test

import (
	"archive/tar"
	"context"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/cache"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

// A project is written in a toy language. A line NAME=CODE is a function, or in a file that starts with "test" a test.
// A line NAME:CODE is the Header of a function, and the other signs of kindSigns make other units.
type project struct {
	files map[string]string
	// unread names the files that its tests never open.
	unread []string
	// calls has the functions that each test calls with no mutant, and under "" those that run at load.
	calls                   map[string][]string
	option, machine, secret string
	// scope has the functions that get probes. Nil stands for all.
	scope []string
	// onlyTraced leaves out the plain baseline.
	onlyTraced bool
}

const mask = "[masked]"

func newProject() *project {
	return &project{
		files: map[string]string{
			"shop.py": "import os\nf=1\ng=2\nh=3\nsetup=4\n", "test_a.py": "import shop\nta=1\n", "test_b.py": "import shop\ntb=1\n",
			"prices.txt": "5", "NEWS": "none",
		},
		unread: []string{"NEWS"}, secret: "hunter2",
		calls: map[string][]string{"": {"setup"}, "ta": {"f"}, "tb": {"g"}},
	}
}

func (p *project) replace(name, old, with string) {
	p.files[name] = strings.Replace(p.files[name], old, with, 1)
}

var kindSigns = map[byte]lang.UnitKind{':': lang.Header, '~': lang.Method, '#': lang.Constant, '&': lang.Declaration, '<': lang.Import, '^': lang.Module}

func split(name string, raw []byte) (frame string, units []lang.Unit) {
	if !strings.HasSuffix(name, ".py") {
		return "", nil
	}
	kind := lang.Function
	if strings.HasPrefix(name, "test") {
		kind = lang.Test
	}
	for line := range strings.Lines(string(raw)) {
		if function, code, isUnit := strings.Cut(line, "="); isUnit {
			units = append(units, lang.Unit{Kind: kind, Name: function, Code: code})
		} else if at := strings.IndexAny(line, ":~#&<^"); at >= 0 {
			units = append(units, lang.Unit{Kind: kindSigns[line[at]], Name: line[:at], Code: line[at+1:]})
		} else if function, isExport := strings.CutSuffix(line, "!\n"); isExport {
			units = append(units, lang.Unit{Kind: lang.Export, Name: function, Code: function})
		} else {
			frame += line
		}
	}
	if kind == lang.Test {
		return "", append(units, lang.Unit{Kind: lang.Setup, Name: name, Code: frame})
	}
	return frame, units
}

// patternOf takes the mutant of h for that of one pattern.
func patternOf(m *model.Mutant) string {
	if m.Function == "h" {
		return "Shop.WORD"
	}
	return ""
}

func (p *project) names() []string { return slices.Sorted(maps.Keys(p.files)) }

func (p *project) tests() (tests []model.Test) {
	for _, name := range p.names() {
		_, units := split(name, []byte(p.files[name]))
		for _, unit := range units {
			if unit.Kind == lang.Test {
				tests = append(tests, model.Test{ID: unit.Name, Name: unit.Name, File: name})
			}
		}
	}
	return tests
}

// regions gives each function in scope ten probes.
func (p *project) regions() (regions []model.Region) {
	_, units := split("shop.py", []byte(p.files["shop.py"]))
	for _, unit := range units {
		if first := model.Probe(10 * len(regions)); p.scope == nil || slices.Contains(p.scope, unit.Name) {
			regions = append(regions, model.Region{Span: model.Span{First: first, Last: first + 9}, Name: unit.Code, Scope: unit.Name, Function: unit.Name})
		}
	}
	return regions
}

// A run plays the engine and the runner for the cache.
type run struct {
	*cache.Recall
	lang.Runner
	*project
	t         *testing.T
	recording lang.Runner
	next      model.Outcome
	records   []model.Record
	resumed   map[string]bool
	// before is the baseline that it has started from, and kept the one that it leaves.
	before, kept *model.KeptBaseline
}

func (p *project) open(t *testing.T, folder cache.Folder) *run {
	t.Helper()
	state, err := cache.Describe(cache.Suite{
		Name: "toy", Machine: p.machine, Surroundings: map[string]string{"an option": p.option}, IsSettings: func(name string) bool { return name == "toy.toml" },
		Units: lang.Units{Split: split, ByContent: true, OfTest: func(test model.Test) (string, string) { return test.File, test.Name },
			Rejects: func(message string) bool { return !strings.Contains(message, "unused") }, Regions: p.regions,
			Lists: regexp.MustCompile("getattr"), Inspects: regexp.MustCompile("signature"), PatternOf: patternOf},
		EachFile: func(visit func(*tar.Header, io.Reader) error) error {
			for _, name := range p.names() {
				testkit.Must(t, visit(&tar.Header{Typeflag: tar.TypeReg, Name: name, Size: int64(len(p.files[name]))}, strings.NewReader(p.files[name])))
			}
			return nil
		},
	})
	testkit.Must(t, err)
	recall, err := folder.Recall(state, strings.NewReplacer(mask, p.secret).Replace)
	testkit.Must(t, err)
	r := &run{Recall: recall, project: p, t: t}
	r.recording = recall.Recording(r)
	r.before = recall.Baseline()

	plain, traced := model.Outcome{Tests: p.tests()}, &model.Calls{Shared: p.calls[""], ByTest: map[string][]string{}}
	for _, test := range plain.Tests {
		plain.Results, traced.ByTest[test.ID] = append(plain.Results, model.Result{Test: test.ID, Status: model.TestPassed}), p.calls[test.ID]
	}
	if !p.onlyTraced {
		r.play(model.Plan{Describe: true}, plain)
	}
	r.play(model.Plan{Describe: true, Trace: true}, model.Outcome{Tests: plain.Tests, Results: plain.Results, Calls: traced})
	return r
}

func (r *run) Run(context.Context, lang.Box, model.Plan) (model.Outcome, error) { return r.next, nil }

func (r *run) play(plan model.Plan, outcome model.Outcome) {
	r.next = outcome
	_, err := r.recording.Run(r.t.Context(), nil, plan)
	testkit.Must(r.t, err)
}

// mutant returns one whose ID is the name of its function.
func mutant(function string) *model.Mutant {
	return &model.Mutant{Mutant: model.Edit{ID: function, Function: function}, Source: &model.Source{Path: "shop.py"}}
}

// judge gives a function's mutant a verdict, after one test has called these functions with it.
func (r *run) judge(function string, status model.VerdictStatus, test string, calls ...string) {
	outcome := model.Outcome{Kind: model.Passed, Calls: &model.Calls{Shared: r.calls[""], ByTest: map[string][]string{test: calls}}}
	verdict := model.Verdict{Status: status, Path: model.PathSwitched, Repeated: true}
	if verdict.Detected() {
		outcome.Kind, outcome.Test, verdict.Killer = model.Failed, test, test
	}
	r.play(model.Plan{Mutant: mutant(function)}, outcome)
	r.records = append(r.records, model.Record{Mutant: function, Verdict: verdict})
}

func (r *run) opened() sandbox.Opened {
	opened := sandbox.Opened{Names: map[string]bool{}}
	for name := range r.files {
		opened.Names[name] = !slices.Contains(r.unread, name)
	}
	return opened
}

func (r *run) save() {
	testkit.Must(r.t, r.Save(cache.Run{
		Baseline: model.Baseline{Tests: r.tests()}, Records: r.records, Opened: r.opened(), Resumed: r.resumed,
		Kept: r.kept, Mask: strings.NewReplacer(r.secret, mask).Replace,
	}))
}

// keep takes all offers for these functions' mutants. It names the mutants, and after a bar the affected tests.
func (r *run) keep(functions ...string) string {
	var mutants []*model.Mutant
	for _, function := range functions {
		mutants = append(mutants, mutant(function))
	}
	offers, affected := r.Offers(mutants, r.opened()), map[string]bool{}
	for id, offer := range offers {
		maps.Copy(affected, offer.Affected)
		r.records = append(r.records, model.Record{Mutant: id, Verdict: offer.Verdict})
	}
	return strings.Join(slices.Sorted(maps.Keys(offers)), " ") + "|" + strings.Join(slices.Sorted(maps.Keys(affected)), " ")
}
