package pragma

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// uncovered is the key, in Rules, of the lines that are excluded from coverage. No operator has such a name.
const uncovered = "no cover"

// Uncovered reports whether a comment excludes a line from coverage.
func (r Rules) Uncovered(line int) bool { return r.reasonUnder(uncovered, line) != "" }

// These match the comments of coverage.py, lcov, grcov, go-test-coverage, Istanbul, c8, V8, Node.js and SimpleCov.
var (
	excludesHere  = regexp.MustCompile(`(?i)\bpragma[:\s]?\s*(?:[\w ]*[,;]\s*)*no\s*cover\b|_EXCL_LINE\b|\bcoverage[-:]ignore\b`)
	excludesNext  = regexp.MustCompile(`\b(?:istanbul|c8|v8|node:coverage) ignore (next|if|else|file)\b(?: (\d{1,6})\b)?`)
	excludesFrom  = regexp.MustCompile(`\b(?:istanbul|c8|v8) ignore start\b|\bnode:coverage disable\b|_EXCL_START\b`)
	excludesUntil = regexp.MustCompile(`\b(?:istanbul|c8|v8) ignore (?:stop|end)\b|\bnode:coverage enable\b|_EXCL_STOP\b`)
)

const excludesBetween = ":nocov:"

func (r *reading) followCoverage(comment syntax.Span) {
	text, line := comment.In(r.Text), r.Line(comment.Start)
	if lower := strings.ToLower(text); !strings.Contains(lower, "cov") && !strings.Contains(lower, "ignore") && !strings.Contains(text, "_EXCL_") {
		return // far quicker than the patterns
	}
	_, isOpen := r.open[uncovered]
	toggles, next := strings.Contains(text, excludesBetween), excludesNext.FindStringSubmatch(text)
	switch {
	case isOpen:
		if toggles || excludesUntil.MatchString(text) {
			r.close(uncovered, line)
		}
	case toggles || excludesFrom.MatchString(text):
		r.open[uncovered] = lines{first: line, reason: uncovered}
	case excludesHere.MatchString(text):
		r.excludeSpan(r.coveredBy(comment))
	case next != nil:
		r.excludeNext(comment, next[1], next[2])
	}
}

// followPatterns treats each line of code on which a match starts as if it ended in such a comment.
func (r *reading) followPatterns() {
	for _, pattern := range r.Uncovered {
		end := -1
		for _, at := range pattern.FindAllStringIndex(r.Text, -1) {
			// A pattern such as `^\s*pass` may start in an empty line above.
			start := at[1] - len(strings.TrimLeft(r.Text[at[0]:at[1]], " \t\r\n"))
			if start < end {
				continue
			}
			rest, _, _ := strings.Cut(r.Text[start:], "\n")
			end = start + len(strings.TrimSuffix(rest, "\r"))
			if !strings.HasPrefix(strings.TrimSpace(r.before(end)), "#") {
				r.excludeSpan(r.coveredBy(syntax.Between(end, end)))
			}
		}
	}
}

func (r *reading) exclude(first, last int) {
	r.rules[uncovered] = append(r.rules[uncovered], lines{first, last, uncovered})
}

func (r *reading) excludeSpan(span syntax.Span) { r.exclude(r.Line(span.Start), r.Line(span.End)) }

// coveredBy returns the definition, the clause or the statement whose first lines hold a comment.
func (r *reading) coveredBy(comment syntax.Span) syntax.Span {
	line := r.Line(comment.Start)
	if whole, ok := r.definitions[line]; ok {
		return whole
	}
	if strings.TrimSpace(r.before(comment.Start)) == "" {
		return comment
	}
	if block := r.blockOf(comment); block != comment && r.Line(block.Start) == line {
		return block
	}
	at := sort.Search(len(r.Statements), func(i int) bool { return r.Statements[i].Start >= comment.Start })
	if at == 0 || r.Line(r.Statements[at-1].End) < line {
		return r.blockOf(comment)
	}
	statement := r.Statements[at-1]
	if block := firstAfter(r.Blocks, statement.Span); block != nil && comment.End <= block.Start && block.End <= statement.End {
		return syntax.Between(statement.Start, block.End)
	}
	return statement.Span
}

// excludeNext follows a comment that stands before what it excludes.
func (r *reading) excludeNext(comment syntax.Span, what, count string) {
	line, next := r.Line(comment.End), nodeAfter(r.Root, comment)
	number, _ := strconv.Atoi(count) // 0 if there is none
	switch {
	case what == "file":
		r.exclude(1, math.MaxInt-1)
	case what == "next" && number > 0:
		r.exclude(line, line+number)
	case what == "next" && (next == nil || strings.TrimSpace(r.before(comment.Start)) != "" && r.Line(next.Start) > line):
		r.excludeSpan(comment)
	case what == "next":
		r.excludeSpan(next.Span)
	default:
		if next.Is("else_clause") {
			next = next.First()
		}
		// The line on which the arm starts holds the condition too, or the end of the other arm.
		if arm := next.Child(map[string]string{"if": "consequence", "else": "alternative"}[what]); arm != nil {
			r.exclude(r.Line(arm.Start)+1, r.Line(arm.End))
		}
	}
}

// nodeAfter returns the largest node that starts right after a comment, or nil.
func nodeAfter(n *syntax.Node, comment syntax.Span) *syntax.Node {
	for {
		at, _ := slices.BinarySearchFunc(n.Children, comment.End, func(child *syntax.Node, end int) int { return cmp.Compare(child.End, end+1) })
		if at == len(n.Children) {
			return nil
		}
		if n = n.Children[at]; n.Start >= comment.End {
			return n
		}
	}
}
