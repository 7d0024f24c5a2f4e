package config

import (
	"cmp"

	"mutbox/internal/fault"
)

// maxSeed is the largest whole number that every reader of JSON keeps exact.
const maxSeed = 1<<53 - 1

// Rounds says what mutbox rounds draws.
type Rounds struct {
	// Count is 0 if Forever is set.
	Count   int
	Forever bool
	// Least and Most bound the number of mutants that a round asks for.
	Least, Most int
	Seed        int
	SeedGiven   bool
}

// settleRounds lets the stronger source win where two options answer one question.
func (l *loader) settleRounds() error {
	r := &l.config.Rounds
	r.SeedGiven = l.sources["seed"] != FromDefault
	forever, err := l.beats(r.Forever, "forever", "rounds")
	if r.Forever = forever; forever {
		r.Count = 0
	}
	fixed, clash := l.beats(r.Least > 0, "mutations", "mru")
	if fixed {
		r.Most = r.Least
	} else {
		r.Least = 1
	}
	return cmp.Or(err, clash)
}

// beats reports whether an option is on, and from a stronger source than its rival.
func (l *loader) beats(on bool, name, rival string) (bool, error) {
	if on && l.sources[name] == l.sources[rival] {
		return false, fault.Refuse("--%s and --%s exclude each other", name, rival).WithHint("keep one of them")
	}
	return on && l.sources[name] > l.sources[rival], nil
}
