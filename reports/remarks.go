package reports

import (
	"regexp"
	"strings"
)

// Authors often say in a comment why code is there. This file reads the reasons that make a test worth less.

var (
	// saysQuicker counts only against survivors. A fast path that no test takes may well be wrong.
	saysQuicker   = regexp.MustCompile(`(?i)\b(fast|quick|hot)[ -]path|\b(faster|quicker|cheap(er)?|expensive|speed|perf|performance|short-?cut|short[ -]circuit|no need to)\b|optimi[sz]|efficien`)
	saysDefensive = regexp.MustCompile(`(?i)just in case|to be safe|sanity|defensive|paranoi|impossible|unreachable|(never|n.t|not) (happen|occur|get here|be reached)|\b(mypy|pyright|type.checker)\b`)
	saysLegacy    = regexp.MustCompile(`(?i)\b(deprecated|obsolete|back(wards?)?[ -]compat|python ?2|py2|IE ?\d+|old(er)? (browser|version|engine))`)
	// saysRetired matches what is said of a whole function. Its description may also mention a deprecated option.
	saysRetired = regexp.MustCompile(`(?i)@(\w+\.)?deprecated\b|^\W*((version-)?deprecated|obsolete|legacy)\b|^\W*(kept |alias )?for back(wards?)?[ -]compat`)
	// isDecorator also matches the last line of a long one.
	isDecorator = regexp.MustCompile(`^(@|\)+$)`)
	endComment  = regexp.MustCompile(`\s(#|//) .*`)
)

// remarksOn returns the comments on a line and on the blocks around it, up to its function.
func (o *outline) remarksOn(line int) string {
	var remarks strings.Builder
	function := o.definitionAround(line)
	for depth := 0; line > 0 && depth < maxNesting && (function == nil || line > function.line); depth, line = depth+1, o.parent[line] {
		remarks.WriteString(o.commentAbove(line) + endComment.FindString(o.code(line)) + "\n")
		if first := o.bodyOf(line); isComment.MatchString(first) {
			remarks.WriteString(first + "\n")
		}
	}
	return remarks.String()
}

// isRetired reports whether a definition, or one around it, is kept only for old callers. d may be nil.
func (o *outline) isRetired(d *definition) bool {
	for ; d != nil; d = d.outer {
		description := o.commentAbove(d.line)
		if first := o.code(d.body); isDocstring.MatchString(first) {
			description = first + o.code(min(d.body+1, o.end[d.line]))
		}
		if saysRetired.MatchString(description) {
			return true
		}
		for above, count := o.elder[d.line], 0; above > 0 && count < maxNesting && isDecorator.MatchString(o.code(above)); above, count = o.elder[above], count+1 {
			if saysRetired.MatchString(o.code(above)) {
				return true
			}
		}
	}
	return false
}

// scaleRemarks lowers code that its author does not expect to run, or keeps only for old callers.
func (o *outline) scaleRemarks(line int) float64 {
	if remarks := o.remarksOn(line); saysDefensive.MatchString(remarks) || saysLegacy.MatchString(remarks) || o.isRetired(o.definitionAround(line)) {
		return 0.45
	}
	return 1
}
