package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/store"
	"mutbox/internal/testkit"
	"mutbox/reports"
)

// A sample is a project in a temporary folder, which mutbox judges in Docker.
type sample struct {
	*testing.T
	folder, python string
	env            []string
}

// newSample copies a folder of testdata/verdicts. With no name, the project starts empty.
func newSample(t *testing.T, name, cache string) *sample {
	s := &sample{T: t, python: testkit.Python(t)}
	work, err := filepath.EvalSymlinks(t.TempDir())
	s.check(err)
	s.folder = filepath.Join(work, "project")
	s.check(os.Mkdir(s.folder, 0o755))
	if name != "" {
		s.check(os.CopyFS(s.folder, os.DirFS(filepath.Join("testdata", "verdicts", name))))
	}
	buildCache, err := goCache()
	s.check(err)
	s.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + work, "XDG_CACHE_HOME=" + cache, "GOCACHE=" + buildCache,
		"DOCKER_HOST=" + testkit.Docker(t), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
	}
	return s
}

func (s *sample) check(err error) {
	s.Helper()
	testkit.Must(s.T, err)
}

// exec runs a program in the project, requires success, and returns both its outputs.
func (s *sample) exec(program string, args ...string) string {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), program, args...)
	cmd.Dir, cmd.Env = s.folder, s.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%v: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// judge returns the report and the output of a run.
func (s *sample) judge(args ...string) (*reports.Report, string) {
	s.Helper()
	common := []string{"run", "--no-cache", "--python", s.python, "--pass-env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"}
	output := s.exec("mutbox", slices.Concat(common, args)...)
	report, err := store.LastReport(s.folder)
	s.check(err)
	return report, output
}

// detectsTheSame compares two reports mutant by mutant.
func (s *sample) detectsTheSame(got, want *reports.Report) {
	s.Helper()
	if len(got.All()) != len(want.All()) || len(want.All()) == 0 {
		s.Fatalf("%d mutants, want %d and at least one", len(got.All()), len(want.All()))
	}
	for _, mutant := range got.All() {
		truth, err := want.Find(mutant.ID)
		s.check(err)
		if mutant.Status.Detected() != truth.Status.Detected() {
			s.Errorf("%s %+v by %s, want %s", verdictLine(mutant), *mutant.Mutbox, got.TestNames()[strings.Join(mutant.KilledBy, "")], truth.Status)
		}
	}
}
