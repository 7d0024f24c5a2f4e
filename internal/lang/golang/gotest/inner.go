package gotest

import (
	"regexp"
	"sync/atomic"
)

// InnerTests records whether any test runs tests of its own, which may be meant to fail. Such a suite gets neither
// -failfast, which would end it early with a pass, nor -skip, which would reach the inner tests too.
type InnerTests struct{ found atomic.Bool }

var startsTests = regexp.MustCompile(`\btesting\.(RunTests|Main|MainStart)\(`)

// Search looks for them in a source file, because a test may hide what they print.
func (t *InnerTests) Search(text string) {
	if startsTests.MatchString(text) {
		t.found.Store(true)
	}
}

// notice takes a run in which a library may have started them.
func (t *InnerTests) notice(r *reader) {
	if r.sawInner {
		t.found.Store(true)
	}
}
