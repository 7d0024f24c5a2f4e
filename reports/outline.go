package reports

import (
	"regexp"
	"strings"
)

// An outline tells how a file's lines nest, by their indentation alone. That is enough to word and rank a gap, and it
// works on any tool's report in any language.
type outline struct {
	*sourceIndex
	// parent has, for each line, the nearest one above it that is indented less, and elder the nearest in the same block
	// that is indented alike. Both have 0 if there is none. end has the last line of the block that each line opens.
	parent, elder, end []int
	// definitions remembers what each line that was asked about defines.
	definitions map[int]*definition
}

// maxHeaderBytes is how much of a line is looked at, so that a minified file costs no more than another.
const maxHeaderBytes = 300

// continuation matches the end of a header that takes several lines, such as ") -> int:".
var continuation = regexp.MustCompile(`^[)\]].*[:{]$`)

func newOutline(source *sourceIndex) *outline {
	count := len(source.lines) + 1
	o := &outline{source, make([]int, count), make([]int, count), make([]int, count), map[int]*definition{}}
	type opened struct{ line, indent int }
	var open []opened
	last := 0
	closeFrom := func(indent int) (elder int) {
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			top := open[len(open)-1]
			if o.end[top.line], open = last, open[:len(open)-1]; top.indent == indent {
				elder = top.line
			}
		}
		return elder
	}
	for number := 1; number < count; number++ {
		whole, text := source.line(number), o.code(number)
		if text == "" {
			continue
		}
		indent := len(whole) - len(strings.TrimLeft(whole, " \t"))
		if continuation.MatchString(text) {
			indent++
		}
		if o.elder[number] = closeFrom(indent); len(open) > 0 {
			o.parent[number] = open[len(open)-1].line
		}
		if last, o.end[number] = number, number; !continuation.MatchString(text) {
			open = append(open, opened{number, indent})
		}
	}
	closeFrom(0)
	return o
}

// code returns the start of a line, without its indentation.
func (o *outline) code(line int) string {
	return strings.TrimSpace(head(strings.TrimLeft(o.line(line), " \t"), maxHeaderBytes))
}

// bodyOf returns the first line of the block that a line opens, if it opens one.
func (o *outline) bodyOf(line int) string {
	if o.end[line] > line {
		return o.code(line + 1)
	}
	return ""
}

// lineOf returns a mutant's first line. Another tool's may lie outside the text.
func (o *outline) lineOf(m *Mutant) int { return min(max(m.Location.Start.Line, 1), len(o.lines)) }

var opensLongCondition = regexp.MustCompile(`\b(if|elif|while) ?\($`)

// keywordLineOf returns the line with the `if` of a condition that starts below it. It returns any other line as it is.
func (o *outline) keywordLineOf(line int) int {
	if line > 1 && opensLongCondition.MatchString(o.code(line-1)) {
		return line - 1
	}
	return line
}

// headerEnd returns the line that closes a condition which starts below its keyword. It returns any other line as it is.
func (o *outline) headerEnd(line int) int {
	for last := line + 1; opensLongCondition.MatchString(o.code(line)) && last <= min(o.end[line], line+maxHeaderLines); last++ {
		if continuation.MatchString(o.code(last)) {
			return last
		}
	}
	return line
}
