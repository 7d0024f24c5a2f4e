package golang

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/internal/lang/langtest"
)

// prepare runs the script as a new box does, and reports whether that compiled anything and left a cache to save.
func prepare(t *testing.T, module, kept string) (compiled, grown bool) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-c", prepareScript, "sh", "go", "list", "-export", "-x", "./...")
	command.Dir, command.Env = module, append(os.Environ(), "GOCACHE="+t.TempDir(), "MUTBOX_GO_KEPT="+kept, standardCache+"=")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return strings.Contains(string(output), "/compile "), os.Remove(filepath.Join(kept, ".grown")) == nil
}

func TestABoxStartsFromWhatTheLastRunBuiltAndDropsWhatIsStale(t *testing.T) {
	module, kept := t.TempDir(), t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(module, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	entries := func() int {
		names, _ := filepath.Glob(filepath.Join(kept, "*", "*"))
		return len(names)
	}
	write("go.mod", "module example.com/one\n")
	write("one.go", "package one\nfunc One() int { return 1 }\n")
	if compiled, grown := prepare(t, module, kept); !compiled || !grown {
		t.Fatalf("the first box compiled: %v, and left a cache: %v", compiled, grown)
	}
	first := entries()

	write("one.go", "package one\nfunc One() int { return 2 - 1 }\n")
	if compiled, grown := prepare(t, module, kept); !compiled || !grown || entries() > first {
		t.Fatalf("after an edit it compiled: %v, and left %d entries for %d: %v", compiled, entries(), first, grown)
	}
	if compiled, grown := prepare(t, module, kept); compiled || grown || entries() > 0 {
		t.Errorf("with no edit it compiled: %v, and left %d entries: %v", compiled, entries(), grown)
	}
}

func TestNoBuildCacheIsKeptForCodeThatMayIncludeFiles(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		kept bool
	}{"more.go": {"package one\n", true}, "cgo.go": {"package one\nimport \"C\"\n", false}, "add_amd64.s": {"", false}} {
		p := langtest.Project(t, Language{}, map[string]string{"go.mod": "module example.com/one\n", "one.go": "package one\n", name: c.text})
		if includes := (&detector{Project: p}).mayIncludeFiles(); includes == c.kept {
			t.Errorf("with %s it says %v", name, includes)
		}
	}
}
