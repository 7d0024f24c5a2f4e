package reports

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"mutbox/internal/testkit"
)

// runScript writes the sample reports into a folder and runs a node test script on them.
func runScript(t *testing.T, script string, env ...string) {
	t.Helper()
	testkit.NodeModules(t)
	unfinished := New()
	unfinished.Files["empty.py"], unfinished.TestFiles["none.py"] = &File{}, &TestFile{}
	samples := map[string]*Report{
		"shop": shopReport(), "hostile": hostileReport(), "large": largeReport(), "foreign": foreignReport(t), "empty": unfinished,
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
