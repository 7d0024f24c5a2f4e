package files

import (
	"os"
	"path/filepath"
	"testing"
)

const (
	timedBytecode     = "\xa7\r\r\n\x00\x00\x00\x00"
	uncheckedBytecode = "\xa7\r\r\n\x01\x00\x00\x00"
)

// openPythonSample has the source root/b/lib.py in its model.
func openPythonSample(t *testing.T) (tree *Tree, root string) {
	t.Helper()
	folder := t.TempDir()
	tree, root = openSample(t, folder)
	t.Cleanup(tree.watcher.close)
	tree.config.Keep, tree.config.BytecodeMirror = []string{"__pycache__"}, folder+"/cache/bytecode"
	writeWithFolders(t, root+"/b/lib.py", "")
	must(t, tree.Adopt())
	return tree, root
}

func writeWithFolders(t *testing.T, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(content), 0o644))
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func TestOnlyCheckedBytecodeOutlivesAJob(t *testing.T) {
	tree, root := openPythonSample(t)
	// The folder is there from the second case on, so it must be watched too.
	for _, c := range []struct {
		name, content string
		stays         bool
	}{
		{"lib.cpython-311.pyc", timedBytecode, true},
		{"lib.lifted-6.py311.nbi", timedBytecode, false},
		{"lib.cpython-313.opt-1.pyc", timedBytecode, true},
		{"lib.cpython-311-pytest-9.0.1.pyc", timedBytecode, true},
		{"lib.cpython-311.opt-typeguard4.pyc", timedBytecode, false},
		{"lib.cpython-312.pyc", uncheckedBytecode, false},
		{"generated.cpython-311.pyc", timedBytecode, false},
		{"kernels/lib.cpython-311.pyc", timedBytecode, false},
	} {
		name := root + "/b/__pycache__/" + c.name
		writeWithFolders(t, name, c.content)
		must(t, tree.PutBack())
		if exists(name) != c.stays {
			t.Errorf("%s stays: %v, want %v", c.name, !c.stays, c.stays)
		}
	}
}

func TestACacheThatAServerMadeLastsAsLongAsItDoes(t *testing.T) {
	tree, root := openPythonSample(t)
	index, bytecode := root+"/b/__pycache__/lib.nbi", root+"/b/__pycache__/lib.cpython-311.pyc"
	writeWithFolders(t, index, "the server's")
	writeWithFolders(t, bytecode, timedBytecode)
	must(t, tree.SetBase(nil))
	writeWithFolders(t, index, "a mutant's")
	must(t, tree.PutBack())
	if content, _ := os.ReadFile(index); string(content) != "the server's" {
		t.Errorf("the next job finds %q", content)
	}
	must(t, tree.DropBase())
	must(t, tree.PutBack())
	if exists(index) || !exists(bytecode) {
		t.Errorf("after the server, the cache stays: %v, and the bytecode: %v", exists(index), exists(bytecode))
	}
}

func TestMirroredBytecodeGoesWithItsSource(t *testing.T) {
	tree, root := openPythonSample(t)
	mirror := tree.config.BytecodeMirror + root
	stays := map[string]bool{"/b/lib": true, "/b/generated": false, "/out/deep/generated": false}
	for stem := range stays {
		writeWithFolders(t, root+stem+".py", "")
		writeWithFolders(t, mirror+stem+".cpython-311.pyc", timedBytecode)
	}
	must(t, tree.PutBack())
	for stem, want := range stays {
		if exists(mirror+stem+".cpython-311.pyc") != want {
			t.Errorf("the bytecode of %s stays: %v, want %v", stem, !want, want)
		}
	}
}
