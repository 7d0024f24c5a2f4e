package job

import (
	"testing"
	"time"
)

func TestTheProofGetsTimeAfterASearchThatOverran(t *testing.T) {
	start := time.Now()
	s := suggesting{deadline: start.Add(2 * time.Minute), limit: 2 * time.Minute}
	for searched, want := range map[time.Duration]time.Duration{time.Second: 2 * time.Minute, 3 * time.Minute: 4 * time.Minute} {
		if got := s.proofDeadline(start.Add(searched)).Sub(start); got != want {
			t.Errorf("after a search of %v the proof ends at %v, want %v", searched, got, want)
		}
	}
}
