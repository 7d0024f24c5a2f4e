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

// judged returns a cache in which ta kills the mutant of f, and that of g survives tb but makes it call h.
func judged(t *testing.T, p *project) cache.Folder {
	t.Helper()
	folder := newFolder(t)
	r := p.open(t, folder)
	r.judge("f", model.Killed, "ta", "f")
	r.judge("g", model.Survived, "tb", "g", "h")
	r.save()
	return folder
}

func TestWhatEachEditCosts(t *testing.T) {
	addUnread := func(name string) func(*project) {
		return func(p *project) { p.files[name], p.unread = "new", append(p.unread, name) }
	}
	exporting := func(caller string) func(*project) {
		return func(p *project) {
			p.files["shop.py"], p.calls[caller] = p.files["shop.py"]+"k:()\nk!\nk=1\n", append(p.calls[caller], "k")
		}
	}
	inF := func(code string) func(*project) { return func(p *project) { p.replace("shop.py", "f=1", "f="+code) } }
	swapping := func(old, with string) func(*project) { return func(p *project) { p.replace("shop.py", old, with) } }
	loading := func(p *project) { p.calls[""] = append(p.calls[""], "lib") }
	adding := func(lines string, also func(*project)) func(*project) {
		return func(p *project) {
			if p.files["shop.py"] += lines; also != nil {
				also(p)
			}
		}
	}
	for name, test := range map[string]struct {
		before, edit func(*project)
		kept, cause  string
	}{
		"a function that a killer calls":           {nil, inF("0"), "g|ta", "shop.py"},
		"a function that only a mutant calls":      {nil, func(p *project) { p.replace("shop.py", "h=3", "h=0") }, "f g|tb", "shop.py"},
		"a function that runs at load":             {nil, func(p *project) { p.replace("shop.py", "setup=4", "setup=0") }, "|", "shop.py"},
		"the top level":                            {nil, func(p *project) { p.replace("shop.py", "os", "sys") }, "|", "shop.py"},
		"a killer":                                 {nil, func(p *project) { p.replace("test_a.py", "ta=1", "ta=0") }, "g|ta", "test_a.py"},
		"a killer's file":                          {nil, func(p *project) { p.replace("test_a.py", "shop", "os") }, "g|ta", "test_a.py"},
		"a new test":                               {nil, func(p *project) { p.files["test_a.py"] += "tc=1\n" }, "f g|tc", "test_a.py"},
		"a removed test":                           {func(p *project) { p.files["test_a.py"] += "tc=1\n" }, func(p *project) { p.replace("test_a.py", "tc=1\n", "") }, "g|ta", "test_a.py"},
		"a new test file":                          {nil, func(p *project) { p.files["test_c.py"] = "import shop\ntc=1\n" }, "f g|tc", "test_c.py"},
		"a removed test file":                      {nil, func(p *project) { delete(p.files, "test_a.py") }, "g|", "test_a.py"},
		"a helper that looks like a test":          {nil, func(p *project) { p.files["test_c.py"] = "import os\n" }, "|", "test_c.py"},
		"what a test calls, by unseen state":       {nil, func(p *project) { p.files["test_0.py"], p.calls["tb"] = "t0=1\n", []string{"h"} }, "f g|t0 tb", "test_0.py"},
		"data":                                     {nil, func(p *project) { p.files["prices.txt"] = "6" }, "|", "prices.txt"},
		"removed data":                             {nil, func(p *project) { delete(p.files, "prices.txt") }, "|", "prices.txt"},
		"a new file that is opened":                {nil, func(p *project) { p.files["toy.ini"] = "" }, "|", "toy.ini"},
		"a new file that is not":                   {nil, addUnread("CHANGES.md"), "f g|", ""},
		"new settings that only mutbox reads":      {nil, addUnread("toy.toml"), "|", "toy.toml"},
		"a new file that code names":               {inF(`exists("lock")`), addUnread("lock"), "g|ta", "lock and shop.py"},
		"a new file that code may list":            {inF("listdir()"), addUnread("lock"), "g|ta", "lock and shop.py"},
		"a new file outside a listed folder":       {inF(`listdir("orders")`), addUnread("lock"), "f g|", ""},
		"a new file with a listed extension":       {inF(`glob("*.md")`), addUnread("a.md"), "g|ta", "a.md and shop.py"},
		"a new file with another":                  {inF(`glob("*.md")`), addUnread("a.txt"), "f g|", ""},
		"a new helper":                             {nil, func(p *project) { p.files["shop.py"] += "k:()\nk=1\n" }, "f g|", "shop.py"},
		"a new export":                             {nil, exporting("nobody"), "f g|", "shop.py"},
		"a new export that a test finds":           {nil, exporting("tb"), "f g|tb", "shop.py"},
		"a new export that loading finds":          {nil, exporting(""), "|", "shop.py"},
		"a new helper that hides a name":           {inF("k()"), func(p *project) { p.files["shop.py"] += "k:()\nk=1\n" }, "g|ta", "shop.py"},
		"a helper's header":                        {func(p *project) { p.files["shop.py"] += "h:()\n" }, swapping("()", "(n)"), "f g|", "shop.py"},
		"the header of a function that is named":   {adding("k:()\n", inF("k()")), swapping(":()", ":(n)"), "g|ta", "shop.py"},
		"a header that code may read":              {adding("k:()\n", inF("signature")), swapping("()", "(n)"), "g|ta", "shop.py"},
		"a new header that code may read":          {inF("signature"), adding("k:()\n", nil), "f g|", "shop.py"},
		"documentation":                            {adding("f.:old\n", nil), swapping("old", "new"), "f g|", "shop.py"},
		"documentation that code may read":         {adding("g.:old\n", inF("signature")), swapping("old", "new"), "g|ta", "shop.py"},
		"a new method":                             {nil, adding("A.k~()\n", nil), "f g|", "shop.py"},
		"a new method that is named":               {inF("a.k()"), adding("A.k~()\n", nil), "g|ta", "shop.py"},
		"a new method that code may find":          {inF("getattr"), adding("A.k~()\n", nil), "g|ta", "shop.py"},
		"a constant":                               {adding("K#5\n", inF("K")), swapping("5", "6"), "g|ta", "shop.py"},
		"a constant that code may find":            {inF("getattr(shop)"), adding("K#5\nK!\n", nil), "g|ta", "shop.py"},
		"a constant of a module that is only used": {func(p *project) { p.replace("test_a.py", "shop", "shop\ngetattr(till)") }, adding("K#5\nK!\n", nil), "f g|", "shop.py"},
		"a constant of another module":             {inF("getattr(till)"), adding("K#5\nK!\n", nil), "f g|", "shop.py"},
		"a function that is named like a file":     {adding("k:()\nload './k'\n", nil), swapping("()", "(n)"), "f g|", "shop.py"},
		"a constant that the top level names":      {adding("K#5\nprint K\n", nil), swapping("5", "6"), "|", "shop.py"},
		"a constant that a type names":             {adding("K#5\nT&K\n", nil), swapping("5", "6"), "|", "shop.py"},
		"a new type":                               {nil, adding("T&int\n", nil), "f g|", "shop.py"},
		"a type":                                   {adding("T&int\n", nil), swapping("int", "uint"), "|", "shop.py"},
		"a new import":                             {nil, adding("re<old\n", nil), "f g|", "shop.py"},
		"where an import comes from":               {adding("re<old\n", nil), swapping("old", "new"), "|", "shop.py"},
		"an import that loads a module":            {adding("lib^\n", nil), adding("re<old\n", loading), "|", "whether the tests load lib"},
		"a function that loads a module":           {adding("lib^\n", nil), adding("k:()\n", loading), "f g|", "shop.py"},
		"a new file of functions":                  {nil, func(p *project) { p.files["new.py"] = "k:()\nk=1\n" }, "f g|", "new.py"},
		"a file that code measures":                {inF(`getsize("NEWS")`), func(p *project) { p.files["NEWS"] = "" }, "g|ta", "NEWS and shop.py"},
		"an option":                                {nil, func(p *project) { p.option = "other" }, "|", "an option"},
		"a test file that another imports": {
			func(p *project) { p.replace("test_a.py", "shop", "test_b") }, func(p *project) { p.replace("test_b.py", "shop", "os") }, "g|ta tb", "test_a.py and test_b.py",
		},
	} {
		p := newProject()
		if test.before != nil {
			test.before(p)
		}
		folder := judged(t, p)
		test.edit(p)
		r := p.open(t, folder)
		if r.Known([]*model.Mutant{mutant("f")}).Complete {
			t.Errorf("after a change of %s, no test would run", name)
		}
		if kept := r.keep("f", "g"); kept != test.kept || r.Cause() != test.cause || r.Former()["f"].Killer != "ta" {
			t.Errorf("a change of %s keeps %q because of %q, want %q and %q", name, kept, r.Cause(), test.kept, test.cause)
		}
	}
}

