package job

import (
	"bytes"
	"slices"
	"sync"

	"mutbox/internal/changes"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/reports"
)

// A view is the project at one time, as far as a later turn must know it to tell what has changed.
type view struct {
	inputs *reports.Inputs
	// texts has each input's contents. Those of a data file are left empty, since no edit to it can be told from another.
	texts    map[string][]byte
	unjudged []reports.Unjudged
	// failing has the names of the tests that may fail without holding up a turn.
	failing map[string]bool
}

// look takes a view of the project. It reads only the files that differ from an earlier view, which may be nil.
func (t *turn) look(earlier *view) *view {
	now, before := &view{inputs: t.inputs, texts: map[string][]byte{}, unjudged: t.tree.Unjudged}, &reports.Inputs{}
	if earlier != nil {
		before = earlier.inputs
	}
	for _, data := range []map[string]string{t.inputs.Data, t.inputs.Ignored} {
		for name := range data {
			now.texts[name] = []byte{}
		}
	}
	for name, digest := range t.inputs.Code {
		if before.Code[name] == digest {
			now.texts[name] = earlier.texts[name]
		} else {
			raw, _ := t.tree.ReadInput(name) // one that cannot be read counts as empty
			now.texts[name] = append([]byte{}, raw...)
		}
	}
	return now
}

// choose narrows the turn's targets to the mutants whose verdicts may have changed since an earlier view: the undetected
// ones, those of changed functions, and those whose killers have changed. With no view, it takes all that are outdated.
func (t *turn) choose(seen *view, owed map[string]bool) {
	verdicts := t.moved.ByID()
	mayDiffer := t.changedSince(seen, verdicts)
	t.inScope, t.whole = map[string]bool{}, true
	for i, target := range t.targets {
		differs := mayDiffer(target)
		t.targets[i].Mutants = slices.DeleteFunc(target.Mutants, func(m mutators.Mutant) bool {
			status := verdicts[m.ID].Status
			stands := !status.Open() && !status.Undetected() && (status == reports.Ignored) == (m.Ignored != "") && !owed[m.ID] && !differs(m)
			t.inScope[m.ID], t.whole = true, t.whole && !stands
			return stands
		})
	}
	t.targets = slices.DeleteFunc(t.targets, func(target project.Target) bool { return len(target.Mutants) == 0 })
}

func (t *turn) changedSince(seen *view, verdicts map[string]reports.Located) func(project.Target) func(mutators.Mutant) bool {
	if seen == nil {
		isStale := t.last != nil && (t.last.Mutbox.Inputs == nil || t.last.Mutbox.Inputs.Changed(t.inputs) != "")
		isOutdated := func(m mutators.Mutant) bool {
			return isStale || verdicts[m.ID].Mutbox == nil || verdicts[m.ID].Mutbox.Outdated
		}
		return func(project.Target) func(mutators.Mutant) bool { return isOutdated }
	}
	var differences []changes.Difference
	for _, name := range seen.inputs.AllChanged(t.inputs) {
		differences = append(differences, changes.Difference{Name: name, Before: seen.texts[name], After: t.view.texts[name]})
	}
	edits := t.tree.TestEdits(differences)
	for i, edit := range edits {
		if edit.HasTests {
			t.savedTests = append(t.savedTests, edit.File)
		}
		if edit.Reach == project.DeselectedTests {
			edits[i].Reach = project.AnyTest
		}
	}
	tests := sync.OnceValue(func() []model.Test { return testsIn(t.moved, t.masking()) })
	byLanguage := map[mutators.Language]func(id string) bool{}
	return func(target project.Target) func(mutators.Mutant) bool {
		source := target.Source
		if byLanguage[source.Language] == nil {
			own := slices.DeleteFunc(slices.Clone(edits), func(edit project.TestEdit) bool { return !t.mayTest(edit, source.Path) })
			byLanguage[source.Language] = weakenedTests(own, tests())
		}
		isEdited := func(mutators.Mutant) bool { return false }
		if old := seen.texts[source.Path]; !bytes.Equal(old, t.view.texts[source.Path]) {
			before, _ := mutators.Decode(source.Path, old) // with nil, all of the file is new
			isEdited = project.ChangedSince(before, source)
		}
		return func(m mutators.Mutant) bool {
			verdict, killer := verdicts[m.ID], ""
			if len(verdict.KilledBy) > 0 {
				killer = verdict.KilledBy[0]
			}
			return isEdited(m) || verdict.Status.Detected() && byLanguage[source.Language](killer)
		}
	}
}
