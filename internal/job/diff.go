package job

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"mutbox/internal/changes"
	"mutbox/internal/fault"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/reports"
)

// A testDiff is the part of --diff that follows the tests. It adds to the run some mutants of code that has not changed:
// the suspects, which a weakened test may have been the one to detect, and the accepted ones, which a new test may kill.
// The report has such a mutant only if the change has overturned its verdict.
type testDiff struct {
	base        *changes.Base
	differences []changes.Difference
	edits       []project.TestEdit
	// others are the mutants in scope that the change has not selected, in the languages whose tests it edits.
	others             []project.Target
	suspects, accepted map[string]bool
	// atBase has the verdicts that the base is known to give, by the IDs that the mutants have now.
	atBase map[string]baseVerdict
	// overturned are the added mutants that belong in the report, and gone the accepted entries whose code has changed.
	overturned map[string]bool
	gone       []string
	// onlyAdded says that the change itself selected no mutant.
	onlyAdded bool
}

// hides reports whether a mutant is judged only to see whether its verdict is overturned, and that has not been shown.
func (d *testDiff) hides(id string) bool {
	return d != nil && (d.suspects[id] || d.accepted[id]) && !d.overturned[id]
}

func (d *testDiff) weakens() bool {
	return slices.ContainsFunc(d.edits, func(edit project.TestEdit) bool { return edit.Reach != project.NoTest })
}

// compareTests finds what the change does to the tests and to the accepted list. It runs nothing.
func (j *job) compareTests(ctx context.Context) (err error) {
	d := &testDiff{
		suspects: map[string]bool{}, accepted: map[string]bool{}, atBase: map[string]baseVerdict{}, overturned: map[string]bool{},
		onlyAdded: len(j.targets) == 0,
	}
	if d.base, d.differences, err = j.tree.Differences(j.cfg.Choice.Diff); err != nil {
		return err
	}
	d.differences = slices.DeleteFunc(d.differences, func(file changes.Difference) bool { return j.isOwnFile(file.Name) })
	j.diff, d.edits = d, j.tree.TestEdits(d.differences)
	d.overlookGenerated(j.tree)
	list, err := j.cfg.ReadList()
	if err != nil {
		return err
	}
	d.gone = list.Gone(d.differences)
	if at := slices.IndexFunc(d.differences, func(file changes.Difference) bool { return file.Err != nil }); at >= 0 && d.weakens() {
		const reason = "its old text is missing, as in a partial clone, so the changed tests cannot be followed; run git fetch --refetch --no-filter"
		j.tree.Unjudged, d.edits = append(j.tree.Unjudged, reports.Unjudged{File: d.differences[at].Name, Reason: reason}), nil
	}
	if len(d.edits) == 0 || list == nil && !d.weakens() {
		return nil
	}
	if d.others, err = j.otherMutants(ctx); err != nil {
		return err
	}
	for id := range list.Reasons(project.Outline(d.others)) {
		d.accepted[id] = true
	}
	if !d.weakens() {
		d.others = only(d.others, func(id string) bool { return d.accepted[id] })
	}
	return nil
}

// overlookGenerated takes out of the change the untracked files that are neither code nor tests. An installation may
// have made them, and then the base needs them too.
func (d *testDiff) overlookGenerated(tree *project.Tree) {
	tracked, _ := changes.Tracked(tree.Root) // the scan has refused an index that cannot be read
	isTest, generated := map[string]bool{}, map[string]bool{}
	for _, edit := range d.edits {
		isTest[edit.File] = edit.Reach != project.DeselectedTests
	}
	d.differences = slices.DeleteFunc(d.differences, func(file changes.Difference) bool {
		_, isCode := slices.BinarySearch(tree.Code, file.Name)
		generated[file.Name] = file.Before == nil && !tracked[file.Name] && !isCode && !isTest[file.Name]
		return generated[file.Name]
	})
	d.edits = slices.DeleteFunc(d.edits, func(edit project.TestEdit) bool { return generated[edit.File] })
}

