package cache

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/store"
	"mutbox/sandbox"
)

// A Recall is one run's use of the cache, for one suite. What it stores and returns has its secrets masked.
type Recall struct {
	// Unusable names an entry that could not be read, if there was one.
	Unusable error

	folder Folder
	state  *State
	unmask func(string) string
	// own is the entry of exactly this state, and related has the comparisons with others, the last used first.
	own      *entry
	related  []*comparison
	recorder *recorder
	// sources says for each offer which entry it came from.
	sources map[string]*comparison
	// base is the entry whose baseline was kept, if there is one.
	base *comparison
}

// Recall reads the entries that may have verdicts for a state. unmask gives a stored test's ID its secrets back.
func (f Folder) Recall(state *State, unmask func(string) string) (*Recall, error) {
	r := &Recall{folder: f, state: state, unmask: unmask, sources: map[string]*comparison{}}
	var others []*entry
	r.own, others, r.Unusable = f.find(state)
	if err := state.findUnits(append([]*entry{r.own}, others...)); err != nil {
		return nil, err
	}
	for _, other := range others {
		c, err := compare(other, state)
		if err != nil {
			return nil, err
		}
		r.related = append(r.related, c)
	}
	return r, nil
}

// A Known is what an entry holds for some mutants.
type Known struct {
	// Records has their verdicts, and the quarantined tests.
	Records  []model.Record
	Baseline model.Baseline
	Notices  []string
	// Complete says that no verdict is missing.
	Complete bool
}

// Known returns the verdicts that hold without a look at the tests.
func (r *Recall) Known(mutants []*model.Mutant) Known {
	known := r.own.known(mutants, true)
	for _, c := range r.related {
		if !known.Complete && c.isIdle() {
			if same := c.known(mutants, false); same.Complete {
				return same
			}
		}
	}
	return known
}

func (e *entry) known(mutants []*model.Mutant, isOwn bool) Known {
	known := Known{Baseline: model.Baseline{Runner: e.Runner}, Notices: e.Notices}
	for _, m := range mutants {
		if stored, found := e.Verdicts[m.ID]; found && !stored.Status.Open() && (isOwn || !stored.Exact) {
			known.Records = append(known.Records, model.Record{Mutant: m.ID, Verdict: stored.verdict()})
		}
	}
	known.Complete = len(known.Records) == len(mutants)
	for _, test := range e.Quarantined {
		known.Records = append(known.Records, model.Record{Quarantined: new(model.Quarantine(test))})
	}
	for _, test := range e.Tests {
		known.Baseline.Tests = append(known.Baseline.Tests, model.Test{ID: test.ID, Name: test.Name, File: test.File})
	}
	return known
}

func (s storedVerdict) verdict() model.Verdict {
	s.Cached = true
	return model.Verdict(s.VerdictV1)
}

// Recording returns the runner that the run must use, so that its verdicts can be saved.
func (r *Recall) Recording(runner lang.Runner) lang.Runner {
	r.recorder = newRecorder(runner, r.state)
	return r.recorder
}

// Expect tells the runner which of these mutants are likely to keep their verdicts. It needs Recording.
func (r *Recall) Expect(mutants []*model.Mutant) {
	settled := map[string]model.VerdictStatus{}
	for _, c := range append([]*comparison{unchanged(r.own, r.state)}, r.related...) {
		// A new file may use the code in any way, and only the baseline shows whether it is opened.
		if c.spoiler != "" || slices.ContainsFunc(c.added, c.mayBeAnything) {
			continue
		}
		for _, m := range mutants {
			stored := c.Verdicts[m.ID]
			isFinal := stored.Status == model.CompileError || (stored.Status.Detected() || stored.Status.Undetected()) && stored.Path == model.PathSwitched
			if isFinal && c.holds(m, stored) {
				settled[m.ID] = stored.Status
			}
		}
	}
	r.recorder.settled = settled
}

// MayOffer reports whether Offers could have any.
func (r *Recall) MayOffer() bool {
	return slices.ContainsFunc(r.related, func(c *comparison) bool { return c.spoiler == "" })
}

// Offers returns the earlier verdicts for which no code that ran with the mutant has changed. It needs the baseline,
// and opened is what that has opened. Of several verdicts, it takes the one with the fewest affected tests.
func (r *Recall) Offers(mutants []*model.Mutant, opened sandbox.Opened) map[string]model.Offer {
	r.recorder.mu.Lock()
	defer r.recorder.mu.Unlock()
	offers := map[string]model.Offer{}
	for _, c := range r.related {
		changes := c.changesAfter(r.recorder, opened, r.unmask)
		if changes == nil {
			continue
		}
		for _, m := range mutants {
			stored, found := c.Verdicts[m.ID]
			other, offered := offers[m.ID]
			if found && !stored.Status.Open() && (!offered || len(changes.Affected) < len(other.Affected)) && c.holds(m, stored) {
				offers[m.ID], r.sources[m.ID] = model.Offer{Verdict: stored.verdict(), Changes: changes}, c
			}
		}
	}
	r.addReaders(mutants, offers)
	return offers
}

