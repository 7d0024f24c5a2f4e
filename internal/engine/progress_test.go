package engine

import (
	"fmt"
	"slices"
	"testing"

	"mutbox/internal/judge"
)

type activityLog struct {
	Observer
	lines []string
}

func (l *activityLog) Running(title string) (func(int, int), func()) {
	l.lines = append(l.lines, title)
	return func(done, total int) { l.lines = append(l.lines, fmt.Sprint(done, "/", total)) }, func() { l.lines = append(l.lines, "ended") }
}

func TestGroupsAreShownWhileSomeAreUnderWay(t *testing.T) {
	var log activityLog
	var groups groupProgress
	for _, count := range []judge.GroupCount{{Total: 1}, {Done: 1, Total: 2}, {Done: 2, Total: 2}, {Done: 2, Total: 3}} {
		groups.show(&log, count)
	}
	groups.end()
	groups.end()
	if want := []string{"groups of survivors", "0/1", "1/2", "2/2", "ended", "groups of survivors", "2/3", "ended"}; !slices.Equal(log.lines, want) {
		t.Errorf("got %q, want %q", log.lines, want)
	}
}