func (j *job) otherMutants(ctx context.Context) ([]project.Target, error) {
	// Neither copy's findings concern the change.
	options, tree := j.cfg.Options, *j.tree
	changed := j.targets
	if options.Choice.Shards > 0 {
		options.Choice.Shards = 0
		var err error
		if changed, _, err = tree.Mutants(ctx, &options); err != nil {
			return nil, err
		}
	}
	options.Choice.Diff = ""
	others, _, err := tree.Mutants(ctx, &options)
	if err != nil && !fault.IsRefusal(err) {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(target project.Target) bool {
		return !slices.ContainsFunc(j.diff.edits, func(edit project.TestEdit) bool { return j.mayTest(edit, target.Source.Path) })
	})
	selected, choice := project.Outline(changed).ByID(), j.cfg.Choice
	return only(others, func(id string) bool {
		// Shards may have different caches and so different suspects. The ID alone says whose a mutant is.
		return selected[id].ID == "" && (choice.Shards == 0 || int(crc32.ChecksumIEEE([]byte(id)))%choice.Shards == choice.Shard-1)
	}), nil
}

// mayTest reports whether an edit is in a language that can test a file.
func (j *job) mayTest(edit project.TestEdit, file string) bool {
	return edit.Language == "" || len(j.cfg.Command) > 0 || all.Of(file).Info().Runs(edit.Language)
}

// only returns new targets that have the wanted mutants, but no ignored one.
func only(targets []project.Target, wanted func(id string) bool) (kept []project.Target) {
	for _, target := range targets {
		target.Mutants = slices.DeleteFunc(slices.Clone(target.Mutants), func(m mutators.Mutant) bool { return m.Ignored != "" || !wanted(m.ID) })
		if len(target.Mutants) > 0 {
			kept = append(kept, target)
		}
	}
	return kept
}

// addOthers adds the suspects and the accepted mutants to the job's targets.
func (j *job) addOthers(ctx context.Context) error {
	d := j.diff
	if d.weakens() {
		if err := j.findSuspects(ctx); err != nil {
			return err
		}
	}
	if count := len(d.suspects); count > 0 {
		j.ui.Progress.Line(fmt.Sprintf("changes to %s may have weakened the tests of %s in other code", j.editedFiles(), reports.Plural(count, "mutant")))
	}
	for _, other := range only(d.others, d.hides) {
		at, known := slices.BinarySearchFunc(j.targets, other.Source.Path, func(t project.Target, name string) int { return strings.Compare(t.Source.Path, name) })
		if !known {
			j.targets = slices.Insert(j.targets, at, project.Target{Source: other.Source})
		}
		j.targets[at].Mutants = append(j.targets[at].Mutants, other.Mutants...)
		slices.SortStableFunc(j.targets[at].Mutants, func(a, b mutators.Mutant) int { return a.Start - b.Start })
	}
	return nil
}

func (j *job) editedFiles() string {
	var names []string
	for _, edit := range j.diff.edits {
		if edit.Reach != project.NoTest {
			names = append(names, edit.File)
		}
	}
	return project.SomeOf(names)
}

// findOverturned follows the run. It asks the base about the suspects that are undetected now.
func (j *job) findOverturned(ctx context.Context, results *results) error {
	d := j.diff
	isUndetected := func(id string) bool { return d.suspects[id] && results.verdicts[id].Undetected() }
	err := j.judgeBase(ctx, only(d.others, func(id string) bool { return isUndetected(id) && !d.atBase[id].detected }))
	for id, mutant := range results.mutants {
		switch before := d.atBase[id]; {
		case !d.hides(id):
		case isUndetected(id) && before.detected:
			d.overturned[id], mutant.Mutbox.Lost = true, j.describeLoss(before.killer)
		case isUndetected(id) && (err != nil || before.open):
			d.overturned[id], mutant.Status, mutant.StatusReason = true, reports.Pending, "it has no verdict at "+j.cfg.Choice.Diff
		default:
			d.overturned[id] = mutant.Status.Open() || d.accepted[id] && !mutant.Status.Undetected()
		}
	}
	return err
}

// describeLoss names the test that detected a mutant at the base, and the change that may have weakened it.
func (j *job) describeLoss(killer string) string {
	var tests []string
	for _, edit := range j.diff.edits {
		for _, test := range edit.Tests {
			if strings.Contains(killer, test) {
				return fmt.Sprintf("%s detects it with %s, which has changed in %s", j.cfg.Choice.Diff, test, edit.File)
			}
			tests = append(tests, test+" in "+edit.File)
		}
	}
	if killer == "" {
		return fmt.Sprintf("%s detects it, before the change to %s", j.cfg.Choice.Diff, cmp.Or(project.SomeOf(tests), j.editedFiles()))
	}
	return fmt.Sprintf("%s detects it with %s, before the change to %s", j.cfg.Choice.Diff, killer, j.editedFiles())
}
