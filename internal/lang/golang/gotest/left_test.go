package gotest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/goswitch"
	"mutbox/internal/testkit"
)

func TestAProgramTellsWhatEachTestLeaves(t *testing.T) {
	source, err := os.ReadFile("testdata/leaving_test.go")
	testkit.Must(t, err)
	watched := goswitch.Watched("a_test.go", string(source), "app/"+goswitch.WatchFolder)
	if got, want := bytes.Count(watched, []byte("\n")), bytes.Count(source, []byte("\n")); got != want {
		t.Errorf("the file has %d lines, want %d", got, want)
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	files := map[string]string{"go.mod": "module app\n\ngo 1.13\n", "old": "", "inner/a_test.go": string(watched)}
	for name, source := range lang.Embedded(goswitch.WatchRuntime) {
		files[goswitch.WatchFolder+"/"+filepath.Base(name)] = string(source)
	}
	testkit.PlantFiles(t, root, files)
	binary := filepath.Join(t.TempDir(), "inner.test")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-o", binary, "./inner")
	build.Dir, build.Env = root, append(os.Environ(), "GOWORK=off", "GOFLAGS=")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	run := func(variables ...string) map[string]string {
		program := exec.CommandContext(t.Context(), binary, "-test.v=test2json")
		program.Dir = filepath.Join(root, "inner")
		program.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}, variables...)
		output, err := program.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		w, got := newWatch(&testProgram{}, nil), map[string]string{}
		for line := range bytes.Lines(output) {
			w.add(line)
		}
		for test, names := range w.ByTest {
			got[test] = regexp.MustCompile(`\d+`).ReplaceAllString(strings.Join(names, " "), "N")
		}
		return got
	}
	want := map[string]string{
		"TestCreates": "inner/made", "TestChanges": "old", "TestRemoves": "inner/made", "TestHome": "~/.rc", "TestFixed": "$TMPDIR/app.lock",
		"TestShared": "$TMPDIR/sharedN/db", "TestVariable": "$MODE", "TestUnsets": "$MODE", "TestProgram": "inner/out",
		"TestPauses": "inner/early", "FuzzSeeds": "inner/seed", "Example": "inner/example",
	}
	if got := run((&watch{last: "Example"}).variables(root)...); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	second := &watch{last: "Example", only: []string{"inner/made", "~/.rc"}}
	want = map[string]string{"TestCreates": "inner/made", "TestRemoves": "inner/made", "TestHome": "~/.rc"}
	if got := run(second.variables(root)...); !reflect.DeepEqual(got, want) {
		t.Errorf("with chosen names: got %v, want %v", got, want)
	}
	if got := run(); len(got) > 0 {
		t.Errorf("a run that is not watched reports %v", got)
	}
}

func TestAFileWithoutTestsIsNotInstrumented(t *testing.T) {
	for _, text := range []string{
		"package a\nfunc TestMain(m *testing.M) {}\nfunc Testify(t *testing.T) {}\nfunc (s suite) TestOne(t *testing.T) {}\nfunc ExampleOf(n int) {}\n",
		"package a\nfunc TestOne(t *testing.T) {",
	} {
		if got := goswitch.Watched("a_test.go", text, "app/watch"); got != nil {
			t.Errorf("got %s", got)
		}
	}
}
