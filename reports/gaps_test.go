package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// judged builds a report of one file. Each row is "function :: status :: operator :: old :: new".
func judged(source string, rows ...string) *Report {
	r, file := New(), &File{Source: source}
	for i, row := range rows {
		fields := strings.Split(row, " :: ")
		file.mutate(fmt.Sprint(i), fields[2], fields[3], fields[4], Status(fields[1])).Mutbox = &Details{Function: fields[0]}
	}
	r.Files["shop"] = file
	return r
}

func gapLines(r *Report) (text string) {
	for _, gap := range gapsOf(r) {
		text += fmt.Sprintf("%s %s: %s\n", gap.Kind, strings.Join(gap.IDs(), ","), gap.Advice)
	}
	return text
}

func TestCodeThatDiffersOnlyInItsTextsIsSpreadOverTheRanks(t *testing.T) {
	r := judged("def f(a):\n    return g('x', a + 1)\ndef h(a):\n    return g('y', a + 1)\ndef k(a):\n    return a * 2\n",
		"f :: Survived :: arithmetic :: + :: -", "h :: Survived :: arithmetic :: + 1)\ndef k :: - 1)\ndef k", "k :: Survived :: arithmetic :: * :: /")
	if got := leadsOf(r); got != "021" {
		t.Errorf("the leads are %s", got)
	}
}

