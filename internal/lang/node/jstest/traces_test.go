package jstest

import (
	"encoding/binary"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/model"
	"mutbox/internal/testkit"
)

// reportOf runs a script in a project of one file, and returns what it writes to the supervisor's shared file.
func reportOf(t *testing.T, script string, args ...string) []byte {
	t.Helper()
	const fileSize, lengthAt, reportAt = 256 << 20, 24, 64
	testkit.NodeModules(t)
	shared, err := os.Create(filepath.Join(t.TempDir(), "shared"))
	testkit.Must(t, err)
	defer func() { _ = shared.Close() }()
	testkit.Must(t, shared.Truncate(fileSize))
	script, err = filepath.Abs(script)
	testkit.Must(t, err)
	root, err := filepath.EvalSymlinks(testkit.Plant(t, "old", nil))
	testkit.Must(t, err)
	node := exec.CommandContext(t.Context(), "node", append([]string{script}, args...)...)
	node.Dir, node.ExtraFiles = root, []*os.File{nil, shared}
	node.Env = []string{"PATH=" + os.Getenv("PATH"), "MUTBOX_ROOT=" + root, "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
	if output, err := node.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	start := make([]byte, 1<<20)
	_, err = shared.ReadAt(start, 0)
	testkit.Must(t, err)
	return start[reportAt:][:binary.LittleEndian.Uint64(start[lengthAt:])]
}

func TestTheServerTellsWhatEachTestLeaves(t *testing.T) {
	run := func(only ...string) (map[string]string, []string) {
		got, found := map[string]string{}, readTraces(reportOf(t, "testdata/leaving.cjs", only...)).left
		for id, names := range found.ByTest {
			got[strings.TrimPrefix(id, "a.js::")] = strings.Join(distinct(names), " ")
		}
		return got, found.Unsure
	}
	got, unsure := run()
	testkit.WantNames(t, unsure, "late")
	want := map[string]string{
		"creates": "made", "changes": "old", "removes": "made", "home": "~/.rc", "fixed": "$TMPDIR/myAppCache", "program": "out",
		"variable": "$MODE", "untidy hooks": "fixture", "shared": "$TMPDIR/run-314159/db", "unwatched": "late", "last": "late",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	want = map[string]string{"changes": "old", "home": "~/.rc", "fixed": "$TMPDIR/myAppCache"}
	if got, _ := run("old", "~/.rc", "$TMPDIR/myAppCache"); !reflect.DeepEqual(got, want) {
		t.Errorf("with chosen names: got %v, want %v", got, want)
	}
}

func TestWhatAFileLeavesConcernsOnlyTheFilesAfterIt(t *testing.T) {
	var tests []model.Test
	for id := range strings.FieldsSeq("a::1 b::1 b::2 c::1") {
		tests = append(tests, model.Test{ID: id, File: id[:1]})
	}
	_, all := readTraces([]byte(`{"event":"left","file":"b","left":["out"]}`)).byTest(tests, true)
	for _, test := range tests {
		testkit.WantNames(t, all[test.ID].Left, map[string]string{"b": "out"}[test.File])
	}
	testkit.WantNames(t, slices.Collect(maps.Keys(afterLeavers(tests, all))), "c::1")
}