func TestAnEditToAFileThatNothingReadsNeedsNoTest(t *testing.T) {
	p := newProject()
	folder := judged(t, p)
	p.files["NEWS"] = "some"
	if known := p.open(t, folder).Known([]*model.Mutant{mutant("f"), mutant("g")}); !known.Complete || !known.Records[0].Verdict.Cached {
		t.Errorf("got %+v", known)
	}
}

func TestAKillRestsOnItsConfirmationAndNotOnItsSearch(t *testing.T) {
	for inOrder, want := range map[bool]string{false: "g|ta", true: "|"} {
		p, folder := newProject(), newFolder(t)
		r := p.open(t, folder)
		calls := &model.Calls{ByTest: map[string][]string{"ta": {"f"}, "tb": {"g"}}}
		r.play(model.Plan{Mutant: mutant("g"), Tests: p.tests(), KeepGoing: inOrder}, model.Outcome{Kind: model.Failed, Test: "tb", Calls: calls})
		r.judge("g", model.Killed, "tb", "g")
		r.save()
		p.replace("shop.py", "f=1", "f=0")
		if kept := p.open(t, folder).keep("g"); kept != want {
			t.Errorf("in order: %v, got %q", inOrder, kept)
		}
	}
}

func TestARejectionOutlastsAnEditOnlyIfItCannotDependOnIt(t *testing.T) {
	for message, want := range map[string]string{"shop.py: bad type": "f|tb", "shop.py: unused": "|", "other.py: bad type": "|"} {
		p, folder := newProject(), newFolder(t)
		r := p.open(t, folder)
		for _, function := range []string{"f", "g", ""} {
			r.records = append(r.records, model.Record{Mutant: function, Verdict: model.Verdict{Status: model.CompileError, Failure: message}})
		}
		r.save()
		p.replace("shop.py", "g=2", "g=0")
		if kept := p.open(t, folder).keep("f", "g", ""); kept != want {
			t.Errorf("%q keeps %q", message, kept)
		}
	}
}