func TestGaps(t *testing.T) {
	for name, c := range map[string]struct {
		report *Report
		want   string
	}{
		"a function that is never called, with its default and its inner function": {
			judged("def fee(rate=None):\n    def half(n):\n        return n / 2\n    return half(rate) + 1\n",
				" :: NoCoverage :: default_argument :: None :: 0", "fee.half :: NoCoverage :: arithmetic :: / :: *", "fee :: NoCoverage :: arithmetic :: + :: -"),
			"uncalled 1,2,0: Test `fee`, which no test calls\n",
		},
		"a function whose work nothing checks": {
			judged("def save(a)\n  open(a)\n  write(a)\n  flush(a)\nend\n",
				"save :: Survived :: statement_removal :: open(a) :: nil", "save :: Survived :: statement_removal :: write(a) :: nil", "save :: Survived :: statement_removal :: flush(a) :: nil"),
			"unchecked 0,1,2: Check what `save` does: no test notices any change in it\n",
		},
		"a branch with the survivors in its condition, and another beside it": {
			judged("func fee(n int) int {\n\tif n > 9 {\n\t\tn -= 2\n\t\treturn n\n\t}\n\tif n < 0 {\n\t\treturn 7\n\t}\n\treturn 1\n}\n",
				"fee :: Survived :: condition :: n > 9 :: false", "fee :: NoCoverage :: number :: 2 :: 3", "fee :: NoCoverage :: return_value :: n\n\t} :: 0",
				"fee :: Killed :: condition :: n < 0 :: true", "fee :: NoCoverage :: number :: 7 :: 8", "fee :: Killed :: number :: 1 :: 0"),
			"branch 2,1,0: In `fee`, add a test that enters `if n > 9`\nbranch 4: In `fee`, add a test that enters `if n < 0`\n",
		},
		"an else, and a handler": {
			judged("def f(a):\n    try:\n        if a is None:\n            return 1\n        else:\n            return 2\n    except OSError:\n        return 3\n",
				"f :: Survived :: condition :: a is None :: True", "f :: Killed :: number :: 1 :: 0", "f :: NoCoverage :: number :: 2 :: 0",
				"f :: NoCoverage :: exception_type :: OSError :: Exception", "f :: NoCoverage :: number :: 3 :: 0"),
			"branch 2,0: In `f`, add a test that takes the else of `if a is None`\nbranch 4,3: In `f`, add a test that causes the error for `except OSError`\n",
		},
		"what people leave out, with a lock and a copy last": {
			judged("def f(a):\n    with lock:\n        b = a.copy()\n    if a.ok and b:\n        b = sorted(b)\n    return a in b\n",
				"f :: Survived :: lock_removal :: with lock :: if True", "f :: Survived :: call_removal :: .copy() :: ",
				"f :: Survived :: operand_removal :: a.ok and b :: b", "f :: Survived :: call_removal :: sorted(b) :: b",
				"f :: Survived :: predicate :: a in b :: True", "f :: Killed :: equality :: in b :: not in b"),
			"condition 4: In `f`, test a case in which `return a in b` gives false\n" +
				"value 3: In `f`, test a case in which `sorted(b)` makes a difference\n" +
				"condition 2: In `f`, test a case in which `a.ok` alone decides `if a.ok and b`\n" +
				"effect 0: In `f`, test what `with lock` protects against, such as two callers at once\n" +
				"value 1: In `f`, test a case in which `.copy()` makes a difference\n",
		},
		"a switch of short cases, before the package's metadata": {
			judged("__author__ = 'me'\nfunction f(n) {\n  switch (n) {\n    case 1: return one();\n    case 2: return two();\n  }\n  return 0\n}\n",
				" :: Survived :: statement_removal :: __author__ = 'me' :: ;", "f :: Survived :: string :: one() :: null", "f :: Survived :: string :: two() :: null",
				"f :: Killed :: number :: 0 :: 1"),
			"table 1,2: In `f`, check what each case of `switch (n)` does\neffect 0: Check the effect of `__author__ = 'me'`\n",
		},
		"a module inside a function, which is no table": {
			judged("(function (exports) {\n  var a = 1;\n\n\n\n\n  var b = 2;\n})(this);\n",
				" :: Killed :: statement_removal :: (function (exports) {\n  var a = 1;\n\n\n\n\n  var b = 2;\n})(this); :: ;",
				" :: Survived :: number :: 1 :: 0", " :: Survived :: number :: 2 :: 0"),
			"value 1: Check a result that depends on `var a = 1`\nvalue 2: Check a result that depends on `var b = 2`\n",
		},
		"an operator after a way out": {
			judged("def f(a):\n    if a: return 1\n    b = a - c\n", "f :: Killed :: number :: 1 :: 0", "f :: NoCoverage :: arithmetic :: - :: +"),
			"branch 1: In `f`, add a test that gets to `b = a - c`\n",
		},
		"two functions that only hand on, with another gap between them": {
			judged("def a(x):\n    return g(x, 1)\ndef b(x):\n    return h(x, 2)\ndef c(x):\n    return x + 3\n",
				"a :: NoCoverage :: number :: 1 :: 0", "b :: NoCoverage :: number :: 2 :: 0", "c :: NoCoverage :: number :: 3 :: 0"),
			"uncalled 0: Test `a`, which no test calls\nuncalled 2: Test `c`, which no test calls\nuncalled 1: Test `b`, which no test calls\n",
		},
		"a table": {
			judged("RATES = {\n  'a': 1,\n  'b': 2,\n  'c': 3,\n  'd': 4,\n  'e': 5,\n  'f': 6,\n}\nOTHER = 7\n",
				" :: Killed :: collection :: {\n  'a': 1,\n  'b': 2,\n  'c': 3,\n  'd': 4,\n  'e': 5,\n  'f': 6,\n} :: {}",
				" :: Survived :: number :: 1 :: 0", " :: Survived :: string :: 'c' :: ''", " :: Survived :: number :: 6 :: 0", " :: Survived :: number :: 7 :: 0"),
			"table 1,3,2: Check the entries of `RATES =`\nvalue 4: Check a result that depends on `OTHER = 7`\n",
		},
		"logic before logging, wording and a shortcut": {
			judged("function pay(n) {\n  console.log(n)\n  if (n === 1) {\n    return 4\n  }\n  if (n >= top) throw new Error('too much')\n  return charge(n)\n}\n",
				"pay :: Survived :: statement_removal :: console.log(n) :: ;", "pay :: Survived :: condition :: n === 1 :: false", "pay :: Killed :: number :: 4 :: 5",
				"pay :: Survived :: boundary :: >= :: >", "pay :: Survived :: string :: 'too much' :: ''", "pay :: Survived :: return_value :: charge(n) :: null"),
			"boundary 3,4: In `pay`, test `if (n >= top) throw new Error('too much')` with both sides equal\n" +
				"result 5: In `pay`, check the value of `return charge(n)`\n" +
				"condition 1: In `pay`, test a case in which `n === 1` is true, and that matters\n" +
				"effect 0: In `pay`, check the effect of `console.log(n)`\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			expectText(t, gapLines(c.report), c.want)
			file := c.report.Files["shop"]
			file.Source = strings.ReplaceAll(file.Source, "\n", "\r\n")
			expectText(t, gapLines(c.report), c.want)
		})
	}
}

