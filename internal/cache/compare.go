package cache

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A comparison says what has changed between an entry and today's state.
type comparison struct {
	*entry
	now *State
	// spoiler names a change that may matter to every verdict. causes has the files of the other changes.
	spoiler string
	causes  []string
	// added and removed are the paths that have come and gone, and unread the edited files that nothing opened.
	added, removed, unread []string
	definitions
	// changed has the names of the units that differ, and stale those of them that the entry's sets can hold.
	changed map[string]bool
	stale   set
	// moved gives each unit of the entry its place in today's sets, or -1.
	moved []int
}

// compare finds all that can be known before a test has run.
func compare(old *entry, now *State) (*comparison, error) {
	c := &comparison{entry: old, now: now, changed: map[string]bool{}}
	for _, part := range slices.Sorted(maps.Keys(now.surroundings)) {
		if old.Surroundings[part] != now.surroundings[part] {
			c.spoil(part)
			return c, nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now.files)) {
		if before, existed := old.Files[name]; !existed {
			c.added = append(c.added, name)
			c.compareFile(name, file{Read: now.files[name].Frame == ""}, now.files[name])
		} else if before.Digest != now.files[name].Digest {
			if !before.Read {
				c.unread = append(c.unread, name)
			}
			c.compareFile(name, before, now.files[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old.Files)) {
		if _, stays := now.files[name]; !stays {
			c.removed = append(c.removed, name)
			c.compareFile(name, old.Files[name], file{})
		}
	}
	if err := c.followMentions(); err != nil {
		return nil, err
	}
	c.placeUnits()
	return c, nil
}

// unchanged is the comparison of a state with its own entry.
func unchanged(own *entry, now *State) *comparison {
	c := &comparison{entry: own, now: now, changed: map[string]bool{}}
	c.placeUnits()
	return c
}

func (c *comparison) spoil(cause string) {
	if c.spoiler == "" {
		c.spoiler = cause
	}
}

// compareFile takes a file that differs. One that does not exist has no digest.
func (c *comparison) compareFile(name string, before, after file) {
	isFolder := func(f file) bool { return f.Digest == folderDigest }
	switch {
	case strings.HasPrefix(before.Digest, linkDigest) || strings.HasPrefix(after.Digest, linkDigest) || c.now.IsSettings(name):
		// The kernel names the target of a link that is opened, and never the link.
		c.spoil(name)
	case isFolder(before) && after.Digest == "" || isFolder(after) && before.Digest == "" || !before.Read:
	case before.Frame != after.Frame:
		c.spoil(name)
	default:
		c.causes = append(c.causes, name)
		for _, units := range []map[string]string{before.Units, after.Units} {
			for unit := range units {
				if before.Units[unit] != after.Units[unit] {
					c.noteChange(name, unit, before.Units[unit] != "" && after.Units[unit] != "")
				}
			}
		}
		// What is not followed by calls may see any of a file's text, such as a comment or the number of a line.
		if !holdsTests(before) && !holdsTests(after) {
			c.stale.add(anyCode)
		}
	}
}

func holdsTests(f file) bool {
	for unit := range f.Units {
		if isOfTests(unit) {
			return true
		}
	}
	return false
}

func (c *comparison) placeUnits() {
	c.moved = make([]int, len(c.Units))
	for i, unit := range c.Units {
		var stays bool
		if c.moved[i], stays = c.now.index[unit]; !stays {
			c.moved[i] = -1
		}
	}
	c.markStale()
}

func (c *comparison) markStale() {
	for i, unit := range c.Units {
		if !c.changed[unit] {
			continue
		}
		if c.stale.add(i); isOfTests(unit) {
			c.stale.add(anyTest)
		} else {
			c.stale.add(anyCode)
		}
	}
}

// today returns a set of the entry as one of today's state.
func (c *comparison) today(old set) (now set) {
	for member := range old.members() {
		if member < len(c.moved) && c.moved[member] >= 0 {
			now.add(c.moved[member])
		}
	}
	return now
}

// isIdle reports whether only files that nothing reads were edited, so that no test needs to run.
func (c *comparison) isIdle() bool {
	return c.spoiler == "" && len(c.causes)+len(c.added)+len(c.removed) == 0
}

// mayBeAnything reports whether a new file holds more than units. If it is opened, it may then be settings or data.
func (c *comparison) mayBeAnything(name string) bool { return c.now.files[name].Frame != "" }

// finish takes today's baseline, and what that has opened.
func (c *comparison) finish(r *recorder, opened sandbox.Opened) {
	for _, name := range c.added {
		if c.mayBeAnything(name) && (opened.Incomplete || opened.Names[name]) {
			c.spoil(name)
		}
	}
	c.checkLoads(r)
	// Code at load has found a new function, although it has not changed.
	if r.common.meets(c.newExports()) && !c.Common.meets(c.stale) {
		c.spoil(c.causes[0])
	}
	var owned set
	for _, test := range r.tests {
		owned.addAll(test.own)
		owned.addAll(test.calls)
	}
	hasTests := func(unit string) bool { at, exists := c.now.index[unit]; return exists && owned.has(at) }
	for _, name := range c.causes {
		if _, existed := c.Files[name]; existed || opened.Incomplete || opened.Names[name] {
			c.checkOwners(name, hasTests)
		}
	}
	c.markStale()
}

// changesAfter finishes the comparison, and returns nil if no verdict of the entry holds.
func (c *comparison) changesAfter(r *recorder, opened sandbox.Opened, unmask func(string) string) *model.Changes {
	if c.spoiler == "" {
		c.finish(r, opened)
	}
	if c.spoiler != "" {
		return nil
	}
	return c.changedTests(r, unmask)
}

// checkOwners falls back to a coarser unit for changed code that belongs to none of today's tests. A test that is gone
// or goes by another name counts as its file's Setup, and a file that only looks like a test file counts for all.
func (c *comparison) checkOwners(name string, hasTests func(unit string) bool) {
	units := slices.Concat(slices.Collect(maps.Keys(c.Files[name].Units)), slices.Collect(maps.Keys(c.now.files[name].Units)))
	if !slices.ContainsFunc(units, func(unit string) bool { return c.changed[unit] && isOfTests(unit) && !hasTests(unit) }) {
		return
	}
	at := slices.IndexFunc(units, func(unit string) bool { return isOfKind(unit, lang.Setup) })
	hadTests := func(test storedTest) bool {
		return c.now.setupOf(model.Test{Name: test.Name, File: test.File}) == units[at]
	}
	if at < 0 || !hasTests(units[at]) && !slices.ContainsFunc(c.Tests, hadTests) {
		c.spoil(name)
	} else {
		c.changed[units[at]] = true
	}
}

func isOfTests(unit string) bool { return isOfKind(unit, lang.Setup, lang.Test) }

// editedUnits returns the code of today's tests that has changed.
func (c *comparison) editedUnits() (edited set) {
	for unit := range c.changed {
		if at, exists := c.now.index[unit]; exists && isOfTests(unit) {
			edited.add(at)
		}
	}
	// A test whose file has no Setup may have been inherited or imported by any file that has one.
	if slices.ContainsFunc(c.Units, func(unit string) bool { return c.changed[unit] && isOfKind(unit, lang.Setup) }) {
		edited.add(anyTest)
	}
	return edited
}

// changedTests compares today's baseline with the entry's. unmask gives a stored ID its secrets back.
func (c *comparison) changedTests(r *recorder, unmask func(string) string) *model.Changes {
	changes := &model.Changes{Edited: map[string]bool{}, Affected: map[string]bool{}}
	before := make(map[string]storedTest, len(c.Tests))
	for _, test := range c.Tests {
		before[unmask(test.ID)] = test
	}
	for _, test := range c.Quarantined {
		delete(before, unmask(test.Test))
	}
	edited, exports := c.editedUnits(), c.newExports()
	common := union(c.today(c.Common), r.common, setOf(anyCode, anyTest))
	for _, test := range r.tests {
		old, known := before[test.ID]
		delete(before, test.ID)
		runsChange := c.Common.meets(c.stale) || old.Ever.meets(c.stale)
		otherCalls := c.today(old.Calls).difference(test.calls)
		// A test that runs other code than before, though none of its own has changed, finds state that is not watched.
		strays := !runsChange && !otherCalls.liesIn(common)
		// A library may find a new function, and call it before any code that has changed.
		strays = strays || otherCalls.meets(exports)
		if isEdited := !known || strays || old.Status != test.status || test.own.meets(edited) || test.calls.meets(edited); isEdited || runsChange {
			changes.Edited[test.ID], changes.Affected[test.ID] = isEdited, true
			changes.Unseen = changes.Unseen || test.calls.has(anyCode) || r.common.has(anyCode)
		}
	}
	changes.Removed = len(before) > 0
	return changes
}

// holds reports whether nothing that ran for a verdict has changed.
func (c *comparison) holds(m *model.Mutant, stored storedVerdict) bool {
	rejects := c.now.Units.Rejects
	switch {
	case stored.Exact || c.hasChanged(m.Function) || c.isSpelledBy(m):
		return false
	case stored.Path != model.PathSwitched && stored.Status.Undetected():
		// It rests on all code, and on each test that is built with it.
		return !stored.Uses.meets(c.stale)
	case rejects != nil && stored.Status != model.CompileError && c.usersChanged(m, stored):
		return false
	case stored.Status != model.CompileError:
		return !stored.Uses.meets(c.stale)
	}
	// An error in the mutant's own file is in its function, or for a mutant outside functions anywhere in that file.
	source := m.Source.Path
	isUnchanged := m.Function != "" || c.Files[source].Digest == c.now.files[source].Digest
	if rejects != nil && isUnchanged && strings.Contains(stored.Failure, path.Base(source)) {
		return !c.stale.has(anyCode) || rejects(stored.Failure)
	}
	return !c.stale.has(anyCode) && !c.stale.has(anyTest)
}

// usersChanged reports whether edited code may use a constant, a type or an inferred result in a way that the mutant keeps from compiling.
func (c *comparison) usersChanged(m *model.Mutant, stored storedVerdict) bool {
	testsChanged := func() bool { return slices.ContainsFunc(slices.Collect(maps.Keys(c.changed)), isOfTests) }
	if c.now.Units.Users == nil {
		return m.Function == "" && testsChanged()
	}
	users := c.now.Units.Users(m)
	// On the plain path a mutant may also change a type.
	users.Unknown = users.Unknown || stored.Path != model.PathSwitched && m.Function == ""
	return users.Unknown && len(c.changed) > 0 || users.InTests && testsChanged() || slices.ContainsFunc(users.Functions, c.hasChanged)
}

// hasChanged reports whether a function has, or one that holds it.
func (c *comparison) hasChanged(function string) bool {
	for ; function != ""; function = function[:max(0, strings.LastIndex(function, "."))] {
		if c.changed[unitName(lang.Function, function)] {
			return true
		}
	}
	return false
}
