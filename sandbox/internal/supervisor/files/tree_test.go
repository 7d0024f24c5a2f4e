package files

import (
	"archive/tar"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type failer interface {
	Helper()
	Fatal(args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openSample makes folder/root, and folder/outside for its symlinks to point at.
func openSample(t failer, folder string) (tree *Tree, root string) {
	root = folder + "/root"
	must(t, os.MkdirAll(folder+"/outside/b", 0o755))
	must(t, os.WriteFile(folder+"/outside/a", []byte("precious"), 0o644))
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range []string{"a", "b/a", "b/b/a", "c/a"} {
		must(t, w.WriteHeader(&tar.Header{Name: "project/" + name, Mode: 0o644, Size: int64(len(name)), ModTime: time.Unix(1e9, 0)}))
		_, _ = w.Write([]byte(name))
	}
	must(t, w.WriteHeader(&tar.Header{Name: "project/c/b", Typeflag: tar.TypeSymlink, Linkname: folder + "/outside"}))
	must(t, w.WriteHeader(&tar.Header{Name: "project/c/b/planted", Mode: 0o644}))
	must(t, w.Close())
	store, err := os.Create(folder + "/store")
	must(t, err)
	tree, err = Open(Config{Copies: map[string]string{"project": root}, Store: store}, &archive)
	must(t, err)
	return tree, root
}

func describe(folder string) map[string]string {
	found := map[string]string{}
	_ = filepath.Walk(folder, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			found[name] = err.Error()
			return nil
		}
		found[name], _ = os.Readlink(name)
		if info.Mode().IsRegular() {
			content, _ := os.ReadFile(name)
			found[name] = string(content)
		}
		found[name] += " " + info.Mode().String()
		return nil
	})
	delete(found, folder+"/store")
	return found
}

func expect(t failer, folder string, want map[string]string) {
	t.Helper()
	if got := describe(folder); !maps.Equal(got, want) {
		t.Fatal(fmt.Sprintf("got  %.2000s\nwant %q", fmt.Sprintf("%q", got), want))
	}
}

func writeThroughMapping(name string) {
	file, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	if info, _ := file.Stat(); info.Size() > 0 {
		mapped, _ := syscall.Mmap(int(file.Fd()), 0, 1, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
		mapped[0]++
		_ = syscall.Munmap(mapped)
	}
}

// meddle does random things below root. Those that fail just do not happen.
func meddle(t *rapid.T, root string, actions ...string) {
	draw := func() (name string, mode fs.FileMode) {
		name = root + "/" + strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3).Draw(t, "path"), "/")
		if parent, _ := filepath.EvalSymlinks(filepath.Dir(name)); parent != filepath.Dir(name) {
			return root + "/d", fs.ModeIrregular
		}
		if info, err := os.Lstat(name); err == nil {
			mode = info.Mode().Type()
		} else if errors.Is(err, syscall.ENOTDIR) { // os.RemoveAll would wait forever on a parent that is a pipe
			return root + "/d", fs.ModeIrregular
		}
		return name, mode
	}
	actions = append(actions, "write", "map", "disguise", "remove", "rename", "mkdir", "symlink", "chmod")
	for _, action := range rapid.SliceOfN(rapid.SampledFrom(actions), 0, 12).Draw(t, "actions") {
		name, kind := draw()
		switch {
		case action == "write" && kind == 0:
			_ = os.WriteFile(name, []byte(rapid.StringN(0, 5, -1).Draw(t, "text")), 0o600)
		case action == "map" && kind == 0:
			writeThroughMapping(name)
		case action == "disguise" && kind == 0:
			if info, err := os.Stat(name); err == nil {
				_, _ = os.WriteFile(name, make([]byte, info.Size()), 0), os.Chtimes(name, info.ModTime(), info.ModTime())
			}
		case action == "chmod" && kind&^fs.ModeDir == 0:
			_ = os.Chmod(name, 0o710)
		case action == "remove":
			_ = os.RemoveAll(name)
		case action == "rename":
			other, _ := draw()
			_ = os.Rename(name, other)
		case action == "mkdir":
			_ = os.Mkdir(name, 0o750)
		case action == "symlink":
			_ = os.Symlink(root+"/../outside", name)
		case action == "fifo":
			_ = syscall.Mkfifo(name, 0o600)
		}
	}
}

func TestAnyChangeIsPutBack(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	temp, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	rapid.Check(t, func(t *rapid.T) {
		folder, err := os.MkdirTemp(temp, "")
		must(t, err)
		tree, root := openSample(t, folder)
		defer tree.watcher.close()
		if blind := rapid.IntRange(0, 3).Draw(t, "blind"); blind == 3 {
			tree.watcher.close()
		}
		jobs := func(want map[string]string) {
			for range 3 {
				meddle(t, root, "fifo")
				must(t, tree.PutBack())
				expect(t, folder, want)
			}
		}
		pristine := describe(folder)
		jobs(pristine)
		meddle(t, root)
		must(t, tree.SetBase(nil))
		jobs(describe(folder))
		must(t, tree.DropBase())
		jobs(pristine)
	})
}

func TestChangesThatRaiseNoEventOfTheirOwn(t *testing.T) {
	for name, change := range map[string]func(root string){
		"through a hard link": func(root string) {
			must(t, os.Link(root+"/b/a", root+"/link"))
			must(t, os.WriteFile(root+"/link", []byte("changed"), 0))
		},
		"after the queue overflows": func(root string) {
			for i := range 20_000 {
				must(t, os.Chmod(root+[]string{"/a", "/c/a"}[i%2], 0o644))
			}
			must(t, os.Remove(root+"/b/a"))
		},
		"to the root itself": func(root string) { must(t, os.RemoveAll(root)) },
	} {
		t.Log(name)
		folder := t.TempDir()
		tree, root := openSample(t, folder)
		pristine := describe(folder)
		change(root)
		must(t, tree.PutBack())
		expect(t, folder, pristine)
	}
}

func TestEachVersionOfAFileHasALaterSecond(t *testing.T) {
	tree, root := openSample(t, t.TempDir())
	second := func(name string) int64 {
		info, err := os.Stat(root + name)
		must(t, err)
		return info.ModTime().Unix()
	}
	last := time.Now().Unix()
	lay := func() error { return tree.Lay(root+"/b/a", []byte("B/A")) }
	remove := func() error { must(t, os.RemoveAll(root+"/b")); return tree.PutBack() }
	for i, change := range []func() error{lay, tree.PutBack, lay, remove, lay, tree.PutBack} {
		must(t, change())
		if second("/b/a") <= last {
			t.Errorf("version %d has %d after %d", i, second("/b/a"), last)
		}
		last = second("/b/a")
	}
	if second("/a") != 1e9 {
		t.Error("an untouched file has a new time")
	}
}

func TestNothingIsWrittenThroughASymlink(t *testing.T) {
	folder := t.TempDir()
	tree, root := openSample(t, folder)
	if err := tree.Lay(root+"/c/b/a", []byte("mutant")); err == nil {
		t.Error("laid a file below a symlink")
	}
	must(t, tree.PutBack())
	must(t, tree.Lay(root+"/c/b", []byte("mutant")))
	must(t, tree.PutBack())
	if got := describe(folder + "/outside"); len(got) != 3 || !strings.HasPrefix(got[folder+"/outside/a"], "precious") {
		t.Errorf("outside is now %q", got)
	}
}
