package jstest

import (
	"os/exec"
	"testing"
)

func TestALargeDiffWaitsAndThenReadsAsUsual(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not installed")
	}
	if output, err := exec.CommandContext(t.Context(), "node", "testdata/lazy-diffs.cjs").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
