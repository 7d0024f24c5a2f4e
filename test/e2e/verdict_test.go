package e2e

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/reports"
)

var (
	chanceRuns = flag.Int("chance-runs", 0, "judge the flaky suite this often with real chance, in place of once with a fixed pattern")
	firstSeed  = flag.Int("first-seed", 7, "the first of the generated projects")
	seedCount  = flag.Int("seeds", 3, "how many projects to generate")
)

func TestFlakyTestsDetectNothing(t *testing.T) {
	t.Parallel()
	s := newSample(t, "flaky", t.TempDir())
	steady, _ := s.judge("till", "--pytest-args", "tests")
	flags := []string{"till"}
	if *chanceRuns == 0 {
		tally := t.TempDir()
		s.check(os.Chmod(tally, 0o777))
		flags = append(flags, "--workers", "1", "--mount", tally+":/tally:rw", "--pass-env", "TALLY=/tally")
	}
	for run := range max(*chanceRuns, 1) {
		tests, onlyTest := "unsteady tests", map[string]string{"refund": "test_by_chance[60]", "deposit": "test_always_fails"}
		if run%2 == 1 {
			// A failing test brings more baselines, which makes the flaky ones easier to find.
			tests += " --deselect unsteady/test_unsteady.py::test_always_fails"
			delete(onlyTest, "deposit")
		}
		report, output := s.judge(append(flags, "--pytest-args", tests)...)
		s.detectsTheSame(report, steady)
		named := map[string]reports.FlakyTest{}
		for _, test := range report.Mutbox.FlakyTests {
			name, unsteady := strings.CutPrefix(test.Name, "unsteady/test_unsteady.py::")
			named[name] = test
			if !unsteady || test.Failures == 0 || !strings.Contains(output, fmt.Sprintf("%s failed %d of %d runs", test.Name, test.Failures, test.Runs)) {
				t.Errorf("%+v is steady, or the output does not count its failures:\n%s", test, output)
			}
			t.Logf("%s failed %d of %d", name, test.Failures, test.Runs)
		}
		for _, name := range onlyTest {
			if test := named[name]; test.Runs == 0 || name == "test_always_fails" && test.Failures < test.Runs {
				t.Errorf("%s is named as %+v", name, test)
			}
		}
		for _, mutant := range report.All() {
			only := onlyTest[mutant.Mutbox.Function]
			if says := mutant.Status == reports.NoCoverage && strings.HasSuffix(mutant.StatusReason, "::"+only); says != (only != "") {
				t.Errorf("%s says %q; the one test that reaches it is %q", verdictLine(mutant), mutant.StatusReason, only)
			}
		}
	}
}

func TestLoadChangesNoVerdict(t *testing.T) {
	s := newSample(t, "load", t.TempDir())
	first, _ := s.judge("--operators=number,condition")
	if counts := first.Counts(); counts[reports.Timeout] == 0 || counts[reports.Survived] == 0 {
		t.Errorf("got %v, want both timeouts and survivors", counts)
	}
	for _, loops := range []int{2, 0} {
		busy, stop := context.WithCancel(t.Context())
		for range loops {
			go func() {
				for busy.Err() == nil {
					continue
				}
			}()
		}
		report, _ := s.judge("--operators=number,condition")
		stop()
		s.detectsTheSame(report, first)
	}
}

func TestSwitchedPathAgreesWithPlain(t *testing.T) {
	t.Parallel()
	cache := t.TempDir()
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newSample(t, "", cache)
			s.exec(s.python, filepath.Join(testkit.Root(), "scripts", "write_project.py"), strconv.Itoa(seed), ".")
			const operators = "--operators=number,arithmetic,statement_removal,condition"
			switched, _ := s.judge(operators)
			// Behind a shell, pytest is any command: no part of the shim is loaded.
			plain, _ := s.judge(operators, "--flaky-runs", "0", "--", "sh", "-c", "python -m pytest -xq --tb=no")
			s.detectsTheSame(switched, plain)
			all := switched.All()
			others := slices.DeleteFunc(slices.Clone(all), func(m reports.Located) bool { return m.Mutbox.Path == "switched" })
			t.Logf("%d mutants, %d not switched", len(all), len(others))
			if 2*len(others) > len(all) || len(switched.Mutbox.Notices) > 0 {
				t.Errorf("the switch was little used, or a steady suite got notices: %q", switched.Mutbox.Notices)
			}
		})
	}
}

func TestDjangoOnPostgresAgreesWithTheOracle(t *testing.T) {
	t.Parallel()
	python, password := testkit.Django(t), rand.Text()
	s := newSample(t, "django", t.TempDir())
	s.env = append(s.env, "LIBRARY_PORT="+testkit.Postgres(t, password), "LIBRARY_PASSWORD="+password, "PYTEST_PLUGINS=pytest_django.plugin")
	report, _ := s.judge("--network", "host", "--workers", "2", "--operators", "number,arithmetic,boolean", "--report", "json", "-o", "../report.json",
		"--pass-env", "LIBRARY_PORT", "--pass-env", "LIBRARY_PASSWORD", "--pass-env", "PYTEST_PLUGINS")
	if counts := report.Counts(); len(report.Mutbox.FlakyTests) > 0 || counts[reports.Killed] == 0 || counts[reports.Survived] == 0 {
		t.Errorf("got %v, with these tests set aside: %+v", counts, report.Mutbox.FlakyTests)
	}
	for _, mutant := range report.All() {
		if mutant.Mutbox.Path != "switched" {
			t.Errorf("%s took the %s path", verdictLine(mutant), mutant.Mutbox.Path)
		}
	}
	// The shell's process number gives each of the oracle's runs a database of its own.
	t.Log(s.exec(python, filepath.Join(testkit.Root(), "scripts", "oracle.py"), "../report.json", "--test", "MUTBOX_WORKER=$$ '"+python+"' -m pytest -xq --tb=no"))
}
