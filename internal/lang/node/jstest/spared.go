package jstest

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"mutbox/internal/model"
)

// After an edit, a baseline runs only the test files that may notice it. The others are listed as they were kept, and
// notes stand in for what a run of them would show.

// notes are what a baseline has learnt of the suite, besides its traces.
type notes struct {
	// Test and Load are the times of the slowest parts, and WarmTest that of the slowest test in the best run.
	Test     time.Duration `json:"test"`
	Load     time.Duration `json:"load"`
	WarmTest time.Duration `json:"warmTest"`
	// Start is the usual CPU time of a test file besides its tests, in the start that has the last word.
	Start        time.Duration `json:"start"`
	WholeIsCheap bool          `json:"wholeIsCheap,omitempty"`
	RefusesReuse bool          `json:"refusesReuse,omitempty"`
	// IsUnsure is that of residue.
	IsUnsure bool `json:"unsure,omitempty"`
}

// keptNotes returns nil if a plan leaves out no file, so that its own run shows all.
func keptNotes(plan model.Plan) *notes {
	var kept notes
	if len(plan.Spared) == 0 || json.Unmarshal(plan.Notes, &kept) != nil {
		return nil
	}
	return &kept
}

func (r *Runner) notes(found codeMap) []byte {
	text, _ := json.Marshal(notes{ // it holds only text and numbers
		Test: r.slowest.test, Load: r.slowest.load, WarmTest: r.warmTest, Start: found.start,
		WholeIsCheap: found.wholeIsCheap, RefusesReuse: r.kept.trust == reuseNever, IsUnsure: r.staying.IsUnsure,
	})
	return text
}

// recall adds the kept notes to what the files that ran have shown.
func (r *Runner) recall(kept *notes) {
	r.slowest = parts{max(r.slowest.test, kept.Test), max(r.slowest.load, kept.Load)}
	r.staying.IsUnsure = r.staying.IsUnsure || kept.IsUnsure
}

func sparedFiles(plan model.Plan) []string {
	files := make([]string, len(plan.Spared))
	for i, test := range plan.Spared {
		files[i] = test.Listed.File
	}
	return distinct(files)
}

// withSpared lists the tests that were left out among those that ran. Files keep the order of their names where they had it.
func withSpared(traced model.Outcome, spared []model.KeptTest) model.Outcome {
	ran := traced.Tests
	traced.Tests, traced.Traces = nil, maps.Clone(traced.Traces)
	if traced.Traces == nil {
		traced.Traces = map[string]model.Trace{}
	}
	for _, test := range spared {
		if _, hasRun := traced.Traces[test.Test]; hasRun {
			continue
		}
		for len(ran) > 0 && ran[0].File < test.Listed.File && (len(traced.Tests) == 0 || traced.Tests[len(traced.Tests)-1].File != test.Listed.File) {
			file := ran[0].File
			for ; len(ran) > 0 && ran[0].File == file; ran = ran[1:] {
				traced.Tests = append(traced.Tests, ran[0])
			}
		}
		if traced.Tests, traced.Traces[test.Test] = append(traced.Tests, test.Listed), test.Trace; test.Program != nil {
			traced.Load = slices.Concat(traced.Load, test.Program.Load)
		}
	}
	traced.Tests, traced.Load = append(traced.Tests, ran...), distinct(traced.Load)
	return traced
}

// markFiles gives the first test of each file what ran outside all files, which any of them may have caused.
// It pins the readers, since any edit may fail them.
func markFiles(traced model.Outcome, reading readers) {
	seen := map[string]bool{}
	for _, test := range traced.Tests {
		trace := traced.Traces[test.ID]
		if trace.Pinned = reading.isAny || reading.tests[test.File]; !seen[test.File] && len(traced.Load) > 0 {
			trace.Program = &model.Program{Load: traced.Load}
		}
		traced.Traces[test.ID], seen[test.File] = trace, true
	}
}

func filesOf(tests []model.Test) map[string]bool {
	files := map[string]bool{}
	for _, test := range tests {
		files[test.File] = true
	}
	return files
}
