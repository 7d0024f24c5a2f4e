package sandbox

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"mutbox/internal/testkit"
)

func privateSnapshotCache(t *testing.T) string {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	dir, err := snapshotCacheDir()
	testkit.Must(t, err)
	return dir
}

// storedEntries gives a file as its content, a symlink as "-> target" and a folder as "".
func storedEntries(t testkit.Fataler, s *Snapshot) map[string]string {
	t.Helper()
	found := map[string]string{}
	for archive := tar.NewReader(s.reader()); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return found
		}
		testkit.Must(t, err)
		content, err := io.ReadAll(archive)
		testkit.Must(t, err)
		if found[header.Name] = string(content); header.Typeflag == tar.TypeSymlink {
			found[header.Name] = "-> " + header.Linkname
		}
	}
}

func TestSnapshotStoresLinksAsLinksAndSkipsSpecialFiles(t *testing.T) {
	privateSnapshotCache(t)
	root, outside := t.TempDir(), t.TempDir()
	testkit.PlantFiles(t, outside, map[string]string{"secret": "planted", "built.so": "binary"})
	files := testkit.PlantFiles(t, root, map[string]string{"src/é a.py": "x = 1\r\n"})
	testkit.Must(t, os.Mkdir(root+"/empty", 0o700))
	testkit.Must(t, os.Symlink(outside+"/secret", root+"/link"))
	testkit.Must(t, syscall.Mkfifo(root+"/fifo", 0o644))

	s, err := TakeSnapshot(root, append(files, "empty", "link", "fifo", "gone"),
		map[string]string{"src/_c/built.so": outside + "/built.so"}, map[string][]byte{"shim/a.py": []byte("shim")})
	testkit.Must(t, err)
	want := map[string]string{
		"project/empty/": "", "project/link": "-> " + outside + "/secret", "project/src/": "", "project/src/é a.py": "x = 1\r\n",
		"project/src/_c/": "", "project/src/_c/built.so": "binary", "tools/shim/": "", "tools/shim/a.py": "shim",
	}
	if got := storedEntries(t, s); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	var notice string
	s.tell(func(text string) { notice = text })
	if !strings.Contains(notice, `"fifo" (not a regular file)`) || !strings.Contains(notice, `"gone"`) {
		t.Errorf("the notice is %q", notice)
	}
}

func TestSnapshotRefusesPathsThatLeaveTheProjectOrCrossALink(t *testing.T) {
	privateSnapshotCache(t)
	base := t.TempDir()
	testkit.PlantFiles(t, base, map[string]string{"secret": "planted", "project/dir/a": "a"})
	root := base + "/project"
	testkit.Must(t, os.Symlink(base, root+"/out"))
	testkit.Must(t, os.Symlink("dir", root+"/in"))
	for _, name := range []string{"../secret", base + "/secret", "out/secret", "in/a"} {
		_, err := TakeSnapshot(root, []string{name}, nil, nil)
		testkit.WantWords(t, err, true, "snapshot")
	}
	_, err := TakeSnapshot(root, []string{"out"}, map[string]string{"out/x": base + "/secret"}, nil)
	testkit.WantWords(t, err, true, "both a file and a folder")
	_, err = TakeSnapshot(root, nil, map[string]string{"x": root + "/in"}, nil)
	testkit.WantWords(t, err, true, "not a regular file")
	_, err = TakeSnapshot(root, nil, nil, map[string][]byte{"../x": nil})
	testkit.WantWords(t, err, true, "not a path inside")
}

func TestOnlyAToolWithAShebangIsExecutable(t *testing.T) {
	tools := entrySet{}
	testkit.Must(t, tools.addContents(map[string][]byte{"script": []byte("#!/bin/sh\n"), "text": []byte("# not a script\n")}))
	if script, text := tools["script"].mode, tools["text"].mode; script != 0o755 || text != 0o644 {
		t.Errorf("the script has mode %o, and the text %o", script, text)
	}
}

