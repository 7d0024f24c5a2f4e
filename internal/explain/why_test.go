package explain

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mutbox/reports"
)

func logOf(calls ...Call) Log {
	var text []byte
	for _, call := range calls {
		line, _ := json.Marshal(call)
		text = append(append(text, line...), '\n')
	}
	return ReadLog(append(text, `{"test": "cut sh`...))
}

func TestTheReasonNamesThePlainestDifference(t *testing.T) {
	fact := func(value string) [][2]string { return [][2]string{{"result.total", value}} }
	passed := func(value string) [][2]string { return [][2]string{{"send.args[0].id", value}} }
	original := Call{Test: "a.py::test_a", Index: 1, Call: "f(1)", Gave: "<Bill>", Facts: fact("3"), Effects: []string{"print(1)"}, Passed: passed("1")}
	for want, change := range map[string]func(*Call){
		"gave None in place of <Bill>":                    func(c *Call) { c.Gave, c.Facts = "None", nil },
		"raised KeyError, where the original gave <Bill>": func(c *Call) { c.Raised = "KeyError" },
		"made `result.total` 4 in place of 3":             func(c *Call) { c.Facts, c.Effects = fact("4"), nil },
		"did not make `result.total` 3":                   func(c *Call) { c.Facts = nil },
		"made `result` None, which the original does not": func(c *Call) { c.Facts = append(fact(gone), [2]string{"result", "None"}) },
		"removed `a.b`, which the original does not":      func(c *Call) { c.Facts = append(fact("3"), [2]string{"a.b", gone}) },
		"left out `print(1)`":                             func(c *Call) { c.Effects = nil },
		"did `print(2)` in place of `print(1)`":           func(c *Call) { c.Effects = []string{"print(2)"} },
		"passed on `send.args[0].id` as 2 in place of 1":  func(c *Call) { c.Passed = passed("2") },
		"did not pass on `send.args[0].id` as 1":          func(c *Call) { c.Passed = nil },
	} {
		mutated := original
		change(&mutated)
		want = "in test_a, `f(1)` " + want + ", and nothing checked it"
		if got := Compare("f", logOf(original), logOf(mutated), logOf(original)); got != (reports.Why{Needs: reports.NeedsAssertion, Reason: want}) {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestWhatOnlyTheOriginalRemovesIsSaidPlainly(t *testing.T) {
	removes := [][2]string{{"cart.coupon", gone}}
	if got := differenceInFacts(removes, nil, removes).text; got != "did not remove `cart.coupon`" {
		t.Errorf("got %s", got)
	}
}

func TestWhatVariesInOneCallOfATestCountsInNone(t *testing.T) {
	run := func(test string, values ...string) (calls []Call) {
		for i, value := range values {
			calls = append(calls, Call{Test: test, Index: i + 1, Gave: value, Facts: [][2]string{{"result", value}, {"self.steady", "1"}},
				Effects: []string{"send(" + value + ")"}, Passed: [][2]string{{"send.args[0]", value}}})
		}
		return calls
	}
	before, after := logOf(append(run("drawn", "1", "2"), run("fixed", "5")...)...), logOf(append(run("drawn", "1", "3"), run("fixed", "5")...)...)
	for fixed, want := range map[string]reports.Need{"5": reports.NeedsInput, "6": reports.NeedsAssertion} {
		if got := Compare("f", before, logOf(append(run("drawn", "4", "2"), run("fixed", fixed)...)...), after); got.Needs != want || strings.Contains(got.Reason, "drawn") {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestAKeyThatIsNewInEachRunStaysNoDifferenceAmidNoise(t *testing.T) {
	run := func(key string) Log {
		return logOf(Call{Index: 1, Facts: [][2]string{{"self.sessions[" + key + "]", "1"}, {"self.count", "1"}}})
	}
	if got := Compare("f", run("a"), run("b"), run("c")); got.Needs != reports.NeedsInput {
		t.Errorf("got %+v", got)
	}
}

func TestACountSaysSoIfNotAllCallsWereCompared(t *testing.T) {
	run := func(facts ...[2]string) Log {
		return logOf(Call{Index: 1, Facts: facts}, Call{Index: 2, Facts: facts}, Call{Cut: true})
	}
	original := run([2]string{"this.a", "undefined"})
	if got := Compare("f", original, run(), original).Reason; !strings.Contains(got, "left out the key `this.a`") || !strings.HasSuffix(got, "(2 of 2 sampled calls differ)") {
		t.Error(got)
	}
}

func TestALogThatFillsItsRoomCountsAsCut(t *testing.T) {
	log := ReadLog([]byte(`{"index": 1}` + "\n" + strings.Repeat("x", MaxLogBytes)))
	if got := Compare("f", log, log, log).Reason; !strings.Contains(got, "more than could be compared") {
		t.Error(got)
	}
}

func TestUsesOfAPatternOnOtherTextsAreNoPair(t *testing.T) {
	pattern := func(text string) Call { return Call{Subject: "1", Pattern: text} }
	use := func(index int, text string) Call {
		return Call{Subject: "1", Index: index, Call: text + ".search(word)", Gave: text}
	}
	original := logOf(pattern("a"), use(1, `"x"`), use(2, `"y"`))
	if got := CompareUses("word", original, logOf(pattern("b"), use(1, `"x"`), use(2, `"z"`)), original); got.Needs != reports.NeedsInput {
		t.Errorf("got %+v", got)
	}
}

func TestTheReasonSaysWhatWasNotCompared(t *testing.T) {
	log := logOf(Call{Index: 1, Facts: [][2]string{{"result", opaque}}}, Call{Index: 2}, Call{Cut: true})
	if got := Compare("f", log, log, log).Reason; !strings.Contains(got, "more than could be compared") || !strings.Contains(got, "lazy or very large") {
		t.Error(got)
	}
	if got := Compare("f", logOf(), logOf(), logOf()); got.Needs != "" {
		t.Errorf("with no call: %+v", got)
	}
}

func TestWhatChangesByItselfIsNeverBlamedOnTheMutant(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfNDistinct(rapid.StringMatching(`[0-9]{1,3}`), 3, 3, rapid.ID).Draw(t, "times")
		where := rapid.IntRange(0, 3).Draw(t, "where")
		var logs []Log
		for _, time := range times {
			logs = append(logs, logOf([]Call{{Gave: time}, {Facts: [][2]string{{"result.at", time}}}, {Effects: []string{time}}, {Passed: [][2]string{{"f.args[0]", time}}}}[where]))
		}
		if got := Compare("f", logs[0], logs[1], logs[2]); got.Needs == reports.NeedsAssertion || where < 2 && got.Needs != "" {
			t.Fatalf("%+v", got)
		}
	})
}

func TestAKeyThatIsNewInEachRunIsNoDifference(t *testing.T) {
	under := func(key string) Call { return Call{Facts: [][2]string{{"self.seen[" + key + "]", "1"}}} }
	if found := differenceOf(under("140"), under("141"), under("142")); found.text != "" {
		t.Errorf("it %s", found.text)
	}
	if found := differenceOf(Call{}, under("141"), Call{}); found.text == "" {
		t.Error("a new entry is not seen")
	}
}

func TestALoadGivesAReasonOnlyForASteadyDifference(t *testing.T) {
	load := func(value string) Log { return logOf(Call{Facts: [][2]string{{"TOP", value}}}) }
	if got := CompareLoads(load("1"), load("2"), load("1")); got.Reason != "loading the file made `TOP` 2 in place of 1, and nothing checked it" {
		t.Error(got)
	}
	for _, logs := range [][3]Log{{load("1"), load("1"), load("1")}, {load("1"), load("2"), load("3")}, {load("1"), logOf(), load("1")}} {
		if got := CompareLoads(logs[0], logs[1], logs[2]); got.Needs != "" {
			t.Error(got)
		}
	}
}

func TestAPatternIsJudgedByItsOwnUses(t *testing.T) {
	use := func(call, gave string) Call { return Call{Subject: "1", Test: "t", Index: 1, Call: call, Gave: gave} }
	for name, c := range map[string]struct {
		original, mutated Call
		want              reports.Why
	}{
		"the same":        {use("f(1)", "1"), use("f(1)", "1"), reports.Why{Needs: reports.NeedsInput}},
		"another result":  {use("f(1)", "1"), use("f(1)", "2"), reports.Why{Needs: reports.NeedsAssertion}},
		"another input":   {use("f(1)", "1"), use("f(2)", "2"), reports.Why{}},
		"another pattern": {Call{Subject: "2", Gave: "1"}, Call{Subject: "2", Gave: "2"}, reports.Why{Needs: reports.NeedsReach}},
		"a copy":          {Call{Subject: "1", Copied: true}, Call{Subject: "1", Copied: true}, reports.Why{}},
	} {
		original, mutated := logOf(Call{Subject: "1", Pattern: "a+"}, c.original), logOf(Call{Subject: "1", Pattern: "a*"}, c.mutated)
		if got := CompareUses("A", original, mutated, original); got.Needs != c.want.Needs {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAPrivateValueNeedsACallThatDependsOnIt(t *testing.T) {
	for path, isPrivate := range map[string]bool{
		"self._size": true, "this.#size": true, "len(result.rows['a b']._cells)": true, "_LIMIT": true, "self.__size": true,
		"self.size": false, "result.__name__": false, "result['a._b']": false,
		"result._id": false, "result[0].__typename": false, "this._id": true, "result._idle": true, "result._cache._id": true,
	} {
		run := func(value string) Log {
			return logOf(Call{Call: "f()", Facts: [][2]string{{path, value}}})
		}
		want := map[bool]reports.Need{true: reports.NeedsInput, false: reports.NeedsAssertion}[isPrivate]
		for _, got := range []reports.Why{Compare("f", run("1"), run("2"), run("1")), CompareLoads(run("1"), run("2"), run("1"))} {
			if got.Needs != want || strings.Contains(got.Reason, "private") != isPrivate {
				t.Errorf("for %s, got %+v", path, got)
			}
		}
	}
}

func TestOnlyCallsWithAPublicDifferenceCountForAnAssertion(t *testing.T) {
	run := func(value string) Log {
		private, public := [2]string{"self._size", value}, [2]string{"self.size", value}
		return logOf(Call{Index: 1, Facts: [][2]string{private}}, Call{Index: 2, Facts: [][2]string{private, public}}, Call{Index: 3, Facts: [][2]string{public}})
	}
	if got := Compare("f", run("1"), run("2"), run("1")).Reason; !strings.Contains(got, "`self.size`") || !strings.HasSuffix(got, "(2 of 3 compared calls differ)") {
		t.Error(got)
	}
}

func TestAHelperNeedsAnAssertionOnlyIfItsCallerMayDiffer(t *testing.T) {
	run := func(helper string, caller Call) Log {
		caller.Subject, caller.Index = callerSubject, 1
		return logOf(Call{Index: 1, Call: "_f()", Gave: helper, IsHidden: true}, caller)
	}
	same, lazy := Call{Gave: "1"}, Call{Facts: [][2]string{{"result", opaque}}}
	for name, c := range map[string]struct {
		original, mutated Call
		want              reports.Need
	}{
		"the same":       {same, same, reports.NeedsInput},
		"another result": {same, Call{Gave: "2"}, reports.NeedsAssertion},
		"a lazy result":  {lazy, lazy, reports.NeedsAssertion},
	} {
		if got := Compare("_f", run("1", c.original), run("2", c.mutated), run("1", c.original)); got.Needs != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestReadingAMatchIsNoFurtherUse(t *testing.T) {
	run := func(pattern string) Log {
		calls := []Call{{Subject: "1", Pattern: pattern}}
		for i, call := range []string{"A.match('a')", "A.match('b')", "A.match('a').group(1)", "A.match('b')[0]", "A.match('a')"} {
			calls = append(calls, Call{Subject: "1", Index: i + 1, Call: call})
		}
		return logOf(calls...)
	}
	if got := CompareUses("A", run("a"), run("b"), run("a")).Reason; !strings.HasPrefix(got, "none of 3 uses") {
		t.Error(got)
	}
}

func TestASteadyDefinitionGivesNoReasonForCallsThatAllVary(t *testing.T) {
	run := func(value string) Log {
		return logOf(Call{Subject: definitionSubject, Index: 1, Gave: "f", Facts: [][2]string{{"result", "f"}}}, Call{Test: "a", Index: 1, Gave: value, Facts: [][2]string{{"result", value}}})
	}
	if got := Compare("f", run("1"), run("2"), run("3")); got != (reports.Why{}) {
		t.Errorf("got %+v", got)
	}
}
