package reports

import (
	"strings"
	"testing"
)

// Each case has two projects with the same mutants. Their sources differ by one piece of evidence, which is written
// «lower¦higher». A row that starts with "lower " is only in the first.
func TestEvidenceLowersAGap(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		rows   []string
	}{
		"a cast": {"def f(a):\n    a = «cast¦wrap»(T, a)\n", []string{"f :: Survived :: statement_removal :: a = «cast¦wrap»(T, a) :: pass"}},
		"a field that only repr reads": {
			"def f(self, a):\n    self.b = a\ndef «__repr__¦size»(self):\n    return self.b\n", []string{"f :: Survived :: statement_removal :: self.b = a :: pass"},
		},
		"a second name, and no flag":    {"STRICT = «other¦True»\n", []string{" :: Survived :: assignment :: «other¦True» :: None"}},
		"a message in a variable":       {"def f():\n    raise E(«msg¦code»)\n", []string{"f :: Survived :: argument_removal :: «msg¦code» :: "}},
		"an argument that is no option": {"def f(«other¦salt»):\n    g(1, salt=salt)\n", []string{"f :: Survived :: argument_removal :: , salt=salt :: "}},
		"a guard that overrides no option": {
			"def f(a):\n    if a is «not ¦»None:\n        g()\n", []string{"f :: Survived :: condition :: a is «not ¦»None :: True"},
		},
		"a boundary that refuses nothing": {"def f(a):\n    if a > 9:\n        «g()¦raise E»\n", []string{"f :: Survived :: boundary :: > :: >="}},
		"an operand that guards the next": {
			"def f(a, b):\n    return a is not None and «a¦b».ok\n", []string{"f :: Survived :: operand_removal :: a is not None and «a¦b».ok :: «a¦b».ok"},
		},
		"a shortcut on one line": {
			"function f(a) {\n  if (a.empty) return one\n}\n", []string{"f :: Survived :: condition :: a.empty :: false", "lower f :: Killed :: return_value :: one :: null"},
		},
		"a variable for a shortcut": {
			"def f(a):\n    «b¦c» = g(a)\n    if b:\n        return 1\n",
			[]string{"f :: Survived :: statement_removal :: «b¦c» = g(a) :: pass", "f :: Survived :: condition :: b: :: False", "f :: Killed :: number :: 1 :: 0"},
		},
		"a check that a later one repeats": {
			"def f(a):\n    if a:\n        «raise E¦more(1)»\n", []string{"f :: Survived :: statement_removal :: «raise E¦more(1)» :: pass"},
		},
		"a call of the base class": {
			"def f(a):\n    «super¦other»().__init__(a)\n", []string{"f :: Survived :: statement_removal :: «super¦other»().__init__(a) :: pass"},
		},
		"a field that is set again": {
			"def __init__(self, a):\n    self.b = a\ndef g(self):\n    self.«b¦c» = self.b\n", []string{"f :: Survived :: statement_removal :: self.b = a :: pass"},
		},
		"a variable that nothing names": {
			"function f(a) {\n  const total = g(a)\n  return «a¦total»\n}\n", []string{"f :: Survived :: statement_removal :: const total = g(a) :: ;"},
		},
		"a local variable": {
			"def f(a):\n    «¦a.»b = g(a)\n    return a.b + b\n", []string{"f :: Survived :: statement_removal :: «¦a.»b = g(a) :: pass"},
		},
		"a case that the next one repeats": {
			"function f(a) {\n  case 0:\n    g(1)\n}\n", []string{"f :: Survived :: case_removal :: case 0: :: ", "lower f :: Killed :: number :: 1 :: 0"},
		},
		"a condition whose sides agree": {
			"def f(a):\n    if a == b:\n        g(1)\n",
			[]string{"f :: Survived :: equality :: == :: !=", "f :: Survived :: condition :: a == b :: True", "lower f :: Killed :: number :: 1 :: 0"},
		},
		"a guard that only gives up": {"def f(a):\n    if a.ok:\n        «return¦more()»\n", []string{"f :: Survived :: condition :: a.ok :: False"}},
		"a check of types alone": {
			"function f(a) {\n  if (a && «typeof a¦a.kind» === 'x') g()\n}\n", []string{"f :: Survived :: logical :: a && «typeof a¦a.kind» === 'x' :: a || b"},
		},
		"an operand that checks for null": {
			"def f(a, b):\n    return a «is not None¦is ALLOWED» and b\n", []string{"f :: Survived :: operand_removal :: a «is not None¦is ALLOWED» and b :: b"},
		},
		"an operand that compares nothing": {
			"def f(a, b):\n    return g(a)«¦ > 9» and b\n", []string{"f :: Survived :: operand_removal :: g(a)«¦ > 9» and b :: b"},
		},
		"a boundary at the present instant": {"def f(a):\n    return a < «now¦end»()\n", []string{"f :: Survived :: boundary :: < :: <="}},
		"a boundary in an order":            {"def «__lt__¦fits»(a, b):\n    return a < b\n", []string{"f :: Survived :: boundary :: < :: <="}},
		"a boundary with no name":           {"def f(a):\n    return a < «top¦TOP»\n", []string{"f :: Survived :: boundary :: < :: <="}},
		"a clamp at zero":                   {"def f(a):\n    return max(«0¦b», a)\n", []string{"f :: Survived :: call_removal :: max(«0¦b», a) :: a"}},
		"a test for equality":               {"def f(a):\n    return g(a)\n", []string{"A.«__eq__¦fits» :: Survived :: return_value :: g(a) :: None"}},
		"an object that returns itself":     {"def f(a):\n    return «self¦g(a)»\n", []string{"f :: Survived :: return_value :: «self¦g(a)» :: None"}},
		"an option under another name":      {"def f(salt):\n    g(1, «key¦salt»=salt)\n", []string{"f :: Survived :: argument_removal :: , «key¦salt»=salt :: "}},
		"a polyfill": {
			"var f = «Array.of || ¦»function (a) {\n  return 1\n}\n", []string{"f :: NoCoverage :: number :: 1 :: 0"},
		},
		"a constructor that decides nothing": {
			"def __init__(a):\n    '''Counts.'''\n    g(a.b)\n", []string{"f :: NoCoverage :: «argument_removal¦condition» :: a.b :: True"},
		},
		"a function that nothing calls": {
			"function f() {\n  return 1\n}\nexports.g = 2\n«g¦f»()\n", []string{"f :: NoCoverage :: number :: 1 :: 0"},
		},
		"a helper that hands its argument back": {
			"def _f(a):\n    g(2)\n    if not a:\n        return «a¦g(a)»\n",
			[]string{"_f :: Killed :: number :: 2 :: 0", "_f :: NoCoverage :: statement_removal :: return «a¦g(a)» :: pass"},
		},
		"a check for a value that the function works out itself": {
			"def f(a):\n    b = g(2)\n    if b «is None¦> 9»:\n        raise E\n",
			[]string{"f :: Killed :: number :: 2 :: 0", "f :: NoCoverage :: statement_removal :: raise E :: pass"},
		},
		"an error for all other cases": {
			"def _f(a):\n    if a == 2:\n        g()\n    else:\n        «raise E¦more(1)»\n",
			[]string{"_f :: Killed :: number :: 2 :: 0", "_f :: NoCoverage :: statement_removal :: «raise E¦more(1)» :: pass"},
		},
		"an operand that guards a value which no caller gives": {
			"def f(«a¦b»):\n    b = g()\n    return b and b.ok\n", []string{"f :: Survived :: operand_removal :: b and b.ok :: b.ok"},
		},
		"an else that the other side repeats": {
			"def f(a):\n    if a.big:\n        g()\n    else:\n        h(1)\n", []string{"f :: Survived :: condition :: a.big :: True", "lower f :: Killed :: number :: 1 :: 0"},
		},
		"a second name": {"exports.a = «b¦b()»\n", []string{" :: Survived :: statement_removal :: exports.a = «b¦b()» :: ;"}},
		"any change to a field that nothing reads": {
			"def f(self, a):\n    self.b = a == 1\n    return self.«c¦b»\n", []string{"f :: Survived :: equality :: == :: !="},
		},
		"the name of an error":             {"function f(a) {\n  «error¦order».name = a\n  return g(a.name)\n}\n", []string{"f :: Survived :: statement_removal :: «error¦order».name = a :: ;"}},
		"a getter":                         {"def f(self):\n    return self.a«¦ + b»\n", []string{"f :: NoCoverage :: return_value :: self.a«¦ + b» :: None"}},
		"a sum in a local variable":        {"def f(self, a):\n    «¦self.»b += a\n", []string{"f :: Survived :: compound_assignment :: += :: ="}},
		"the size of a buffer":             {"def f(a):\n    return a < «CHUNK¦PHOTO»_SIZE\n", []string{"f :: Survived :: boundary :: < :: <="}},
		"a comment on speed":               {"def f(a):\n    # «Fast path¦The rule».\n    if a < 9:\n        g()\n", []string{"f :: Survived :: boundary :: < :: <="}},
		"a comment on a precaution":        {"def f(a):\n    if a:  # «just in case¦the rule»\n        g(1)\n", []string{"f :: Survived :: number :: 1 :: 0"}},
		"a comment on old callers":         {"def f(a):\n    if a:\n        # The «deprecated¦short» form.\n        g(1)\n", []string{"f :: Survived :: number :: 1 :: 0"}},
		"a function that is retired":       {"/** «@deprecated¦Counts.» */\nfunction f() {\n  return g(1)\n}\n", []string{"f :: NoCoverage :: number :: 1 :: 0"}},
		"a long decorator that retires it": {"@«deprecated¦checked»(\n    'old'\n)\n@other\ndef f():\n    return g(1)\n", []string{"f :: NoCoverage :: number :: 1 :: 0"}},
		"a docstring that retires it":      {"def f():\n    \"\"\"\n    .. «version-deprecated¦versionadded»:: 2\n    \"\"\"\n    return g(1)\n", []string{"f :: NoCoverage :: number :: 1 :: 0"}},
		"a value of the wrong type": {
			"def f(a):\n    g(2)\n    if a.odd:\n        raise «Type¦Value»Error\n",
			[]string{"f :: Killed :: number :: 2 :: 0", "f :: NoCoverage :: statement_removal :: raise «Type¦Value»Error :: pass"},
		},
		"a sum in an error":           {"def f(a):\n    «raise¦yield» E(a - 1)\n", []string{"f :: Survived :: arithmetic :: - :: +"}},
		"a decorator that retires it": {"@«deprecated¦checked»\ndef f():\n    return g(1)\n", []string{"f :: NoCoverage :: number :: 1 :: 0"}},
		"an inner function of one line": {
			"export function f(a) {\n  function h() {\n    g(1)\n«¦    g(3)\n»  }\n  g(2)\n}\n",
			[]string{"f.h :: NoCoverage :: number :: 1 :: 0", "f :: Killed :: number :: 2 :: 0", "f.h :: NoCoverage :: number :: «1¦3» :: 4"},
		},
		"a switch for the platform": {"function f(«a¦old») {\n  return old ? 1 : 2\n}\n", []string{"f :: Survived :: condition :: old ? :: false"}},
		"a private function":        {"def «_¦»f():\n    return 1\n", []string{"«_¦»f :: NoCoverage :: number :: 1 :: 0"}},
		"a function marked private": {"/** «@private¦Counts.» */\nfunction f() {\n  return 1\n}\n", []string{"f :: NoCoverage :: number :: 1 :: 0"}},
		"a function with no docs":   {"def f():\n    «g()¦'''Counts.'''»\n    return g(1)\n", []string{"f :: NoCoverage :: number :: 1 :: 0"}},
		"a function that is not exported": {
			"function f() {\n  return 1\n}\nmodule.exports = {\n  «g¦f»,\n}\n", []string{"f :: NoCoverage :: number :: 1 :: 0"},
		},
		"a borrowed file": {"# «Copied from¦Unlike» six.\ndef f():\n    return 1\n", []string{"f :: NoCoverage :: number :: 1 :: 0"}},
		"a branch that only gives up": {
			"def f(a):\n    g(2)\n    if a:\n        «continue¦more()»\n", []string{"f :: Killed :: number :: 2 :: 0", "f :: NoCoverage :: statement_removal :: «continue¦more()» :: pass"},
		},
		"a second check with the same message": {
			"def f(a):\n    g(2)\n    if a:\n        raise E('too big')\ndef g(a):\n    raise E('too «big¦small»')\n",
			[]string{"f :: Killed :: number :: 2 :: 0", "f :: NoCoverage :: statement_removal :: raise E('too big') :: pass"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var harms []float64
			for _, side := range []string{"lower", "higher"} {
				var rows []string
				for _, row := range c.rows {
					if rest, only := strings.CutPrefix(row, "lower "); !only || side == "lower" {
						rows = append(rows, choose(rest, side == "lower"))
					}
				}
				r := judged(choose(c.source, side == "lower"), rows...)
				for i, m := range r.Files["shop"].Mutants {
					// What follows a condition only serves to find it.
					if m.MutatorName == "condition" {
						old := strings.Split(rows[i], " :: ")[3]
						r.Files["shop"].Mutants[i].Location.End.Column -= len(old) - len(strings.TrimRight(old, " ?:"))
					}
				}
				harms = append(harms, NewDescriber(r).Gaps(r.Undetected()[:1])[0].harm)
			}
			if harms[0] >= harms[1] {
				t.Errorf("the harms are %v", harms)
			}
		})
	}
}

