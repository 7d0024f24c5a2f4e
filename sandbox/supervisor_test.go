package sandbox

import (
	"runtime"
	"strings"
	"testing"

	"mutbox/internal/fault"
)

func TestTheSupervisorIsCompiledOnceAndNamesAMissingCompiler(t *testing.T) {
	want, err := SupervisorBinary(t.Context(), runtime.GOOS, runtime.GOARCH)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", t.TempDir())
	if got, err := SupervisorBinary(t.Context(), runtime.GOOS, runtime.GOARCH); got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	if _, err := SupervisorBinary(t.Context(), "linux", "arm64"); !strings.Contains(fault.HintOf(err), "install Go") {
		t.Errorf("got %v", err)
	}
}