func TestAMemoMattersToEveryTest(t *testing.T) {
	p, folder := newProject(), newFolder(t)
	r := p.open(t, folder)
	r.play(model.Plan{Trace: true}, model.Outcome{Calls: &model.Calls{ByTest: map[string][]string{"tb": {"g", "f"}}}})
	r.judge("g", model.Survived, "tb", "g")
	r.save()
	p.replace("shop.py", "f=1", "f=0")
	if kept := p.open(t, folder).keep("g"); kept != "g|ta tb" {
		t.Errorf("got %q", kept)
	}
}

func TestVerdictsWithUnknownCallsOutlastLess(t *testing.T) {
	p, folder := newProject(), newFolder(t)
	r := p.open(t, folder)
	r.judge("f", model.Killed, "ta", "f", model.UnseenCall)
	r.judge("g", model.Killed, "tb", "g")
	r.records, r.resumed = append(r.records, model.Record{Mutant: "h", Verdict: model.Verdict{Status: model.Killed, Path: "plain", Killer: "ta"}}), map[string]bool{"g": true}
	r.save()
	p.files["test_c.py"] = "tc=1\n"
	if kept := p.open(t, folder).keep("f", "g", "h"); kept != "f h|tc" {
		t.Errorf("after a new test: %q", kept)
	}
	p.replace("shop.py", "g=2", "g=0")
	if kept := p.open(t, folder).keep("f", "g", "h"); kept != "|" {
		t.Errorf("after an edit: %q", kept)
	}
}

