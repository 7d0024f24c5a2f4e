package standing

import (
	"mutbox/reports"
)

// Follow returns the last results with each mutant at its place in today's sources. It drops the mutants whose own code
// has changed, and leaves alone a file that cannot be mutated at the moment. The verdicts are no newer than they were.
func Follow(last *reports.Report, project Project) *reports.Report {
	moved := copyOf(last)
	for name, file := range moved.Files {
		if !project.Exists(name) {
			delete(moved.Files, name)
		} else if !project.Holds(name, file.Source) {
			if now := project.Outline(name); now != nil {
				file.Source, file.Mutants = now.Source, relocate(file.Mutants, now, now.Source)
			}
		}
	}
	return moved
}

// keepLosses marks again the mutants that --diff found to be lost, if they are still undetected.
func keepLosses(whole, last *reports.Report) {
	earlier := last.ByID()
	for _, file := range whole.Files {
		for i, mutant := range file.Mutants {
			if then := earlier[mutant.ID].Mutbox; then != nil && mutant.Mutbox != nil && mutant.Status.Undetected() {
				details := *mutant.Mutbox
				details.Lost, file.Mutants[i].Mutbox = then.Lost, &details
			}
		}
	}
}

// Renew returns the standing results after some of their mutants were judged again. Unlike Update, it never lets the run
// stand for the whole: if the sources have changed, the results are outdated even if the run renewed every verdict,
// because there may be new mutants that it did not look for.
func Renew(last, run *reports.Report, project Project) *reports.Report {
	changed := changedFile(last, run)
	whole, _ := withCarried(last, run, project, changed)
	keepLosses(whole, last)
	finish(whole, last, run, unjudgedStill(last, run, project, changed), changed)
	whole.Mutbox.Scope.Shard, whole.Mutbox.Gone = last.Mutbox.Scope.Shard, last.Mutbox.Gone
	return whole
}
