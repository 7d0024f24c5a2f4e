package reports

import (
	"fmt"
	"math"
)

// A Sample says how many of the mutants in scope a run drew.
type Sample struct {
	Size       int `json:"size"`
	Population int `json:"population"`
	Seed       int `json:"seed"`
	// Interval is the 95% confidence interval for the score of all the mutants, in percent. It is nil with nothing to count.
	Interval *[2]float64 `json:"interval,omitempty"`
}

// estimate sets Interval to Wilson's score interval, with the correction for a finite population.
func (s *Sample) estimate(counts Counts) {
	const z = 1.959964
	score, ok := counts.Score()
	if s.Interval = nil; !ok {
		return
	}
	p, width := score/100, 0.0
	if s.Size < s.Population {
		width = z * z * float64(s.Population-s.Size) / float64(s.Population-1) / float64(counts.counted())
	}
	middle, half := (p+width/2)/(1+width), math.Sqrt(width*p*(1-p)+width*width/4)/(1+width)
	s.Interval = &[2]float64{100 * max(0, middle-half), 100 * min(1, middle+half)}
}

func (s *Sample) phrase() string {
	text := fmt.Sprintf("a sample of %d of %s, with seed %d", s.Size, Plural(s.Population, "mutant"), s.Seed)
	// A sample that holds every mutant leaves nothing to estimate.
	if s.Interval != nil && s.Size < s.Population {
		text += fmt.Sprintf("; 95%% interval %.1f%% to %.1f%%", s.Interval[0], s.Interval[1])
	}
	return text
}