func TestSnapshotDigestFollowsContentAlone(t *testing.T) {
	privateSnapshotCache(t)
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.MapOfN(rapid.StringMatching(`([ab]/){0,2}[c-eé ,:]{1,3}`), rapid.String(), 1, 4).Draw(t, "files")
		root, err := os.MkdirTemp(base, "")
		testkit.Must(t, err)
		names := slices.Sorted(slices.Values(testkit.PlantFiles(t, root, files)))
		digest := func(names []string) string {
			s, err := TakeSnapshot(root, names, nil, nil)
			testkit.Must(t, err)
			defer func() { testkit.Must(t, s.Close()) }()
			return s.Digest()
		}
		first, touched := digest(names), filepath.Join(root, rapid.SampledFrom(names).Draw(t, "touched"))
		testkit.Must(t, os.Chtimes(touched, time.Time{}, time.Unix(rapid.Int64Range(1, 1<<31).Draw(t, "mtime"), 0)))
		if digest(rapid.Permutation(names).Draw(t, "order")) != first {
			t.Fatal("a time or the order changed the digest")
		}
		if rapid.Bool().Draw(t, "chmod") {
			testkit.Must(t, os.Chmod(touched, 0o755))
		} else {
			testkit.Must(t, os.WriteFile(touched, []byte(files[strings.TrimPrefix(touched, root+"/")]+"!"), 0o644))
		}
		if digest(names) == first {
			t.Fatal("an edit left the digest as it was")
		}
	})
}

func TestSnapshotIsReusedUnlessDamaged(t *testing.T) {
	cache, root := privateSnapshotCache(t), t.TempDir()
	files := testkit.PlantFiles(t, root, map[string]string{"a": "content"})
	take := func() (*Snapshot, os.FileInfo) {
		s, err := TakeSnapshot(root, files, nil, nil)
		testkit.Must(t, err)
		info, err := os.Stat(filepath.Join(cache, s.Digest()+".tar"))
		testkit.Must(t, err)
		return s, info
	}
	_, first := take()
	if s, second := take(); !os.SameFile(first, second) || s.remade {
		t.Error("an unchanged snapshot was written again")
	}
	testkit.Must(t, os.Truncate(filepath.Join(cache, first.Name()), 515))
	if s, _ := take(); storedEntries(t, s)["project/a"] != "content" || !s.remade {
		t.Error("a damaged snapshot was used, or replaced in silence")
	}
}

func TestOldSnapshotsArePrunedAndStayReadableToTheirRun(t *testing.T) {
	cache, root := privateSnapshotCache(t), t.TempDir()
	testkit.PlantFiles(t, cache, map[string]string{"dead.partial": "", "live.partial": ""})
	testkit.Must(t, os.Chtimes(cache+"/dead.partial", time.Time{}, time.Now().Add(-2*abandonedAfter)))
	var taken []*Snapshot
	for i := range maxCachedSnapshots + 3 {
		s, err := TakeSnapshot(root, testkit.PlantFiles(t, root, map[string]string{"a": fmt.Sprint(i)}), nil, nil)
		testkit.Must(t, err)
		testkit.Must(t, os.Chtimes(filepath.Join(cache, s.Digest()+".tar"), time.Time{}, time.Now().Add(time.Duration(i-60)*time.Minute)))
		taken = append(taken, s)
	}
	left, _ := filepath.Glob(cache + "/*")
	if len(left) != maxCachedSnapshots+1 || !slices.Contains(left, cache+"/live.partial") || slices.Contains(left, cache+"/"+taken[0].Digest()+".tar") {
		t.Errorf("the cache holds %q", left)
	}
	if storedEntries(t, taken[0])["project/a"] != "0" {
		t.Error("a pruned snapshot cannot be read")
	}
}

func TestSnapshotNeedsNoCacheFolder(t *testing.T) {
	root := t.TempDir()
	t.Setenv("HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	s, err := TakeSnapshot(root, testkit.PlantFiles(t, root, map[string]string{"a": "content"}), nil, nil)
	testkit.Must(t, err)
	if got := storedEntries(t, s); got["project/a"] != "content" {
		t.Errorf("got %q", got)
	}
}

func TestSnapshotLimitsNameTheLargestFolder(t *testing.T) {
	privateSnapshotCache(t)
	root := t.TempDir()
	files := testkit.PlantFiles(t, root, map[string]string{"a.py": "x", "data/deep/blob": strings.Repeat("x", 1<<20)})
	s, err := TakeSnapshot(root, files, nil, nil)
	testkit.Must(t, err)
	testkit.Must(t, s.checkFits(2<<20))
	testkit.WantWords(t, s.checkFits(1<<20), true, "--disk", `"data/"`, "--files '!data/**'")

	testkit.Must(t, os.Truncate(root+"/data/deep/blob", MaxSnapshotBytes))
	_, err = TakeSnapshot(root, files, nil, nil)
	testkit.WantWords(t, err, true, "limit of 4GiB", `"data/"`, "--files")

	_, err = TakeSnapshot(root, append(files, slices.Repeat([]string{"many/x"}, MaxSnapshotEntries)...), nil, nil)
	testkit.WantWords(t, err, true, "limit of 500000", `"many/"`, "--files")
}