func TestAKeptVerdictStillRestsOnWhatOnlyItsMutantTouched(t *testing.T) {
	p := newProject()
	folder := judged(t, p)
	// These push the first entry out of reach.
	for round := range 5 {
		p.files["test_c.py"], p.unread = fmt.Sprintf("tc%d=1\n", round), []string{"NEWS", "prices.txt"}
		r := p.open(t, folder)
		r.keep("f", "g")
		r.save()
	}
	p.replace("shop.py", "h=3", "h=0")
	if kept := p.open(t, folder).keep("g"); kept != "g|tb" {
		t.Errorf("after an edit to what it called: %q", kept)
	}
	p.files["prices.txt"] = "6"
	if kept := p.open(t, folder).keep("g"); kept != "|" {
		t.Errorf("after an edit to what it read: %q", kept)
	}
}

func TestAKillIsOfferedExactlyWhenNothingThatRanHasChanged(t *testing.T) {
	offered := 0
	for seed := range uint64(100) {
		random, p, folder := rand.New(rand.NewPCG(seed, 1)), newProject(), newFolder(t)
		var called []string
		after, holds := p.files["shop.py"], true
		for number := range 12 {
			name, ran := fmt.Sprintf("f%02d", number), random.IntN(4) == 0
			p.files["shop.py"] += name + "=old\n"
			switch random.IntN(10) {
			case 0: // deleted
				holds = holds && !ran
			case 1:
				after, holds = after+name+"=edited\n", holds && !ran
			default: // A new function moves the bits of all later ones.
				after += name + "=old\n" + strings.Repeat(name+"b=new\n", random.IntN(2))
			}
			if ran {
				called = append(called, name)
			}
		}
		r := p.open(t, folder)
		r.judge("f", model.Killed, "ta", slices.Concat(called, []string{"f"})...)
		r.save()
		p.files["shop.py"] = after + "last=new\n"
		if kept := p.open(t, folder).keep("f"); kept == "f|" != holds {
			t.Fatalf("seed %d: got %q, after %v ran and the code became:\n%s", seed, kept, called, after)
		} else if holds {
			offered++
		}
	}
	if offered == 0 {
		t.Error("no seed kept its verdict")
	}
}

func TestAPlainKillRestsOnTheCallsOfASwitchedRunThatEndedAlike(t *testing.T) {
	for killer, want := range map[string]string{"ta": "f|tb", "tb": "|"} {
		p, folder := newProject(), newFolder(t)
		r := p.open(t, folder)
		r.play(model.Plan{Mutant: mutant("f")}, model.Outcome{Kind: model.Failed, Test: "ta", Calls: &model.Calls{ByTest: map[string][]string{"ta": {"f"}}}})
		r.records = append(r.records, model.Record{Mutant: "f", Verdict: model.Verdict{Status: model.Killed, Path: "plain", Killer: killer}})
		r.save()
		for _, edit := range [][2]string{{"g=2", "g=0"}, {"g=0", "g=1"}} {
			p.replace("shop.py", edit[0], edit[1])
			r = p.open(t, folder)
			if kept := r.keep("f"); kept != want {
				t.Errorf("killed by %s: got %q", killer, kept)
			}
			r.save()
		}
	}
}

func TestASurvivorRestsOnTheTestsThatOnlyItHas(t *testing.T) {
	p, folder := newProject(), newFolder(t)
	r := p.open(t, folder)
	r.judge("g", model.Survived, "a further case", "h")
	r.save()
	p.replace("shop.py", "h=3", "h=0")
	if kept := p.open(t, folder).keep("g"); kept != "|" {
		t.Errorf("got %q", kept)
	}
}