func TestManyTestsCountAgainstASurvivorUnlessItTakesARareInput(t *testing.T) {
	kept := func(row string) float64 {
		var harms []float64
		for _, tests := range []int{300, 1} {
			r := judged("def f(salt):\n    g(1, salt=salt)\n", row)
			r.Files["shop"].Mutants[0].Mutbox.CoveringTests = tests
			harms = append(harms, NewDescriber(r).Gaps(r.Undetected())[0].harm)
		}
		return harms[0] / harms[1]
	}
	effect, option := kept("f :: Survived :: statement_removal :: g(1, salt=salt) :: pass"), kept("f :: Survived :: argument_removal :: , salt=salt :: ")
	if effect > 0.6 || option < 0.75 {
		t.Errorf("with 300 tests, a lost effect keeps %.2f of its harm and a lost option %.2f", effect, option)
	}
}

func choose(text string, lower bool) string {
	for {
		before, rest, found := strings.Cut(text, "«")
		if !found {
			return text
		}
		both, after, _ := strings.Cut(rest, "»")
		first, chosen, _ := strings.Cut(both, "¦")
		if lower {
			chosen = first
		}
		text = before + chosen + after
	}
}

func TestRepeatsAreMergedOrComeLater(t *testing.T) {
	for name, c := range map[string]struct {
		report *Report
		want   string
	}{
		"a result that nothing reads, and what builds it": {
			judged("def f(a):\n    out = g(2)\n    out.append(a)\n    return out\n",
				"f :: Killed :: number :: 2 :: 0", "f :: Survived :: statement_removal :: out.append(a) :: pass", "f :: Survived :: return_value :: out\n :: None"),
			"result 2,1: In `f`, check the value of `return out`\n",
		},
		"a loop that nothing needs, and its body": {
			judged("def f(a):\n    g(2)\n    for b in a.items:\n        keep(b)\n",
				"f :: Killed :: number :: 2 :: 0", "f :: Survived :: loop :: a.items :: []", "f :: Survived :: statement_removal :: keep(b) :: pass"),
			"effect 1,2: In `f`, check what the loop `for b in a.items` does\n",
		},
		"a class that no test uses, with a default": {
			judged("class Cart:\n    def add(self, n=3):\n        return 1\n    def drop(self):\n        return 2\n",
				" :: Survived :: number :: 3 :: 0", "Cart.add :: NoCoverage :: number :: 1 :: 0", "Cart.drop :: NoCoverage :: number :: 2 :: 0"),
			"uncalled 1,2,0: Test `Cart`, which no test calls\n",
		},
		"a condition below its keyword, and its body": {
			judged("function f(a) {\n  g(2)\n  if (\n    a.ok\n  ) {\n    keep(a)\n  }\n}\n",
				"f :: Killed :: number :: 2 :: 0", "f :: Survived :: condition :: a.ok :: false", "f :: Survived :: statement_removal :: keep(a) :: ;"),
			"condition 2,1: In `f`, test a case in which `a.ok` is true, and that matters\n",
		},
		"a condition of several lines, and the branch that no test takes": {
			judged("function f(a) {\n  if (\n    a.ok &&\n    a.n > 2\n  ) {\n    keep(a)\n  }\n}\n",
				"f :: Survived :: condition :: a.ok &&\n    a.n > 2 :: false", "f :: Killed :: number :: 2 :: 0", "f :: NoCoverage :: statement_removal :: keep(a) :: ;"),
			"branch 2,0: In `f`, add a test that enters `a.ok && a.n > 2`\n",
		},
		"a default, and the call that hands it on": {
			judged("class Cart:\n    def __init__(self, tax: dict[str, int] = {}, fee: int = -3):\n        g(1, fee=fee)\ndef h(n=4):\n    pass\n",
				" :: Survived :: string :: 3 :: 0", "Cart.__init__ :: Survived :: argument_removal :: , fee=fee :: ", " :: Survived :: string :: 4 :: 0"),
			"argument 1: In `Cart.__init__`, test a case in which the argument `fee=fee` matters\n" +
				"argument 2: Test a call of `h` that relies on the default `n=4`\nargument 0: Test a call of `Cart` that relies on the default `fee=-3`\n",
		},
		"the same operand in another function": {
			judged("def f(a):\n    return ok(a) and b\ndef g(a):\n    return ok(a) and c\ndef h(a):\n    return fit(a) and d\n",
				"f :: Survived :: operand_removal :: ok(a) and b :: b", "g :: Survived :: operand_removal :: ok(a) and c :: c", "h :: Survived :: operand_removal :: fit(a) and d :: d"),
			"condition 0: In `f`, test a case in which `ok(a)` alone decides `return ok(a) and b`\n" +
				"condition 2: In `h`, test a case in which `fit(a)` alone decides `return fit(a) and d`\n" +
				"condition 1: In `g`, test a case in which `ok(a)` alone decides `return ok(a) and c`\n",
		},
		"the same line in another function": {
			judged("def f(a):\n    return a + 1\ndef g(a):\n    return a + 1\ndef h(a):\n    return a * 2\n",
				"f :: Survived :: arithmetic :: + :: -", "g :: Survived :: arithmetic :: + 1\ndef h :: -", "h :: Survived :: number :: 2 :: 3"),
			"value 0: In `f`, check a result that depends on `return a + 1`\nvalue 2: In `h`, check a result that depends on `return a * 2`\n" +
				"value 1: In `g`, check a result that depends on `return a + 1`\n",
		},
	} {
		t.Run(name, func(t *testing.T) { expectText(t, gapLines(c.report), c.want) })
	}
}
