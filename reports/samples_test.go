package reports

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf16"
)

const priceSource = `"""Prices, in cents."""

FREE_SHIPPING = 5000


def shipping(total):
    # Small orders pay for the parcel.
    if total >= FREE_SHIPPING:
        return 0
    return 499


def label(total):
    return "🛒 é" + format(
        total / 100, ".2f"
    )
`

// mutate adds a mutant that replaces the first old in the file.
func (f *File) mutate(id, operator, old, replacement string, status Status) *Mutant {
	position := func(offset int) Position {
		before := f.Source[:offset]
		lineText := before[strings.LastIndex(before, "\n")+1:]
		return Position{strings.Count(before, "\n") + 1, len(utf16.Encode([]rune(lineText))) + 1}
	}
	at := strings.Index(f.Source, old)
	f.Mutants = append(f.Mutants, Mutant{
		ID: id, MutatorName: operator, Replacement: replacement, Status: status,
		Location: Location{position(at), position(at + len(old))},
	})
	return &f.Mutants[len(f.Mutants)-1]
}

func shopReport() *Report {
	r := New()
	price := &File{Language: "python", Source: priceSource}
	m := price.mutate("3fa9c1d2", "boundary", ">=", ">", Survived)
	m.CoveredBy, m.TestsCompleted, m.Duration = []string{"0", "1"}, 3, 12
	m.Mutbox = &Details{Path: "switched", Verified: true, Check: "group", Function: "shipping", CoveringTests: 3}
	m = price.mutate("3fa9d777", "number", "499", "500", Killed)
	m.CoveredBy, m.KilledBy = []string{"1"}, []string{"1"}
	m.Mutbox = &Details{Path: "plain", Function: "shipping", Failure: "assert 500 == 499"}
	price.mutate("b2000001", "number", "5000", "5001", Timeout).Static = true
	price.mutate("c3000001", "call", "format(\n        total / 100, \".2f\"\n    )", "None", NoCoverage).Mutbox = &Details{Path: "switched"}
	cart := &File{Language: "python", Source: "def add(items, item):\r\n    items.append(item)\r\n    return len(items) + 0\r\n"}
	cart.mutate("d4000001", "statement", "items.append(item)", "pass", Killed)
	cart.mutate("e5000001", "arithmetic", "+", "-", Ignored).StatusReason = "pragma"
	tool := &File{Language: "go", Source: "package tool\n\nvar on = true // `not a string`\n"}
	tool.mutate("f6000001", "boolean", "true", "false", Survived)
	r.Files = map[string]*File{"src/shop/price.py": price, "src/shop/cart.py": cart, "tool.go": tool}
	r.TestFiles["tests/test_price.py"] = &TestFile{[]Test{
		{"0", "tests/test_price.py::test_free_shipping"}, {"1", "tests/test_price.py::test_small_order"},
	}}
	r.Mutbox = &Run{
		Version: "1.0.0", Project: "shop", Date: "2026-03-04T12:00:00Z", Seconds: 14, Verified: 2, Changed: 1, Setup: "python 3.12, pytest · docker · 2 workers",
		Notices: []string{"src/old.py does not parse"}, FlakyTests: []FlakyTest{{"test_clock", 1, 3, ""}, {"test_mail", 3, 3, "no network"}},
	}
	r.Finish()
	return r
}

const hostileText = "</script><!--<script><img src=x onerror=document.title='taken'>\x1b[2J\x1b]0;x\a\u009b2J\u202e\u2066\r" +
	"\n::error::a\n \u00a0::stop-commands::b ##[group]c ##vso[task.x]d {{script}} $1"

// hostileReport has hostileText in every string that a project can choose.
func hostileReport() *Report {
	const h = hostileText
	r := New()
	file := &File{Language: h, Source: "x = ##y" + h}
	m := file.mutate(h, h, "y", "[a]"+h, Survived)
	m.Description, m.StatusReason, m.CoveredBy, m.KilledBy = h, h, []string{"0", h}, []string{"0"}
	m.Mutbox = &Details{Path: h, Check: h, Function: h, Failure: h, Pattern: h, MutatedPattern: h, Outdated: true}
	file.mutate("2", "__proto__", "x", h, Ignored).StatusReason = h
	r.Files["::warning::"+h] = file
	r.Files["__proto__/constructor"] = &File{Language: "python", Source: h}
	r.Files["__proto__/constructor"].mutate("3", "constructor", "img", "", NoCoverage)
	r.TestFiles[h] = &TestFile{[]Test{{"0", h}}}
	r.Mutbox = &Run{
		Version: h, Date: h, Setup: h, Outdated: h, Notices: []string{h}, FlakyTests: []FlakyTest{{"::error::" + h, 1, 2, h}},
		Command: []string{h}, Unjudged: []Unjudged{{File: h, Reason: h}}, Phases: map[string]float64{h: 1},
		Scope: Scope{Paths: []string{h}, Diff: h, Filters: []string{h}},
	}
	r.AddExamples(map[string]string{h: h}, nil)
	r.Finish()
	return r
}

// largeReport has 50,000 mutants: 10,000 in one long file, 5,000 on one line, and the rest in 700 files.
func largeReport() *Report {
	r := New()
	id := 0
	add := func(path string, lines, perLine int) {
		file := &File{Language: "python", Source: strings.Repeat(strings.Repeat("a + ", perLine)+"b\n", lines)}
		for i := range lines * perLine {
			start := Position{i/perLine + 1, i%perLine*4 + 3}
			file.Mutants = append(file.Mutants, Mutant{
				ID: fmt.Sprintf("%08x", id), MutatorName: "arithmetic", Replacement: "-", Status: []Status{Killed, Killed, Killed, Survived}[id%4],
				Location: Location{start, Position{start.Line, start.Column + 1}},
			})
			id++
		}
		r.Files[path] = file
	}
	add("long.py", 5000, 2)
	add("minified.py", 1, 5000)
	for i := range 700 {
		add(fmt.Sprintf("pkg%02d/file%03d.py", i/20, i), 25, 2)
	}
	r.Finish()
	return r
}

func foreignReport(t *testing.T) *Report {
	t.Helper()
	data, err := os.ReadFile("testdata/foreign.json")
	if err != nil {
		t.Fatal(err)
	}
	r, err := Read(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

type fataler interface{ Fatal(...any) }

func written(t fataler, format string, r *Report, packed bool) []byte {
	var out bytes.Buffer
	if err := Write(&out, format, r, packed); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func printed(terminal Terminal, view func(Terminal)) string {
	var out strings.Builder
	terminal.Out = &out
	view(terminal)
	return out.String()
}

// everyView prints all that the terminal can show of a report.
func everyView(r *Report, color bool) string {
	return printed(Terminal{Color: color}, func(t Terminal) {
		t.Summary(r)
		t.Results(r, r.All())
		t.List(r)
		for _, m := range r.All() {
			t.Show(r, m, GapsByMutant(t.OpenGaps(r))(m))
			t.Located(NewDescriber(r), m.File, m, m.ID)
		}
	})
}

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
