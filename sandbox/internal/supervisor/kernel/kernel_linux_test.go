package kernel

import (
	"os"
	"testing"
	"time"
)

func TestAProcessCannotHideBehindItsName(t *testing.T) {
	got, _ := parseStat(7, []byte("7 (x) Z 1 (y) R 5 7 7 0 -1 0 0 0 0 0 1 2 3 4 20 0 6 0 0 0 2 0\n"))
	want := Process{PID: 7, Parent: 5, Threads: 6, CPU: 30 * time.Millisecond, ReapedCPU: 70 * time.Millisecond, Resident: 2 * int64(os.Getpagesize())}
	if got != want {
		t.Errorf("got %+v", got)
	}
}
