package changes

import (
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"mutbox/mutators"
)

// diffTime bounds the comparison of two texts, after which more lines count as changed.
const diffTime = 10 * time.Second

// evenText disregards line ends, which a checkout may have changed.
func evenText(source *mutators.Source) string {
	if source == nil {
		return ""
	}
	return strings.TrimSuffix(strings.ReplaceAll(source.Text, "\r\n", "\n"), "\n") + "\n"
}

// WrittenLines returns the lines of now that are new or changed, from 1 and in order. before may be nil.
func WrittenLines(before, now *mutators.Source) (written []int) {
	line := 0
	for _, part := range diff.DoWithTimeout(evenText(before), evenText(now), diffTime) {
		for range strings.Count(part.Text, "\n") {
			if part.Type != diffmatchpatch.DiffDelete {
				line++
			}
			if part.Type == diffmatchpatch.DiffInsert {
				written = append(written, line)
			}
		}
	}
	return written
}

// Functions returns those of now whose own lines no function had before. A diff cannot say whose a deleted line was.
func Functions(before, now *mutators.Source) (changed []mutators.Function) {
	surplus := map[string]int{}
	if before != nil {
		for _, text := range ownTexts(before, before.Functions()) {
			surplus[text]--
		}
	}
	functions := now.Functions()
	texts := ownTexts(now, functions)
	for _, text := range texts {
		surplus[text]++
	}
	for i, f := range functions {
		if surplus[texts[i]] > 0 {
			changed = append(changed, f)
		}
	}
	return changed
}

// ownTexts gives each function its lines, without empty ones and those of the functions inside it.
func ownTexts(source *mutators.Source, functions []mutators.Function) []string {
	lines := slices.Collect(strings.Lines(evenText(source)))
	owners := slices.Repeat([]int{-1}, len(lines))
	for i, f := range functions {
		first, _ := source.Position(f.Start)
		last, _ := source.Position(f.End - 1)
		for line := first; line <= min(last, len(lines)); line++ {
			owners[line-1] = i
		}
	}
	own := make([][]string, len(functions))
	for i, line := range lines {
		if owners[i] >= 0 && strings.TrimSpace(line) != "" {
			own[owners[i]] = append(own[owners[i]], line)
		}
	}
	texts := make([]string, len(functions))
	for i := range own {
		texts[i] = strings.Join(own[i], "")
	}
	return texts
}
