package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mutbox/internal/fault"
	"mutbox/reports"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func content(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

func open(t testing.TB, root string) *Store {
	t.Helper()
	s, err := Open(root)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if !fault.IsRefusal(err) || !strings.Contains(err.Error(), words) || fault.HintOf(err) == "" {
		t.Fatalf("got %v, want a refusal with a hint that says %q", err, words)
	}
}

func TestStoreIgnoresItselfInGit(t *testing.T) {
	root := t.TempDir()
	open(t, root)
	if got := content(t, filepath.Join(root, Folder, ".gitignore")); got != "*\n" {
		t.Errorf(".gitignore holds %q", got)
	}
}

func TestSecondRunIsRefusedUntilTheFirstEnds(t *testing.T) {
	root := t.TempDir()
	first, second := open(t, root), open(t, root)
	must(t, first.Lock())
	wantRefusal(t, second.Lock(), "another mutbox run")
	must(t, first.Close())
	must(t, second.Lock())
}

func TestReportSurvivesSavingAndLoading(t *testing.T) {
	root := t.TempDir()
	_, err := LastReport(root)
	wantRefusal(t, err, "no run has left a report")
	if _, err := os.Lstat(filepath.Join(root, Folder)); err == nil {
		t.Error("looking for a report made the folder")
	}
	report := reports.New()
	report.Files["a.py"] = &reports.File{Language: "python", Source: "x = 1\r\n"}
	report.Finish()
	s := open(t, root)
	must(t, s.SaveReport(report))
	loaded, err := LastReport(root)
	must(t, err)
	if got := loaded.Files["a.py"].Source; got != "x = 1\r\n" {
		t.Errorf("source came back as %q", got)
	}
	if !strings.HasPrefix(content(t, s.path(htmlReport)), "\x28\xb5\x2f\xfd") {
		t.Error("the HTML report is not packed with zstd")
	}
	must(t, s.WriteFile(jsonReport, []byte("{")))
	_, err = LastReport(root)
	wantRefusal(t, err, "cannot be read")
}

func TestLinkedStoreIsRefused(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(root, Folder)))
	_, err := Open(root)
	wantRefusal(t, err, "not a folder")
	_, err = LastReport(root)
	wantRefusal(t, err, "not a folder")
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("wrote %v through the link", entries)
	}
}

func TestPlantedFilesAreReplacedAndNeverFollowed(t *testing.T) {
	plants := map[string]func(name, victim string) error{
		"link out":    func(name, victim string) error { return os.Symlink(victim, name) },
		"link within": func(name, _ string) error { return os.Symlink("bystander", name) },
		"hard link":   func(name, victim string) error { return os.Link(victim, name) },
		"fifo":        func(name, _ string) error { return syscall.Mkfifo(name, 0o600) },
		"folder":      func(name, _ string) error { return os.MkdirAll(filepath.Join(name, "inner"), 0o700) },
	}
	for kind, plant := range plants {
		t.Run(kind, func(t *testing.T) {
			root, victim := t.TempDir(), filepath.Join(t.TempDir(), "victim")
			dir := filepath.Join(root, Folder)
			must(t, os.Mkdir(dir, 0o700))
			must(t, os.WriteFile(victim, []byte("untouched"), 0o600))
			must(t, os.WriteFile(filepath.Join(dir, "bystander"), []byte("untouched"), 0o600))
			names := []string{".gitignore", lockFile, journalFile, jsonReport, htmlReport, "baseline.log"}
			for _, name := range names {
				must(t, plant(filepath.Join(dir, name), victim))
			}
			_, err := LastReport(root)
			wantRefusal(t, err, "cannot be read")

			s := open(t, root)
			must(t, s.Lock())
			journal, earlier, notice, err := OpenJournal[int](s, "key", true)
			must(t, err)
			if len(earlier) > 0 || notice == "" {
				t.Errorf("resumed %v with notice %q", earlier, notice)
			}
			must(t, errors.Join(journal.Append(1), journal.Close(), s.WriteFile("baseline.log", []byte("log")), s.SaveReport(reports.New())))

			for _, name := range []string{victim, filepath.Join(dir, "bystander")} {
				if got := content(t, name); got != "untouched" {
					t.Errorf("%s now holds %q", name, got)
				}
			}
			for _, name := range names {
				if info, err := os.Lstat(filepath.Join(dir, name)); err != nil || !info.Mode().IsRegular() {
					t.Errorf("%s is still planted", name)
				}
			}
		})
	}
}

func TestLockSweepsHalfWrittenReports(t *testing.T) {
	s := open(t, t.TempDir())
	leftover := s.path(".report.json.zst.ABCDEFGH.tmp")
	must(t, os.WriteFile(leftover, nil, 0o600))
	must(t, s.Lock())
	if _, err := os.Lstat(leftover); err == nil {
		t.Error("the leftover is still there")
	}
}

func TestOutputIsWholeOrAsBefore(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{root, t.TempDir()} {
		name := filepath.Join(dir, "new", "out.json")
		must(t, WriteOutput(root, name, writing("old")))
		must(t, os.Chmod(name, 0o750))
		broken := errors.New("broken")
		err := WriteOutput(root, name, func(w io.Writer) error { return errors.Join(writing(strings.Repeat("x", 1<<20))(w), broken) })
		entries, _ := os.ReadDir(filepath.Dir(name))
		if !errors.Is(err, broken) || content(t, name) != "old" || len(entries) != 1 {
			t.Errorf("a failed write gave %v and left %v", err, entries)
		}
		must(t, WriteOutput(root, name, writing("new")))
		if info, _ := os.Stat(name); content(t, name) != "new" || info.Mode().Perm() != 0o750 {
			t.Errorf("got %q with mode %v", content(t, name), info.Mode())
		}
		wantRefusal(t, WriteOutput(root, filepath.Dir(name), writing("x")), "is a folder")
	}
}

func TestOutputFollowsTheUsersLinksButNotTheProjects(t *testing.T) {
	root, outside, users := t.TempDir(), t.TempDir(), t.TempDir()
	victim := filepath.Join(outside, "out.json")
	must(t, os.WriteFile(victim, []byte("untouched"), 0o600))
	for _, dir := range []string{root, users} {
		must(t, os.Symlink(outside, filepath.Join(dir, "folder")))
		must(t, os.Symlink(victim, filepath.Join(dir, "file")))
	}
	must(t, os.Symlink(root, filepath.Join(users, "project")))

	wantRefusal(t, WriteOutput(root, "folder/out.json", writing("x")), "cannot be used")
	wantRefusal(t, WriteOutput(root, filepath.Join(users, "project/folder/out.json"), writing("x")), "cannot be used")
	must(t, WriteOutput(root, "file", writing("replaced")))
	if content(t, victim) != "untouched" || content(t, filepath.Join(root, "file")) != "replaced" {
		t.Error("a link of the project was followed")
	}
	for _, name := range []string{"folder/out.json", "file"} {
		must(t, WriteOutput(root, filepath.Join(users, name), writing(name)))
		if content(t, victim) != name {
			t.Errorf("the user's link %s was not followed", name)
		}
	}
}

func TestOutputReachesTheUsersPipe(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer reader.Close()
	must(t, WriteOutput(t.TempDir(), pipe, writing("piped")))
	if got, _ := io.ReadAll(reader); string(got) != "piped" {
		t.Errorf("read %q", got)
	}
}
