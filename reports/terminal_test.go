package reports

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSummary(t *testing.T) {
	expectText(t, printed(Terminal{}, func(t Terminal) { t.Summary(shopReport()) }), strings.ReplaceAll(`1. In 'shipping', test 'if total >= FREE_SHIPPING' with both sides equal
src/shop/price.py:8  survived  boundary  3fa9c1d2
  -     if total >= FREE_SHIPPING:
  +     if total > FREE_SHIPPING:
  run by test_free_shipping and 2 more

2. Add a test that enters 'def label(total)'
src/shop/price.py:14  not covered  call  c3000001
  -     return "🛒 é" + format(
  -         total / 100, ".2f"
  -     )
  +     return "🛒 é" + None

3. Check a result that depends on 'var on = true'
tool.go:3  survived  boolean  f6000001
  - var on = true // 'not a string'
  + var on = false // 'not a string'

flaky or failing tests, which kill nothing:
  test_clock  failed 1 of 3 runs
  test_mail  always fails (3 runs): no network

score 50.0%  2 killed · 1 timed out · 2 survived · 1 not covered · 1 ignored · 14 s
2 verified · 1 changed
next: mutbox show 3fa9c · mutbox report --open
`, "'", "`"))
}

func TestSummaryOfAnUnfinishedRun(t *testing.T) {
	r := New()
	r.Files["a"] = &File{Mutants: []Mutant{{Status: Pending}}}
	expectText(t, printed(Terminal{}, func(t Terminal) { t.Summary(r) }),
		"no score  1 pending\nincomplete: no verdict for 1 mutant\nnext: mutbox report --open\n")
}

