// Package leftover gathers what a watched run says of the files and variables that its tests leave.
//
// A name is a path in the project, one that starts with ~/ or $TMPDIR/, or a variable such as $MODE.
package leftover

import (
	"slices"
	"time"

	"mutbox/internal/model"
)

// These keep the unsure names small enough for one environment variable.
const maxUnsure, maxNameLength = 200, 500

// Findings are those of one run.
type Findings struct {
	// ByTest has the names that each test left changed.
	ByTest map[string][]string
	// Unsure has the names whose blame several tests share, because the project is too large to read after each test.
	Unsure []string
	// Took is the time that the run spent on looking.
	Took time.Duration
}

// Add blames a test for some names.
func (f *Findings) Add(test string, names ...string) {
	if f.ByTest == nil {
		f.ByTest = map[string][]string{}
	}
	if len(names) > 0 {
		f.ByTest[test] = append(f.ByTest[test], names...)
	}
}

// Doubt notes names whose blame is shared.
func (f *Findings) Doubt(names ...string) {
	for _, name := range names {
		if len(f.Unsure) < maxUnsure && len(name) <= maxNameLength && !slices.Contains(f.Unsure, name) {
			f.Unsure = append(f.Unsure, name)
		}
	}
}

// Sharpen takes a second run that watched only the unsure names. Where that saw no change, the shared blame stays.
func (f *Findings) Sharpen(second Findings) {
	settled := map[string]bool{}
	for _, names := range second.ByTest {
		for _, name := range names {
			settled[name] = true
		}
	}
	for test, names := range f.ByTest {
		f.ByTest[test] = slices.DeleteFunc(names, func(name string) bool { return settled[name] })
	}
	for test, names := range second.ByTest {
		f.Add(test, names...)
	}
}

// Discount takes the time of looking out of the run's. On a busy machine, only part of it was CPU time.
func (f *Findings) Discount(run *model.Outcome) {
	if f.Took < run.Wall {
		run.CPU -= min(f.Took, time.Duration(float64(run.CPU)*float64(f.Took)/float64(run.Wall)))
		run.Wall -= f.Took
	}
}
