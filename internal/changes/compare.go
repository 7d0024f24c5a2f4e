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
	lines := slices.Collect(strings.Lines(evenText(now)))
	parts := diff.DoWithTimeout(evenText(before), evenText(now), diffTime)
	// kept counts the unchanged lines that a part has.
	kept := func(i int) int {
		if i < 0 || i >= len(parts) || parts[i].Type != diffmatchpatch.DiffEqual {
			return 0
		}
		return strings.Count(parts[i].Text, "\n")
	}
	at, free := 0, 0
	for i, part := range parts {
		if at += kept(i); part.Type != diffmatchpatch.DiffInsert {
			continue
		}
		size, start := strings.Count(part.Text, "\n"), at
		// Lines that replace others stay where those were.
		if i == 0 || kept(i-1) > 0 {
			start = naturalStart(lines, at, size, max(at-kept(i-1), free), at+kept(i+1))
		}
		for line := range size {
			written = append(written, start+line+1)
		}
		at, free = at+size, start+size
	}
	return written
}

// naturalStart places a block of new lines that could as well start anywhere from first to last, as when a new function
// ends like the one above it. Like git, it cuts where the code is least indented, and after an empty line.
func naturalStart(lines []string, start, size, first, last int) int {
	for start > first && lines[start-1] == lines[start+size-1] {
		start--
	}
	isEmpty := func(line string) bool { return strings.TrimSpace(line) == "" }
	costOfCut := func(at int) (cost int) {
		const lookAhead = 20
		for _, next := range lines[at:min(at+lookAhead, len(lines))] {
			if !isEmpty(next) {
				cost = 4 * (len(next) - len(strings.TrimLeft(next, " \t")))
				break
			}
		}
		if at > 0 && !isEmpty(lines[at-1]) {
			if cost++; at < len(lines) && !isEmpty(lines[at]) {
				cost += 2
			}
		}
		return cost
	}
	best := start
	for ; start < last && lines[start] == lines[start+size]; start++ {
		if costOfCut(start+1)+costOfCut(start+1+size) <= costOfCut(best)+costOfCut(best+size) {
			best = start + 1
		}
	}
	return best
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