func TestAKillDoesNotRestOnTheTestsOfItsControl(t *testing.T) {
	p, folder := newProject(), newFolder(t)
	r := p.open(t, folder)
	results := []model.Result{{Test: "ta", Status: model.TestFailed}, {Test: "ta", Status: model.TestPassed}, {Test: "tb", Status: model.TestPassed}}
	r.play(model.Plan{Mutant: mutant("f")}, model.Outcome{Kind: model.Failed, Finished: true, Test: "ta", Results: results, Calls: &model.Calls{}})
	r.judge("f", model.Killed, "ta", "f")
	r.save()
	p.replace("test_b.py", "tb=1", "tb=0")
	if kept := p.open(t, folder).keep("f"); kept != "f|tb" {
		t.Errorf("got %q", kept)
	}
}

func TestAFormerKillCountsAsRepeatedOnlyWithTheSameTestAndSurroundings(t *testing.T) {
	for name, edit := range map[string]func(*project){
		"":            func(p *project) { p.replace("shop.py", "os", "sys") },
		"its test":    func(p *project) { p.replace("test_a.py", "ta=1", "ta=0") },
		"its file":    func(p *project) { p.replace("test_a.py", "shop", "os") },
		"the options": func(p *project) { p.option = "other" },
	} {
		p := newProject()
		folder := judged(t, p)
		edit(p)
		if former := p.open(t, folder).Former()["f"]; former.Repeated != (name == "") {
			t.Errorf("after a change of %q, got %+v", name, former)
		}
	}
}

func TestAKillRestsOnTheEarlierStepsThatMayHaveFilledAMemo(t *testing.T) {
	for name, plan := range map[string]model.Plan{
		"with no rewind": {Then: []model.Step{{Mutant: mutant("f")}}},
		"that inherits":  {Rewind: true, Then: []model.Step{{Mutant: mutant("f"), Inherits: true}}},
		"":               {Rewind: true, Then: []model.Step{{Mutant: mutant("f")}}},
	} {
		p, folder := newProject(), newFolder(t)
		r := p.open(t, folder)
		calling := func(names ...string) *model.Calls { return &model.Calls{ByTest: map[string][]string{"ta": names}} }
		r.play(plan, model.Outcome{Kind: model.Passed, Calls: calling("f", "h"), Then: []model.Outcome{{Kind: model.Failed, Test: "ta", Calls: calling("f")}}})
		r.records = append(r.records, model.Record{Mutant: "f", Verdict: model.Verdict{Status: model.Killed, Path: model.PathSwitched, Killer: "ta"}})
		r.save()
		p.replace("shop.py", "h=3", "h=0")
		if kept := p.open(t, folder).keep("f"); (kept == "f|") != (name == "") {
			t.Errorf("after a step %s, got %q", name, kept)
		}
	}
}

func TestAMutantIsJudgedAgainOnceANameThatItSpellsIsDefined(t *testing.T) {
	p := newProject()
	folder := judged(t, p)
	p.files["shop.py"] += "A.all~()\n"
	for replacement, want := range map[string]int{"all": 0, "any": 1} {
		r, m := p.open(t, folder), mutant("f")
		if m.Replacement = replacement; len(r.Offers([]*model.Mutant{m}, r.opened())) != want {
			t.Errorf("with %q, want %d offers", replacement, want)
		}
	}
}

func TestATestThatFindsANewFunctionCountsAsEditedWhateverElseHasChanged(t *testing.T) {
	p := newProject()
	folder := judged(t, p)
	p.replace("shop.py", "h=3", "h=0\nk:()\nk!\nk=1")
	p.calls["tb"] = append(p.calls["tb"], "k")
	r := p.open(t, folder)
	if edited := r.Offers([]*model.Mutant{mutant("f")}, r.opened())["f"].Edited; !edited["tb"] {
		t.Errorf("got %v", edited)
	}
}
