package e2e

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/testscript"

	"mutbox/internal/config"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
	"mutbox/internal/store"
	"mutbox/reports"
)

// scriptCommands are those that testdata/script/README.md describes.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"status":        positive(2, status),
	"verdicts":      positive(0, verdicts),
	"pick":          positive(2, pick),
	"stage-run":     positive(0, stageRun),
	"nowhere":       positive(2, nowhere),
	"remember":      positive(0, remember),
	"venv":          positive(1, venv),
	"import-image":  positive(2, importImage),
	"pack-programs": positive(2, packPrograms),
	"unprivileged":  positive(0, unprivileged),
	"bait":          positive(2, bait),
	"reached":       reached,
	"unchanged":     unchanged,
	"no-containers": noContainers,
	"sample":        positive(1, unpackSample),
	"namespace":     positive(0, namespace),
	"enforce":       positive(0, enforcePolicies),
	"nothing-left":  positive(0, nothingLeft),
}

// positive wraps a command that cannot be negated with ! and needs some arguments.
func positive(least int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("this command takes no ! and at least %d arguments", least)
		}
		run(ts, args)
	}
}

func status(ts *testscript.TestScript, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func verdictLine(m reports.Located) string {
	return fmt.Sprintf("%s:%d:%d %s %q %s", m.File, m.Location.Start.Line, m.Location.Start.Column, m.MutatorName, m.Replacement, m.Status)
}

func readReport(ts *testscript.TestScript, names []string) *reports.Report {
	name := ".mutbox/report.json.zst"
	if len(names) > 0 {
		name = names[0]
	}
	report, err := reports.Read(strings.NewReader(ts.ReadFile(name)))
	ts.Check(err)
	return report
}

func verdicts(ts *testscript.TestScript, args []string) {
	withPath := len(args) > 0 && args[0] == "-path"
	if withPath {
		args = args[1:]
	}
	mutants := readReport(ts, args).All()
	out := ts.Stdout()
	for _, m := range mutants {
		line := verdictLine(m)
		if withPath && m.Mutbox != nil && m.Mutbox.Path != "" {
			line += " " + m.Mutbox.Path
		}
		fmt.Fprintln(out, line)
	}
}

func pick(ts *testscript.TestScript, args []string) {
	pattern := regexp.MustCompile(args[1])
	found := slices.DeleteFunc(readReport(ts, args[2:]).All(), func(m reports.Located) bool { return !pattern.MatchString(verdictLine(m)) })
	if len(found) != 1 {
		ts.Fatalf("%d mutants match %s, want 1", len(found), pattern)
	}
	ts.Setenv(args[0], found[0].ID)
}

func stageRun(ts *testscript.TestScript, rules []string) {
	cfg, err := config.Load(config.Input{
		Cwd: ts.MkAbs("."), Groups: []config.Group{config.Trust, config.Scope},
		LookupEnv: func(name string) (string, bool) { return ts.Getenv(name), true },
	})
	ts.Check(err)
	tree, err := all.Scan(&cfg.Options)
	ts.Check(err)
	targets, _, err := tree.Mutants(context.Background(), &cfg.Options)
	ts.Check(err)
	report := project.Outline(targets)
	for name, file := range report.Files {
		for i := range file.Mutants {
			m := &file.Mutants[i]
			line := verdictLine(reports.Located{File: name, Mutant: *m})
			m.Status = reports.Killed
			for _, rule := range rules {
				if verdict, pattern, _ := strings.Cut(rule, "="); regexp.MustCompile(pattern).MatchString(line) {
					m.Status = reports.Status(verdict)
				}
			}
		}
	}
	report.Finish()
	opened, err := store.Open(cfg.Root)
	ts.Check(err)
	defer opened.Close()
	ts.Check(opened.SaveReport(report))
}

// nowhere fails if a file in one of the folders, unpacked, matches the pattern.
func nowhere(ts *testscript.TestScript, args []string) {
	unpacker, err := zstd.NewReader(nil)
	ts.Check(err)
	defer unpacker.Close()
	for _, folder := range args[1:] {
		ts.Check(filepath.WalkDir(ts.MkAbs(folder), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(name)
			if err == nil && strings.HasSuffix(name, ".zst") {
				content, err = unpacker.DecodeAll(content, nil)
			}
			if found := regexp.MustCompile(args[0]).Find(content); found != nil {
				ts.Fatalf("%s holds %q", name, found)
			}
			return err
		}))
	}
}

type fingerprintKey struct{}

// fingerprint describes every entry of a script's project but .mutbox.
func fingerprint(work string) (map[string]string, error) {
	entries := map[string]string{}
	err := filepath.WalkDir(filepath.Join(work, "project"), func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == store.Folder {
			return filepath.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(name)
		}
		target, _ := os.Readlink(name)
		entries[name] = fmt.Sprint(info.Mode(), sha256.Sum256(content), target)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && len(entries) == 0 {
		return nil, nil
	}
	return entries, err
}

func remember(ts *testscript.TestScript, _ []string) {
	now, err := fingerprint(ts.Getenv("WORK"))
	ts.Check(err)
	*ts.Value(fingerprintKey{}).(*map[string]string) = now
}

func unchanged(ts *testscript.TestScript, negated bool, _ []string) {
	before := *ts.Value(fingerprintKey{}).(*map[string]string)
	now, err := fingerprint(ts.Getenv("WORK"))
	ts.Check(err)
	if before == nil {
		ts.Fatalf("there was no $WORK/project to compare with")
	}
	both := maps.Clone(before)
	maps.Copy(both, now)
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool { return before[name] == now[name] })
	if negated != (len(changed) > 0) {
		ts.Fatalf("changed, added or removed: %q", changed)
	}
}

func noContainers(ts *testscript.TestScript, negated bool, _ []string) {
	left, err := containersOf(engineOf(ts), strings.Fields(ts.ReadFile(ts.Getenv(pidsVariable)))...)
	ts.Check(err)
	if negated != (len(left) > 0) {
		ts.Fatalf("containers of this script's runs: %+v", left)
	}
}
