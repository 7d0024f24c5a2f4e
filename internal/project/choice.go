package project

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mutbox/internal/changes"
	"mutbox/mutators"
	"mutbox/reports"
)

// A chooser narrows the mutants of one file at a time.
type chooser struct {
	Choice
	base    *changes.Base
	skipped []*regexp.Regexp
}

func (t *Tree) newChooser(options *Options) (c chooser, err error) {
	c.Choice = options.Choice
	for _, pattern := range c.SkipLines {
		c.skipped = append(c.skipped, regexp.MustCompile(pattern)) // the configuration has checked it
	}
	if c.Diff != "" {
		if c.base, err = changes.Since(options.Root, c.Diff); err == nil {
			c.base.FollowRenames(Filter(t.SourceFiles, t.isOwn), t.read)
		}
	}
	return c, err
}

// narrow drops the mutants and the gaps that are out of scope.
func (c chooser) narrow(target *Target, gaps *[]mutators.Gap) (notices []string) {
	if len(target.Mutants)+len(*gaps) == 0 {
		return nil
	}
	source := target.Source
	isChanged := func(mutators.Mutant) bool { return true }
	if c.base != nil {
		before, err := c.base.Before(source)
		if err != nil {
			notices = append(notices, fmt.Sprintf("all of %s counts as changed: %v", source.Path, err))
		}
		isChanged = c.changedSince(before, source)
		earlier := sync.OnceValue(func() map[string]bool { return gapTexts(before) })
		*gaps = slices.DeleteFunc(*gaps, func(gap mutators.Gap) bool {
			return !isChanged(mutators.Mutant{Start: gap.Start, End: gap.End}) && (c.DiffLines || earlier()[textOf(source, gap)])
		})
	}
	var isSkipped []bool
	for line := range strings.Lines(source.Text) {
		line = strings.TrimRight(line, "\r\n")
		isSkipped = append(isSkipped, slices.ContainsFunc(c.skipped, func(pattern *regexp.Regexp) bool { return pattern.MatchString(line) }))
	}
	target.Mutants = slices.DeleteFunc(target.Mutants, func(m mutators.Mutant) bool {
		return !isChanged(m) || !c.NamesFunction(m.Function) || !c.namesLines(source, lineOf(source, m.Start), lineOf(source, max(m.Start, m.End-1))) ||
			len(c.skipped) > 0 && isSkipped[min(lineOf(source, m.Start), len(isSkipped))-1]
	})
	*gaps = slices.DeleteFunc(*gaps, func(gap mutators.Gap) bool {
		return !c.mayNameGap(source, gap) || !c.namesLines(source, gap.FirstLine, gap.LastLine) ||
			!slices.Contains(isSkipped[gap.FirstLine-1:gap.LastLine], false)
	})
	return notices
}

func (c chooser) namesLines(source *mutators.Source, first, last int) bool {
	return c.Places == nil || slices.ContainsFunc(c.Places, func(place reports.Place) bool { return place.Touches(source.Path, first, last) })
}

func lineOf(source *mutators.Source, offset int) int {
	line, _ := source.Position(offset)
	return line
}

// NamesFunction reports whether a glob fits any run of the parts of a qualified name, such as a class or a method.
func (c Choice) NamesFunction(qualified string) bool {
	if len(c.Functions) == 0 || qualified == "" {
		return len(c.Functions) == 0
	}
	parts := strings.Split(qualified, ".")
	for first := range parts {
		for end := first + 1; end <= len(parts); end++ {
			if slices.ContainsFunc(c.Functions, func(glob string) bool {
				fits, _ := path.Match(glob, strings.Join(parts[first:end], ".")) // the configuration has checked it
				return fits
			}) {
				return true
			}
		}
	}
	return false
}

// ChangedSince returns a test of whether a mutant lies in code that has changed, by the rules of --diff. before may be nil.
func ChangedSince(before, source *mutators.Source) func(mutators.Mutant) bool {
	return chooser{}.changedSince(before, source)
}

// changedSince takes a mutant on a written line and, unless lines are asked for, each one in a function that has changed.
func (c chooser) changedSince(before, source *mutators.Source) func(mutators.Mutant) bool {
	written := changes.WrittenLines(before, source)
	var changed []mutators.Function
	if !c.DiffLines {
		changed = changes.Functions(before, source)
	}
	return func(m mutators.Mutant) bool {
		at, _ := slices.BinarySearch(written, lineOf(source, m.Start))
		return at < len(written) && written[at] <= lineOf(source, max(m.Start, m.End-1)) ||
			slices.ContainsFunc(changed, func(f mutators.Function) bool { return f.Start <= m.Start && m.End <= f.End })
	}
}