func TestASurvivorThatLooksEquivalentComesAfterOneThatDoesNot(t *testing.T) {
	for _, c := range []struct{ alike, other, operator, old, new string }{
		{"if a > top:\n    a = top", "if a > top:\n    data = top", "boundary", ">", ">="},
		{"b = a < 0 ? -a : a;", "b = a < 0 ? -1 : a;", "boundary", "<", "<="},
		{"b = a if a < top else top", "b = a if a < top else 0", "boundary", "<", "<="},
		{"for (; i < a.length; i++) f()", "for (; i < tries; i++) f()", "boundary", "<", "<="},
		{"if a:\n    for b in a: f()", "if a:\n    f()", "condition", "a:", "True"},
		{"if (a && typeof a === kind) f()", "if (a && typeof b === kind) f()", "operand_removal", "a && ", ""},
		{"return a.indexOf(b) !== -1", "return a.indexOf(b) !== 1", "method_swap", "indexOf", "lastIndexOf"},
		{"a = new Array(n - 1)", "a = new Queue(n - 1)", "arithmetic", "-", "+"},
		{"a = str(a)", "a = str(b)", "statement_removal", "", "pass"},
		{"super().__init__()", "super().__init__(a)", "statement_removal", "", "pass"},
		{"raise Wrong(a)", "report(a)", "statement_removal", "", "pass"},
		{"self.a = a", "self.b = b\nself.b", "statement_removal", "", "pass"},
	} {
		r := New()
		for path, source := range map[string]string{"alike": c.alike, "other": c.other} {
			file, first := &File{Source: source}, strings.Split(source, "\n")[0]
			m := file.mutate(path, c.operator, cmp.Or(c.old, first), c.new, Survived)
			m.Location.End.Column -= strings.Count(c.old, ":")
			r.Files[path], m.Mutbox = file, &Details{Function: "f"}
		}
		if gaps := NewDescriber(r).Gaps(r.Undetected()); gaps[0].File != "other" {
			t.Errorf("%q comes before %q", c.alike, c.other)
		}
	}
}

func TestANarrowedRunCallsNoFunctionUncalledForOneBranch(t *testing.T) {
	r := judged("def f(a):\n    if a:\n        return 1\n\ndef g():\n    return 2\n", "f :: NoCoverage :: number :: 1 :: 0", "g :: NoCoverage :: number :: 2 :: 0")
	r.Mutbox.Scope.Operators = []string{"number"}
	expectText(t, gapLines(r), "branch 0: In `f`, add a test that enters `if a`\nuncalled 1: Test `g`, which no test calls\n")
}

func TestAGapThatTheChangeUnderReviewOpensComesFirst(t *testing.T) {
	r := judged("f(a >= b)\nlog.info(1)\n", " :: Survived :: boundary :: >= :: >", " :: Survived :: number :: 1 :: 0")
	r.Files["shop"].Mutants[1].Mutbox.Lost = "main detects it"
	if gaps := NewDescriber(r).Gaps(r.Undetected()); gaps[0].FirstLine != 2 {
		t.Errorf("got %+v", gaps)
	}
}

func TestProjectTextInAdviceStaysCodeInMarkdown(t *testing.T) {
	r := judged("a(`<b>`, [x](y))\n", "`f` :: Survived :: statement_removal :: a(`<b>`, [x](y)) :: ;")
	if page := string(written(t, "markdown", r, false)); !strings.Contains(page, "1. In `'f'`, check the effect of `a('<b>', [x](y))` (`shop:1`, 1 mutant).\n") {
		t.Error(page)
	}
}

// Another tool's report may have any text, and positions outside it.
func TestEachUndetectedMutantIsInOneGap(t *testing.T) {
	position := rapid.Custom(func(t *rapid.T) Position {
		return Position{rapid.IntRange(-1, 14).Draw(t, "line"), rapid.IntRange(-1, 12).Draw(t, "column")}
	})
	lines := rapid.SampledFrom([]string{"", "def f(a,", "class C:", "    return x", "switch (a) {", "if a:", "  else:", "\t} else {", "    x = 1", "  except E:", ") -> int:", "  é", "}"})
	rapid.Check(t, func(t *rapid.T) {
		r, file := New(), &File{Source: strings.Join(rapid.SliceOfN(lines, 0, 12).Draw(t, "lines"), "\n")}
		for i := range rapid.IntRange(0, 20).Draw(t, "mutants") {
			file.Mutants = append(file.Mutants, Mutant{
				ID: fmt.Sprint(i), Status: rapid.SampledFrom(statusOrder).Draw(t, "status"), Location: Location{position.Draw(t, "start"), position.Draw(t, "end")},
				MutatorName: rapid.SampledFrom(append(slices.Sorted(maps.Keys(operatorChances)), "collection")).Draw(t, "operator"),
				Mutbox:      &Details{Function: rapid.SampledFrom([]string{"", "f", "f.g", "."}).Draw(t, "function")},
			})
		}
		r.Files["a"] = file
		var got, want []string
		for i, gap := range NewDescriber(r).Gaps(r.Undetected()) {
			if got = append(got, gap.IDs()...); gap.Rank != i+1 || gap.Advice == "" || strings.Count(gap.Advice, codeMark)%2 != 0 {
				t.Fatalf("%+v", gap)
			}
		}
		for _, m := range r.Undetected() {
			want = append(want, m.ID)
			NewDescriber(r).Dossier(m, nil, func(string, int) string { return "" })
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
