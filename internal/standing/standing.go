// Package standing maintains the standing results: the report in .mutbox/. A run on a part of the project updates that
// part, and keeps the earlier verdicts for the rest.
package standing

import (
	"cmp"
	"reflect"
	"slices"

	"mutbox/reports"
)

// A Project tells what has become of a file since an earlier run.
type Project struct {
	// Exists reports whether the file is still there, or may be.
	Exists func(name string) bool
	// Holds reports whether the file still has this text.
	Holds func(name, text string) bool
	// Outline returns every mutant that any operator makes of the file as it is now, or nil.
	Outline func(name string) *reports.File
}

// Replaces reports whether a run's results take the place of the last ones whole, whatever those are.
func Replaces(run *reports.Report) bool {
	return !run.Mutbox.Scope.Narrowed && run.Mutbox.Scope.Shard == ""
}

// Update returns the standing results after a narrower run: its verdicts, and the last ones for the mutants that it did
// not judge. It changes neither report.
func Update(last, run *reports.Report, project Project) *reports.Report {
	if last.Mutbox == nil || isOnlyAShard(last) || sameScope(last.Mutbox.Scope, run.Mutbox.Scope) {
		return run
	}
	changed := changedFile(last, run)
	whole, carried := withCarried(last, run, project, changed)
	unjudged := unjudgedStill(last, run, project, changed)
	// A filter such as --ignore is how the user leaves out code that cannot be judged. Naming other code does not.
	if carried == 0 && (len(unjudged) == 0 || !slices.Equal(last.Mutbox.Scope.Filters, run.Mutbox.Scope.Filters)) {
		return run
	}
	finish(whole, last, run, unjudged, changed)
	return whole
}

// withCarried returns a copy of the run with the last verdicts that it lacks, and counts those.
func withCarried(last, run *reports.Report, project Project, changed string) (whole *reports.Report, carried int) {
	whole = copyOf(run)
	for name, old := range last.Files {
		carried += carry(whole, name, old, project, changed != "")
	}
	return whole, carried
}

// unjudgedStill returns the code that the last results could not judge, and that the run has not either.
func unjudgedStill(last, run *reports.Report, project Project, changed string) []reports.Unjudged {
	return slices.DeleteFunc(slices.Clone(last.Mutbox.Unjudged), func(u reports.Unjudged) bool {
		return !project.Exists(u.File) || run.Files[u.File] != nil && (u.FirstLine == 0 || changed != "")
	})
}

// finish completes the record of results that two runs have made.
func finish(whole, last, run *reports.Report, unjudged []reports.Unjudged, changed string) {
	earlier := reports.Run{Unjudged: unjudged}
	record := whole.Mutbox
	record.Scope, record.Sources, record.Outdated = scopeOf(last, run), "", cmp.Or(changed, last.Mutbox.Outdated)
	record.Examples = last.Mutbox.Examples
	whole.AddTests(last.TestFiles)
	if changed == "" {
		earlier.Notices, earlier.FlakyTests = last.Mutbox.Notices, last.Mutbox.FlakyTests
	}
	record.AddFindings(&earlier)
	whole.TakeBackFlakyKills()
	record.Verified = 0
	for _, mutant := range whole.All() {
		if mutant.Mutbox != nil && mutant.Mutbox.Verified {
			record.Verified++
		}
	}
	whole.Finish()
}

// changedFile returns a file that differs between what two runs saw, or "".
func changedFile(last, run *reports.Report) string {
	if last.Mutbox.Inputs == nil || run.Mutbox.Inputs == nil {
		// Only an earlier release leaves them out.
		return "mutbox itself"
	}
	return last.Mutbox.Inputs.Changed(run.Mutbox.Inputs)
}

// outdate marks a verdict as one from before the sources changed.
func outdate(mutant *reports.Mutant) {
	details := *cmp.Or(mutant.Mutbox, &reports.Details{})
	details.Outdated = true
	mutant.Mutbox = &details
}

// isOnlyAShard reports whether a report is one shard's, which is meant for merge and is no result by itself.
func isOnlyAShard(report *reports.Report) bool {
	return report.Mutbox.Scope.Shard != "" && !report.Mutbox.Scope.Mixed
}

// sameScope counts any two diffs as the same scope, since each covers the whole change that the user is working on.
func sameScope(a, b reports.Scope) bool {
	if a.Diff != "" && b.Diff != "" {
		a.Diff = b.Diff
	}
	if a.Sample != nil && b.Sample != nil && a.Sample.Size == b.Sample.Size && a.Sample.Seed == b.Sample.Seed {
		a.Sample = b.Sample
	}
	a.Narrowed = b.Narrowed
	return reflect.DeepEqual(a, b)
}

func copyOf(run *reports.Report) *reports.Report {
	whole, record := reports.New(), *run.Mutbox
	whole.Mutbox, whole.Thresholds = &record, run.Thresholds
	whole.AddTests(run.TestFiles)
	for name, file := range run.Files {
		whole.Files[name] = &reports.File{Language: file.Language, Source: file.Source, Mutants: slices.Clone(file.Mutants)}
	}
	return whole
}

// carry copies into whole the verdicts that it lacks from one file of the last results, and returns how many.
func carry(whole *reports.Report, name string, old *reports.File, project Project, outdated bool) (count int) {
	file, earlier := whole.Files[name], old.Mutants
	switch {
	case file == nil && (len(earlier) == 0 || !project.Exists(name)):
		return 0
	case file == nil:
		file = &reports.File{Language: old.Language, Source: old.Source}
		whole.Files[name] = file
	case file.Source != old.Source:
		earlier = relocate(earlier, project.Outline(name), file.Source)
	}
	at := map[string]int{}
	for i, mutant := range file.Mutants {
		at[mutant.ID] = i
	}
	for _, mutant := range earlier {
		if outdated {
			outdate(&mutant)
		}
		switch i, known := at[mutant.ID]; {
		case !known:
			file.Mutants = append(file.Mutants, mutant)
		case file.Mutants[i].Status == reports.Pending && !mutant.Status.Open() && mutant.Status != reports.Ignored:
			// The narrower run was cut short.
			file.Mutants[i] = mutant
		default:
			continue
		}
		count++
	}
	return count
}

// relocate moves mutants to their places in a file's new text. It drops those whose own code has changed.
func relocate(mutants []reports.Mutant, now *reports.File, source string) (moved []reports.Mutant) {
	if now == nil || now.Source != source {
		return nil
	}
	current := map[string]reports.Mutant{}
	for _, mutant := range now.Mutants {
		current[mutant.ID] = mutant
	}
	for _, mutant := range mutants {
		if same, exists := current[mutant.ID]; exists {
			mutant.Location, mutant.Replacement = same.Location, same.Replacement
			moved = append(moved, mutant)
		}
	}
	return moved
}

// scopeOf keeps the last scope if the run stayed inside it. A shard is still named, so that nobody gates on it before the merge.
func scopeOf(last, run *reports.Report) reports.Scope {
	mixed := reports.Scope{Mixed: true, Shard: run.Mutbox.Scope.Shard}
	if mixed.Shard != "" || last.Mutbox.Scope.Mixed {
		return mixed
	}
	known := map[string]bool{}
	for _, mutant := range last.All() {
		known[mutant.ID] = true
	}
	if slices.ContainsFunc(run.All(), func(mutant reports.Located) bool { return !known[mutant.ID] }) {
		return mixed
	}
	scope := last.Mutbox.Scope
	if scope.Sample != nil {
		sample := *scope.Sample // Finish writes its interval.
		scope.Sample = &sample
	}
	return scope
}
