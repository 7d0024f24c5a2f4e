package ruby

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

const (
	heredocOpener = "heredoc_beginning"
	heredocBody   = "heredoc_body"

	// tree-sitter keeps the names of open heredocs in a fixed buffer, and aborts if they do not fit.
	maxNameSize  = 200
	maxOpenBytes = 400
	entryBytes   = 4
)

// A heredoc is an opener, and a body that runs from a line break to the end of the closing name.
type heredoc struct{ opener, body syntax.Span }

var (
	openerName     = regexp.MustCompile("^<<[-~]?(?:([\\w[:^ascii:]]+)|\"([^\"\n]*)\"|'([^'\n]*)'|`([^`\n]*)`|[\"'`])")
	singletonClass = regexp.MustCompile(`(?:^|[\s;(={])class[ \t]*$`)
)

// maskFalseOpeners turns into `>>` each `<<` that no later line closes. Without knowing the locals,
// tree-sitter would take `a <<b` for a heredoc. Both operators group alike.
func maskFalseOpeners(text string) (string, error) {
	if !strings.Contains(text, "<<") {
		return text, nil
	}
	closers, offset := map[string][]int{}, 0
	for line := range strings.Lines(text) {
		if name := strings.TrimSpace(line); name != "" && len(name) <= maxNameSize {
			closers[name] = append(closers[name], offset)
		}
		offset += len(line)
	}
	type entry struct{ size, closedAt int }
	var open []entry
	masked := []byte(text)
	for at := range len(text) - 1 {
		if text[at:at+2] != "<<" {
			continue
		}
		match := openerName.FindStringSubmatch(text[at:min(len(text), at+2*maxNameSize)])
		if match == nil || singletonClass.MatchString(text[max(0, at-20):at]) {
			continue
		}
		name := strings.Join(match[1:], "")
		lines := closers[strings.TrimSpace(name)]
		next := sort.SearchInts(lines, at+1)
		if next == len(lines) {
			copy(masked[at:], ">>")
			continue
		}
		open = append(slices.DeleteFunc(open, func(e entry) bool { return e.closedAt <= at }), entry{entryBytes + len(name), lines[next]})
		size := 0
		for _, e := range open {
			size += e.size
		}
		if size > maxOpenBytes {
			return "", fmt.Errorf("has too many heredocs open at once in line %d", 1+strings.Count(text[:at], "\n"))
		}
	}
	return string(masked), nil
}

// joinHeredocs moves each body below its opener, from wherever the line happened to end.
// The code that it interpolates then belongs to the right method and the right call.
func (r *reader) joinHeredocs(root *node) error {
	var openers, bodies []*node
	var detach func(n *node)
	detach = func(n *node) {
		switch n.Kind {
		case heredocOpener:
			openers = append(openers, n)
		case heredocBody:
			bodies = append(bodies, n)
		}
		endsWithChild := len(n.Children) > 0 && n.End == n.LastChild().End
		for _, child := range n.Children {
			detach(child)
		}
		count := len(n.Children)
		n.Children = slices.DeleteFunc(n.Children, func(child *node) bool { return child.Is(heredocBody) })
		if endsWithChild && len(n.Children) > 0 {
			n.End = n.LastChild().End
		}
		if n.Text = n.In(r.text); len(n.Children) > 0 && len(n.Children) < count {
			r.adopt(n, n.Children...)
		}
	}
	detach(root)
	if len(openers) > len(bodies) {
		return syntax.ErrorAt(r.text, openers[len(bodies)].Start)
	}
	for i, opener := range openers {
		r.adopt(opener, bodies[i])
		r.heredocs = append(r.heredocs, heredoc{opener.Span, bodies[i].Span})
	}
	return nil
}

// heredocsBy returns the heredocs of which one part starts in span.
func (r *reader) heredocsBy(part func(heredoc) syntax.Span, span syntax.Span) []heredoc {
	from := func(offset int) int {
		return sort.Search(len(r.heredocs), func(i int) bool { return part(r.heredocs[i]).Start >= offset })
	}
	return r.heredocs[from(span.Start):from(span.End)]
}

func openerOf(h heredoc) syntax.Span { return h.opener }
func bodyOf(h heredoc) syntax.Span   { return h.body }

// splitsHeredoc reports whether span holds an opener without its body, or a body without its opener.
func (r *reader) splitsHeredoc(span syntax.Span) bool {
	split := func(h heredoc) bool { return !span.Contains(h.opener) || !span.Contains(h.body) }
	return slices.ContainsFunc(r.heredocsBy(openerOf, span), split) || slices.ContainsFunc(r.heredocsBy(bodyOf, span), split)
}

// withBodies extends span over the bodies of the heredocs that it opens, and returns the text in between.
func (r *reader) withBodies(span syntax.Span) (whole syntax.Span, kept string) {
	opened := r.heredocsBy(openerOf, span)
	first := slices.IndexFunc(opened, func(h heredoc) bool { return h.body.Start >= span.End })
	if first < 0 {
		return span, ""
	}
	gap := syntax.Between(span.End, opened[first].body.Start)
	if len(r.heredocsBy(openerOf, gap))+len(r.heredocsBy(bodyOf, gap)) > 0 { // Allows refuses what is then split
		return span, ""
	}
	return syntax.Between(span.Start, opened[len(opened)-1].body.End), gap.In(r.text)
}

// heredocText makes a string of a body. The site starts at the opener, since only that line can hold a pragma.
func (r *reader) heredocText(opener *node) {
	body := opener.Children[0]
	start, end := body.Start+strings.IndexByte(body.Text, '\n')+1, body.Start+strings.LastIndexByte(body.Text, '\n')+1
	if start == end || strings.HasSuffix(opener.Text, "`") {
		return
	}
	content := strings.TrimRight(r.text[start:end], "\r\n")
	r.Add(g.Site{
		Role: g.String, Span: syntax.Between(opener.Start, end), Noise: noiseOfHeredoc(opener),
		Literal: &g.Literal{Content: syntax.Between(start, start+len(content)), Open: r.text[opener.Start:start]},
	})
}
