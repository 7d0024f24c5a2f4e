package reports

import (
	"slices"
	"strings"
)

// The verdicts of the mutants around a survivor tell whether tests ignore that code, or check it and do not need it.

// A lineTally sums up the mutants that start on one line.
type lineTally struct {
	// detected says that tests detect one of them, and lastDetected is the column of the last such mutant.
	detected     bool
	lastDetected int
	// neverTaken and alwaysTaken are the survivors that turn the line's condition or loop off, and on.
	neverTaken, alwaysTaken *Mutant
	// turned says that a survivor turns a comparison into its opposite.
	turned bool
}

func (t *lineTally) add(m *Mutant) {
	switch {
	case m.Status.Detected():
		t.detected, t.lastDetected = true, m.Location.Start.Column
	case m.Status != Survived:
	case makesCondition(m, "false") || m.MutatorName == "loop":
		t.neverTaken = m
	case makesCondition(m, "true"):
		t.alwaysTaken = m
	case m.MutatorName == "equality":
		t.turned = true
	}
}

// isChecked reports whether tests detect a change in the block that a line opens.
func (f *gapFinder) isChecked(line int) bool {
	return f.detectedBy[max(f.end[line], line)] > f.detectedBy[line]
}

// isShortcut reports whether tests check a branch, and yet pass without it. It is then mostly a quicker way to the same result.
func (f *gapFinder) isShortcut(line int) bool {
	tally := f.onLine[line]
	if tally.alwaysTaken != nil && f.isOtherSideChecked(line) {
		return true
	}
	off := tally.neverTaken
	if off == nil || off.MutatorName != "condition" {
		return false
	}
	if f.end[line] == line {
		return opensControl.MatchString(f.code(line)) && off.Location.End.Line == line && tally.lastDetected > off.Location.End.Column
	}
	return f.detectedBy[f.end[line]] > f.detectedBy[min(max(off.Location.End.Line, line), f.end[line])]
}

// isOtherSideChecked reports whether tests detect a change in the else of a condition.
func (f *gapFinder) isOtherSideChecked(line int) bool {
	next := f.end[line] + 1
	return next < len(f.end) && f.elder[next] == line && opensElse.MatchString(f.code(next)) && f.isChecked(next)
}

// isIgnored reports whether tests pass without the block that a line opens, and notice no change in it either.
func (f *gapFinder) isIgnored(line int) bool {
	return f.onLine[line].neverTaken != nil && f.end[line] > line && !f.isChecked(line)
}

// conditionOf returns the text of the condition on a line, if a survivor turns it on or off.
func (f *gapFinder) conditionOf(line int) string {
	for _, m := range []*Mutant{f.onLine[line].neverTaken, f.onLine[line].alwaysTaken} {
		if m != nil && m.MutatorName == "condition" {
			return head(f.change(m).removed, maxHeaderBytes)
		}
	}
	return ""
}

// maxFunctionLines is how far back the variables of a function are looked for.
const maxFunctionLines = 200

// isFixed reports whether the condition on a line depends on nothing that a call gives or works out.
// It is then mostly a switch for the platform, which no test can turn.
func (f *gapFinder) isFixed(line int) bool {
	names, function := variablesIn(f.conditionOf(line)), f.functionAround(line)
	// In Ruby a bare name may be a method of the object.
	if len(names) == 0 || function == nil || strings.HasSuffix(f.path, ".rb") || slices.Contains(names, "this") || slices.Contains(names, "arguments") {
		return false
	}
	for function.outer != nil && !function.outer.isClass {
		function = function.outer
	}
	if line == function.line || line-function.line > maxFunctionLines {
		return false
	}
	start, _ := f.bounds(function.line)
	end, _ := f.bounds(line)
	return !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(f.text[start:end], name) })
}

func makesCondition(m *Mutant, value string) bool {
	return m.MutatorName == "condition" && strings.EqualFold(strings.Trim(m.Replacement, "( )"), value)
}
