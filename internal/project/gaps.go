package project

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/mutators"
)

// gapTexts returns the code of each gap in the earlier text of a file, which may be nil.
// A gap that is not among them has changed, if only by a deleted line.
func gapTexts(before *mutators.Source) map[string]bool {
	texts := map[string]bool{}
	if before != nil {
		// A file that was skipped whole had no gap that is still there.
		_, _ = mutators.Mutate(before, mutators.Options{NoPragmas: true, Gap: func(gap mutators.Gap) { texts[textOf(before, gap)] = true }})
	}
	return texts
}

func textOf(source *mutators.Source, gap mutators.Gap) string {
	return strings.ReplaceAll(source.Text[gap.Start:gap.End], "\r\n", "\n")
}

var word = regexp.MustCompile(`[\pL\pN_$#]+[?!=]?`)

// mayNameGap reports whether --function may mean code in a gap. Any word in there may be the name of a function.
func (c chooser) mayNameGap(source *mutators.Source, gap mutators.Gap) bool {
	if c.NamesFunction(gap.Scope) {
		return true
	}
	words := word.FindAllString(textOf(source, gap), -1)
	return slices.ContainsFunc(c.Functions, func(glob string) bool {
		last := glob[strings.LastIndexByte(glob, '.')+1:]
		return slices.ContainsFunc(words, func(word string) bool {
			fits, _ := path.Match(last, word)
			fitsBare, _ := path.Match(last, strings.TrimRight(word, "?!="))
			return fits || fitsBare
		})
	})
}
