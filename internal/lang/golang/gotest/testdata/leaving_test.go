package inner

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var shared string

func TestMain(m *testing.M) {
	if os.Getenv("AS_CHILD") == "" {
		shared, _ = os.MkdirTemp("", "shared")
	}
	os.Exit(m.Run())
}

func write(parts ...string) { os.WriteFile(filepath.Join(parts...), []byte("x"), 0o644) }

func TestCreates(*testing.T)    { write("made") }
func TestChanges(_ *testing.T)  { write("..", "old") }
func TestRemoves(t *testing.T)  { os.Remove("made") }
func TestHome(t *testing.T)     { write(os.Getenv("HOME"), ".rc") }
func TestFixed(t *testing.T)    { write(os.TempDir(), "app.lock") }
func TestShared(t *testing.T)   { write(shared, "db") }
func TestVariable(t *testing.T) { os.Setenv("MODE", "fast") }
func TestUnsets(t *testing.T)   { os.Unsetenv("MODE") }
func TestRandom(t *testing.T)   { write(os.TempDir(), "app3141592653") }
func TestProgram(t *testing.T)  { exec.Command("mkdir", "out").Run() }

func TestPauses(t *testing.T) {
	write("early")
	t.Parallel()
}

func TestTidy(t *testing.T) {
	write(t.TempDir(), "file")
	t.Setenv("MODE", "slow")
	write("brief")
	t.Cleanup(func() { os.Remove("brief") })
	t.Run("calls another", TestEmpty)
	TestEmpty(nil)
}

func TestEmpty(*testing.T) {}

func TestChildPrintsNothingMore(t *testing.T) {
	child := exec.Command(os.Args[0], "-test.run=TestEmpty")
	child.Env = append(os.Environ(), "AS_CHILD=1")
	if output, _ := child.Output(); string(output) != "PASS\n" {
		t.Fatalf("%q", output)
	}
}

func FuzzSeeds(f *testing.F) {
	f.Add(1)
	f.Fuzz(func(*testing.T, int) { write("seed") })
}

func Example() {
	write("example")
	fmt.Println("done")
	// Output: done
}