// Cause says which change cost the verdicts of the last entry, or "" if there is none.
func (r *Recall) Cause() string {
	if len(r.related) == 0 {
		return ""
	}
	last := r.related[0]
	if last.spoiler != "" {
		return last.spoiler
	}
	causes := slices.Compact(slices.Sorted(slices.Values(last.causes)))
	switch len(causes) {
	case 0:
		return ""
	case 1:
		return causes[0]
	case 2:
		return causes[0] + " and " + causes[1]
	}
	return fmt.Sprintf("%s and %d other files", causes[0], len(causes)-1)
}

// A Run is what the engine found. It must have finished the suite, so that each verdict has had its checks.
type Run struct {
	Baseline model.Baseline
	Records  []model.Record
	Notices  []string
	Opened   sandbox.Opened
	// Resumed has the mutants whose verdicts came from the journal, which does not say what they rest on.
	Resumed map[string]bool
	// Kept is the baseline for later runs, if there is one, and Mask hides the secrets in it.
	Kept *model.KeptBaseline
	Mask func(string) string
}

// Save adds a run to the state's entry.
func (r *Recall) Save(run Run) (err error) {
	e := &entry{
		Version: formatVersion, Surroundings: r.state.surroundings, Units: r.state.units, Files: maps.Clone(r.state.files),
		Runner: run.Baseline.Runner, Notices: run.Notices, Quarantined: r.own.Quarantined, Verdicts: r.own.Verdicts,
		Common: union(r.own.Common, r.recorder.common),
	}
	if !r.recorder.traced {
		e.Common.add(anyCode)
	}
	for _, test := range run.Baseline.Tests {
		recorded := r.recorder.test(r.unmask(test.ID))
		e.Tests = append(e.Tests, storedTest{test.ID, test.Name, test.File, test.Function, recorded.status, recorded.calls, recorded.ever})
	}
	for name, described := range e.Files {
		described.Read = run.Opened.Incomplete || run.Opened.Names[name]
		e.Files[name] = described
	}
	e.inherit(r.own, func(same set) set { return same })
	for c := range r.addRecords(e, run) {
		e.inherit(c.entry, c.today)
	}
	if c := r.base; c != nil {
		// Tests that did not run again, or not backwards, still read those files and share those units.
		e.inherit(c.entry, c.today)
		e.Common.addAll(c.today(c.Common))
	}
	sameID := func(a, b storedTest) bool { return a.ID == b.ID }
	if r.base != nil && r.base.entry == r.own && slices.EqualFunc(e.Tests, r.own.Tests, sameID) {
		e.Baseline = r.own.Baseline // its scope may be wider
	} else if run.Kept != nil && r.state.Units.Regions != nil {
		if e.Baseline, err = r.state.store(run.Kept, run.Mask); err != nil {
			return err
		}
	}
	r.own = e
	return r.folder.save(r.state, e)
}

// addRecords returns the entries whose verdicts were kept.
func (r *Recall) addRecords(e *entry, run Run) map[*comparison]bool {
	used := map[*comparison]bool{}
	for _, record := range run.Records {
		id, verdict := record.Mutant, record.Verdict
		if record.Quarantined != nil {
			if !e.isQuarantined(record.Quarantined.Test) {
				e.Quarantined = append(e.Quarantined, store.QuarantineV1(*record.Quarantined))
			}
			continue
		}
		stored := storedVerdict{VerdictV1: store.VerdictV1(verdict), Exact: run.Resumed[id]}
		verdict.Killer = r.unmask(verdict.Killer)
		stored.Uses, stored.Cached, stored.Changed = r.recorder.uses(id, verdict), false, false
		if earlier, had := e.Verdicts[id]; had && verdict.Cached {
			stored.Uses, stored.Exact = union(stored.Uses, earlier.Uses), cmp.Or(stored.Exact, earlier.Exact)
		} else if c := r.sources[id]; c != nil && verdict.Cached {
			stored.Uses, used[c] = union(stored.Uses, c.today(c.Verdicts[id].Uses)), true
		}
		e.Verdicts[id] = stored
	}
	// A test that is now quarantined may have killed mutants outside this run's scope.
	maps.DeleteFunc(e.Verdicts, func(_ string, stored storedVerdict) bool {
		return stored.Status.Open() || stored.Killer != "" && e.isQuarantined(stored.Killer)
	})
	return used
}

func (e *entry) isQuarantined(id string) bool {
	return slices.ContainsFunc(e.Quarantined, func(test store.QuarantineV1) bool { return test.Test == id })
}

// inherit adds the files and the calls that an older entry's verdicts rest on.
func (e *entry) inherit(old *entry, today func(set) set) {
	for name, described := range e.Files {
		if old.Files[name].Read {
			described.Read = true
			e.Files[name] = described
		}
	}
	ever := make(map[string]set, len(old.Tests))
	for _, test := range old.Tests {
		ever[test.ID] = test.Ever
	}
	for i, test := range e.Tests {
		e.Tests[i].Ever = union(test.Ever, today(ever[test.ID]))
	}
}
