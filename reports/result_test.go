package reports

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAResultHasMutisFieldsBesideOurs(t *testing.T) {
	file := &File{Source: "x = 'é' + y\n"}
	m := file.mutate("3fa9", "arithmetic", "+", "-", Timeout)
	encoded, err := json.Marshal(NewDescriber(&Report{Files: map[string]*File{"a.py": file}}).Result("a.py", *m, NoExitCode))
	const want = `{"file":"a.py","id":"3fa9","mutatorName":"arithmetic","replacement":"-",` +
		`"location":{"start":{"line":1,"column":9},"end":{"line":1,"column":10}},"status":"Timeout","mutbox":{"verified":false,"cached":false},` +
		`"operator":"arithmetic","description":"+ → -","line":1,"column":9,"original":"+","mutated":"-",` +
		`"diff":"--- a/a.py\n+++ b/a.py\n@@ -1,1 +1,1 @@\n-x = 'é' + y\n+x = 'é' - y\n","probe_result":"killed","probe_exit_code":-1}`
	if got := strings.ReplaceAll(string(encoded), `\u002b`, "+"); err != nil || got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAResultsDiffIsAPatch(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("no git")
	}
	for _, c := range []struct{ path, source, old, replacement string }{
		{"a.py", priceSource, ">=", ">"},
		{"a.py", priceSource, "format(\n        total / 100, \".2f\"\n    )", "None"},
		{"a.py", priceSource, "return 0", "if x:\n            pass"},
		{"a.py", "a\r\nb\r\nc\r\n", "b", "d"},
		{"a.py", "a\nb", "b", "c"},
		{"a.py", "a\nb", "a", ""},
		{"a.py", "a\nb\n", "a\n", ""},
		{"a.py", "a", "a", ""},
		{"a \"b\"\n--- é.py", "a\n", "a", "b"},
	} {
		file, folder := &File{Source: c.source}, t.TempDir()
		m := file.mutate("0", "any", c.old, c.replacement, Survived)
		diff := NewDescriber(&Report{Files: map[string]*File{c.path: file}}).Result(c.path, *m, 0).Diff
		path := filepath.Join(folder, c.path)
		if err := os.WriteFile(path, []byte(c.source), 0o600); err != nil {
			t.Fatal(err)
		}
		git := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
		git.Dir, git.Stdin = folder, strings.NewReader(diff)
		output, err := git.CombinedOutput()
		if got, _ := os.ReadFile(path); err != nil || string(got) != strings.Replace(c.source, c.old, c.replacement, 1) {
			t.Errorf("%q gives %q: %v %s", diff, got, err, output)
		}
	}
}
