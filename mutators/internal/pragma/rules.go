package pragma

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// An Outline lists, in the order of the text, the parts of a file that a pragma can cover.
type Outline struct {
	Definitions        []Definition
	Blocks, Statements []*syntax.Node
}

// A Definition is a function or class with its decorators. Keyword is the offset after those.
type Definition struct {
	syntax.Span
	Keyword int
}

// A File is what Read needs to know.
type File struct {
	*syntax.Tree
	Outline
	Line      func(offset int) int
	Operators func(name string) []string // the operators that a comment means by a name
	Uncovered []*regexp.Regexp           // match the lines that count as marked `no cover`
}

// Rules hold the skipped lines of each operator, sorted and apart.
type Rules map[string][]lines

const everyOperator = ""

type lines struct {
	first, last int
	reason      string
}

// Reason returns why an operator skips a line, or "".
func (r Rules) Reason(operator string, line int) string {
	return cmp.Or(r.reasonUnder(everyOperator, line), r.reasonUnder(operator, line))
}

func (r Rules) reasonUnder(key string, line int) string {
	skipped := r[key]
	if i := sort.Search(len(skipped), func(i int) bool { return skipped[i].last >= line }); i < len(skipped) && skipped[i].first <= line {
		return skipped[i].reason
	}
	return ""
}

// Read gathers a file's pragmas. A `start` or an `end` without the other is an error.
func Read(f File) (Rules, error) {
	r := reading{File: f, rules: Rules{}, open: map[string]lines{}, definitions: map[int]syntax.Span{}}
	for _, d := range f.Definitions {
		r.definitions[f.Line(d.Start)], r.definitions[f.Line(d.Keyword)] = d.Span, d.Span
	}
	for _, comment := range f.Comments {
		r.followCoverage(comment)
		if d, ok := parse(comment.In(f.Text)); ok {
			if err := r.follow(d, comment); err != nil {
				return nil, err
			}
		}
	}
	r.followPatterns()
	if unended, ok := r.open[everyOperator]; ok {
		return nil, fmt.Errorf("has a `%s start` without an `end` in line %d", pragmaReason, unended.first)
	}
	for operator := range r.open {
		r.close(operator, math.MaxInt)
	}
	for operator, skipped := range r.rules {
		r.rules[operator] = disjoint(skipped)
	}
	return r.rules, nil
}

type reading struct {
	File
	rules       Rules
	open        map[string]lines
	definitions map[int]syntax.Span // by first line
}

func (r *reading) follow(d directive, comment syntax.Span) error {
	line := r.Line(comment.Start)
	_, started := r.open[everyOperator]
	switch d.action {
	case skipLine:
		r.skip(comment)
	case skipBlock:
		r.skip(comment)
		r.skip(r.blockOf(comment))
	case start:
		if started {
			return fmt.Errorf("has a second `%s start` before an `end` in line %d", pragmaReason, line)
		}
		r.open[everyOperator] = lines{first: line, reason: d.reason}
	case end:
		if !started {
			return fmt.Errorf("has a `%s end` without a `start` in line %d", pragmaReason, line)
		}
		r.close(everyOperator, line)
	default:
		for _, name := range d.operators {
			for _, operator := range r.Operators(name) {
				r.followStryker(d, operator, line)
			}
		}
	}
	return nil
}

func (r *reading) followStryker(d directive, operator string, line int) {
	if d.action == disableNextLine {
		r.rules[operator] = append(r.rules[operator], lines{line + 1, line + 1, d.reason})
		return
	}
	r.close(operator, line)
	if d.action == disable {
		r.open[operator] = lines{first: line, reason: d.reason}
	}
}

func (r *reading) close(operator string, line int) {
	if skipped, ok := r.open[operator]; ok {
		skipped.last = line
		r.rules[operator] = append(r.rules[operator], skipped)
		delete(r.open, operator)
	}
}

// skip covers the lines of a span, and the whole of a definition that starts on the first of them.
func (r *reading) skip(span syntax.Span) {
	if whole, ok := r.definitions[r.Line(span.Start)]; ok {
		span = whole
	}
	r.rules[everyOperator] = append(r.rules[everyOperator], lines{r.Line(span.Start), r.Line(span.End), pragmaReason})
}

// blockOf returns the block whose header holds the comment or, if it has its line to itself, the rest of the block that it stands in.
func (r *reading) blockOf(comment syntax.Span) syntax.Span {
	indent := r.before(comment.Start)
	if strings.TrimSpace(indent) != "" {
		if block := r.openedBefore(comment); block != nil {
			return syntax.Span{Start: block.Parent.Start, End: block.End}
		}
		if block := firstAfter(r.Blocks, comment); block != nil && block.Parent.Start < comment.Start {
			return syntax.Span{Start: block.Parent.Start, End: block.End}
		}
	} else if next := firstAfter(r.Statements, comment); next != nil && len(r.before(next.Start)) >= len(indent) {
		return syntax.Span{Start: comment.Start, End: next.Parent.End}
	}
	return comment
}

// openedBefore returns the block whose opening brace stands right before a comment, or nil.
func (r *reading) openedBefore(comment syntax.Span) *syntax.Node {
	brace := len(strings.TrimRight(r.Text[:comment.Start], " \t")) - 1
	if block := firstAfter(r.Blocks, syntax.Span{Start: brace}); block != nil && block.Start == brace && r.Text[brace] == '{' {
		return block
	}
	return nil
}

// before returns the text between the start of a line and an offset in it.
func (r *reading) before(offset int) string {
	return r.Text[strings.LastIndexByte(r.Text[:offset], '\n')+1 : offset]
}

func firstAfter(nodes []*syntax.Node, comment syntax.Span) *syntax.Node {
	if i := sort.Search(len(nodes), func(i int) bool { return nodes[i].Start >= comment.Start }); i < len(nodes) {
		return nodes[i]
	}
	return nil
}

func disjoint(all []lines) (apart []lines) {
	slices.SortStableFunc(all, func(a, b lines) int { return a.first - b.first })
	covered := 0
	for _, l := range all {
		if l.last > covered {
			l.first, covered = max(l.first, covered+1), l.last
			apart = append(apart, l)
		}
	}
	return apart
}
