package reports

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/internal/testkit"
)

// storedReport is what the first release wrote for a run that was narrowed in five ways at once.
func storedReport(t *testing.T) *Report {
	t.Helper()
	file, err := os.Open("testdata/first-release.json")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	r, err := Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAStoredReportCountsNoMoreTestsThanItsSuiteHas(t *testing.T) {
	r := storedReport(t)
	if shown := printed(Terminal{}, func(t Terminal) { t.Show(r, r.Undetected()[0], nil) }); !strings.Contains(shown, "survived after 2 tests") {
		t.Error(shown)
	}
}

// reportWithGaps has a perfect score, and code that the score leaves out.
func reportWithGaps() *Report {
	r := New()
	for _, path := range []string{"src/price.py", "lib/price.py"} {
		r.Files[path] = &File{Language: "python", Source: priceSource}
		r.Files[path].mutate(path[:3], "boundary", ">=", ">", Killed)
	}
	r.Mutbox.Unjudged = []Unjudged{{File: "src/price.py", FirstLine: 13, LastLine: 16, Reason: "its syntax is unknown"}}
	for number := range 6 {
		r.Mutbox.Unjudged = append(r.Mutbox.Unjudged, Unjudged{File: fmt.Sprintf("lib2/old%d.py", number), Reason: "it does not parse"})
	}
	r.Finish()
	return r
}

func reportWithExample() *Report {
	r := shopReport()
	r.AddExamples(map[string]string{"c3000001": "with pytest.raises(ValueError):\n    label('" + strings.Repeat("x", 200) + "')"}, nil)
	return r
}

// outdatedReport has a perfect score, with one verdict from before an edit.
func outdatedReport() *Report {
	r := reportWithGaps()
	r.Mutbox.Unjudged, r.Mutbox.Outdated = nil, "tests/test_price.py"
	r.Files["src/price.py"].Mutants[0].Mutbox = &Details{Outdated: true}
	return r
}

// reportOfEachStatus has one mutant of each status, with that as its ID.
func reportOfEachStatus() *Report {
	r := New()
	r.Files["price.py"] = &File{Language: "python", Source: priceSource}
	for _, status := range statusOrder {
		r.Files["price.py"].mutate(string(status), "boundary", ">=", ">", status)
	}
	r.Finish()
	return r
}

func TestShowSaysWhichVerdictIsOutdated(t *testing.T) {
	r := outdatedReport()
	for _, m := range r.All() {
		shown, want := printed(Terminal{}, func(t Terminal) { t.Show(r, m, nil) }), m.File == "src/price.py"
		if strings.Contains(shown, "killed (outdated)") != want || strings.Contains(shown, stories["outdated"]) != want {
			t.Error(shown)
		}
	}
}

// runScript writes the sample reports into a folder and runs a node test script on them.
func runScript(t *testing.T, script string, env ...string) {
	t.Helper()
	testkit.NodeModules(t)
	unfinished := New()
	unfinished.Files["empty.py"], unfinished.TestFiles["none.py"] = &File{}, &TestFile{}
	samples := map[string]*Report{
		"shop": shopReport(), "hostile": hostileReport(), "large": largeReport(), "foreign": foreignReport(t), "empty": unfinished,
		"stored": storedReport(t), "gaps": reportWithGaps(), "outdated": outdatedReport(), "statuses": reportOfEachStatus(),
		"examples": reportWithExample(),
	}
	dir := t.TempDir()
	for name, r := range samples {
		for _, format := range Formats() {
			if err := os.WriteFile(filepath.Join(dir, name+"."+format), written(t, format, r, false), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	// Reading the scripts here tells go test's cache about them.
	script = filepath.Join("testdata", script)
	for _, path := range []string{script, "testdata/browser.js"} {
		if _, err := os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
	}
	node := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", script)
	node.Env = append(append(os.Environ(), "SAMPLES="+dir), env...)
	out, err := node.CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Fatal(err)
	}
}

func TestJSONFitsTheSchema(t *testing.T) { runScript(t, "schema.test.js") }

func TestJSONRendersInStrykersViewer(t *testing.T) {
	runScript(t, "viewer.test.js", "CHROMIUM="+testkit.Chromium(t))
}

func TestPage(t *testing.T) { runScript(t, "page.test.js", "CHROMIUM="+testkit.Chromium(t)) }

func TestHighlighter(t *testing.T) { runScript(t, "highlight.test.js") }