func TestSummaryIsCut(t *testing.T) {
	r := largeReport()
	for _, terminal := range []Terminal{{Width: 80, Height: 24}, {Width: 20, Height: 50}, {}} {
		out := printed(terminal, func(t Terminal) { t.Summary(r) })
		shown, rows := strings.Count(out, "  arithmetic  "), 0
		for text := range strings.Lines(out) {
			rows += 1 + max(len([]rune(text))-2, 0)/max(terminal.Width, 1)
		}
		if terminal.Height > 0 && (rows >= terminal.Height || shown < 2) || terminal.Height == 0 && shown != maxInSummary {
			t.Errorf("%+v: %d mutants in %d rows", terminal, shown, rows)
		}
		if want := fmt.Sprintf("… and %d more gaps: mutbox gaps\n", len(terminal.OpenGaps(r))-shown); !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

func TestResults(t *testing.T) {
	headings := regexp.MustCompile(`(?m)^\S+:\d+  .*  (\w+)$`)
	for all, want := range map[bool]string{
		false: "3fa9c1d2 c3000001 f6000001 ",
		true:  "d4000001 e5000001 b2000001 3fa9c1d2 3fa9d777 c3000001 f6000001 ",
	} {
		got := ""
		for _, match := range headings.FindAllStringSubmatch(printed(Terminal{}, func(t Terminal) {
			t.Results(shopReport(), map[bool][]Located{true: shopReport().All(), false: shopReport().Undetected()}[all])
		}), -1) {
			got += match[1] + " "
		}
		expectText(t, got, want)
	}
}

func TestList(t *testing.T) {
	expectText(t, printed(Terminal{}, func(t Terminal) { t.List(shopReport()) }), `src/shop/cart.py:2:5  statement  d4000001  items.append(item) → pass
src/shop/cart.py:3:23  arithmetic  e5000001  + → -  ignored: pragma
src/shop/price.py:3:17  number  b2000001  5000 → 5001
src/shop/price.py:8:14  boundary  3fa9c1d2  >= → >
src/shop/price.py:10:12  number  3fa9d777  499 → 500
src/shop/price.py:14:21  call  c3000001  format( total / 100, ".2f" ) → None
tool.go:3:10  boolean  f6000001  true → false
7 mutants in 3 files · 1 ignored
`)
}

func TestShow(t *testing.T) {
	r := shopReport()
	show := func(index int) string {
		return printed(Terminal{}, func(t Terminal) { t.Show(r, r.All()[index], nil) })
	}
	expectText(t, show(3), `src/shop/price.py:8  survived  boundary  3fa9c1d2


    def shipping(total):
        # Small orders pay for the parcel.
  -     if total >= FREE_SHIPPING:
  +     if total > FREE_SHIPPING:
            return 0
        return 499


function   shipping
verdict    survived after 3 tests in 12 ms
how        switched on in a warm process, and run against the tests that may see it
           checked in a group: the whole suite passed with this and other undetected mutants written in
run by     tests/test_price.py::test_free_shipping
           tests/test_price.py::test_small_order
           and 1 more
`)
	if want := "killed by  tests/test_price.py::test_small_order\nfailure    assert 500 == 499\n"; !strings.Contains(show(4), want) {
		t.Errorf("no %q in:\n%s", want, show(4))
	}
}

func TestAMutantWithNoTestsSaysWhy(t *testing.T) {
	r := shopReport()
	if out := printed(Terminal{}, func(t Terminal) { t.Show(r, r.All()[5], nil) }); !strings.Contains(out, "how        coverage, measured") {
		t.Errorf("an uncovered mutant is said to have run:\n%s", out)
	}
	r.Files["tool.go"].Mutants[0].Static = true
	if out := printed(Terminal{}, func(t Terminal) { t.Results(r, r.Undetected()) }); !strings.Contains(out, "\n  the code runs while its module loads\n") {
		t.Errorf("no word on the import-time survivor:\n%s", out)
	}
}

func TestLongCodeIsCut(t *testing.T) {
	body := strings.Repeat("call()\n", 49) + "call()"
	file := &File{Source: strings.Repeat("é", 9000) + body + strings.Repeat("é", 9000)}
	file.mutate("1", "block", body, "pass", Survived)
	r := New()
	r.Files["a"] = file
	out := printed(Terminal{}, func(t Terminal) { t.Results(r, r.Undetected()) })
	if len(out) > 1000 || !strings.Contains(out, "  - … 44 more lines\n") || !strings.Contains(out, "épassé") || strings.Contains(out, `\x`) {
		t.Error(out)
	}
}

var (
	ourColor   = regexp.MustCompile("\x1b\\[[0-9;]+m")
	activeText = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]|(?m:^[\s\pZ]*::)|##(vso)?\[`)
)

func expectInert(t fataler, out string) {
	if found := activeText.FindString(out); found != "" {
		t.Fatal(fmt.Sprintf("%q is live in %q", found, out))
	}
}

func TestColorAddsOnlyColor(t *testing.T) {
	colored := everyView(shopReport(), true)
	if !strings.Contains(colored, "\x1b[31;1;7m>=\x1b[0m") {
		t.Errorf("the change is not marked in %q", colored)
	}
	expectText(t, ourColor.ReplaceAllString(colored, ""), everyView(shopReport(), false))
}

func TestHostileTextStaysText(t *testing.T) {
	if len(activeText.FindAllString(hostileText, -1)) < 10 {
		t.Fatal("the sample is not hostile")
	}
	r := hostileReport()
	var log strings.Builder
	NewProgress(&log, false, false).Line(hostileText)
	for _, out := range []string{everyView(r, false), ourColor.ReplaceAllString(everyView(r, true), ""), log.String()} {
		expectInert(t, out)
		if !strings.Contains(out, `\x1b[2J\x1b]0;x\x07\u009b2J\u202e`) {
			t.Errorf("the text is not spelled out in %q", out)
		}
	}
	expectInert(t, string(written(t, "json", r, false)))
}

func TestPrintable(t *testing.T) {
	const ordinary = "tests/a.py::test_é[🛒]\n\t## heading\n"
	expectText(t, Printable(ordinary), ordinary)
	expectText(t, Printable("a\r\nb\rc\xff"), "a\nb\\x0dc\\xff")
	piece := rapid.SampledFrom([]string{":", "#", "[", "vso", " ", "\u2003", "\n", "\r", "\x1b", "\u0085", "\u202e", "\xc2", "\x9b", "a"})
	rapid.Check(t, func(t *rapid.T) {
		once := Printable(strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), ""))
		expectInert(t, once)
		if twice := Printable(once); twice != once {
			t.Fatalf("%q became %q", once, twice)
		}
	})
}
