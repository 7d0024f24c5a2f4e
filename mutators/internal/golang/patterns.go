package golang

import (
	"go/ast"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
)

// patternTakers take a pattern first.
var patternTakers = set("regexp.Compile regexp.MustCompile regexp.Match regexp.MatchString regexp.MatchReader")

func (r *reader) pattern(n *ast.BasicLit) {
	call, ok := r.parents[n].(*ast.CallExpr)
	if !ok || !patternTakers[r.qualified(call.Fun)] || call.Args[0] != n {
		return
	}
	value, _ := strconv.Unquote(n.Value) // the parser has checked it
	pattern, ok := regex.Parse(regex.RE2, value, regex.Use{})
	r.Add(g.PatternSite(r.span(n), pattern, ok, rewriter(r.textOf(n), value)))
}

// rewriter makes changes in a literal, and leaves the author's spelling elsewhere.
func rewriter(literal, value string) func(regex.Change) (string, bool) {
	offsets := offsetsOf(literal)
	return func(c regex.Change) (string, bool) {
		spelled := regex.Change{Start: offsets[c.Start], End: offsets[c.End], Text: c.Text}
		if literal[0] == '"' {
			spelled.Text = strings.ReplaceAll(c.Text, `\`, `\\`)
		}
		rewritten := spelled.Apply(literal)
		again, err := strconv.Unquote(rewritten)
		if err != nil || again != c.Apply(value) {
			return "", false
		}
		_, err = syntax.Parse(again, syntax.Perl) // it has limits of its own, such as 1000 repeats
		return rewritten, err == nil
	}
}

// offsetsOf returns, for each byte of a literal's value and for its end, the offset in the literal.
func offsetsOf(literal string) (offsets []int) {
	end := len(literal) - 1
	for at := 1; at < end; {
		size, bytes := 1, 1
		if literal[at] == '\r' {
			bytes = 0
		} else if literal[0] == '"' && literal[at] == '\\' {
			char, multibyte, rest, _ := strconv.UnquoteChar(literal[at:end], '"')
			if size = end - at - len(rest); multibyte {
				bytes = len(string(char))
			}
		}
		offsets = append(offsets, slices.Repeat([]int{at}, bytes)...)
		at += size
	}
	return append(offsets, end)
}
