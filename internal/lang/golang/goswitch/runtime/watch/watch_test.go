package mutboxwatch

import (
	"slices"
	"testing"
	"time"
)

func TestAWatcherThatIsOutOfTimeWaitsForTheLastTest(t *testing.T) {
	readings := 0
	w := &watcher{read: func() reading { readings++; return nil }, began: time.Now(), spent: time.Hour}
	lastTest = "TestLast"
	t.Cleanup(func() { lastTest = "" })
	w.blame("TestOne")
	w.blame("TestTwo")
	if readings != 0 || !slices.Equal(w.suspects, []string{"TestOne", "TestTwo"}) {
		t.Errorf("it read %d times, and suspects %v", readings, w.suspects)
	}
	if w.blame(lastTest); readings != 1 || w.suspects != nil {
		t.Errorf("in the end it read %d times, and suspects %v", readings, w.suspects)
	}
}
