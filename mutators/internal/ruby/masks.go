package ruby

import (
	"bytes"
	"regexp"
	"strings"

	"mutbox/mutators/internal/syntax"
)

var parser = syntax.Dialect{Language: language, Misread: callsConnective, Masks: []syntax.Mask{
	// The grammar lacks `def f(a) = puts a`, and has `_ = puts a`. restoreEndlessMethods undoes this.
	syntax.Replace(`\b(def[ \t]+[^\s(;]+(?:\((?:[^()]|\([^()]*\))*\)[ \t]*|[ \t]+))=\s`, "_"),
	// Some globals are unknown as symbols, and `#$%` in a string is no global.
	syntax.Rename(`[\s(\[]:\$([[:punct:]])[\s,)\]]|#(\$)%`),
	syntax.Replace(`(?:\bdef\s+|:)!(@)[\s;(,)]`, ""),
	syntax.Replace(`->\s*\([^();]*\w\s*(;)`, ","),
	joinLeadingConnectives,
}}

var (
	leadingConnective = regexp.MustCompile(`^[ \t]*(?:&&|\|\||and|or)\s`)
	// needsBreak finds a line whose break may end a comment, or start a heredoc or a block of comments.
	needsBreak = regexp.MustCompile(`^=|#[^{]|<<`)
)

// joinLeadingConnectives hides the break before a line that starts with `&&` or its like, which Ruby 4.0 allows.
func joinLeadingConnectives(text []byte) {
	var above []byte
	for line := range bytes.Lines(text) {
		if len(above) > 0 && leadingConnective.Match(line) && !needsBreak.Match(above) {
			above[len(above)-1] = ' '
		}
		above = line
	}
}

// callsConnective finds a line that starts with `and` or `or`, which the grammar took for a method.
func callsConnective(tree *syntax.Tree) bool {
	return tree.Root.Any(func(n *node) bool {
		return n.Is("call") && n.Children[0].Is("identifier") && n.Children[0].Spells("and", "or")
	})
}

// restoreEndlessMethods makes methods again of the assignments that their masks gave. Each header is parsed on its own.
func (r *reader) restoreEndlessMethods(root *node) (err error) {
	root.Walk(func(n *node) {
		if !n.Is("assignment") || !n.Child("left").Spells("d") || !strings.HasPrefix(n.Text, "def") {
			return
		}
		body := n.Child("right")
		header, fault := language.Parse(r.text[n.Start:body.Previous().End] + " 0")
		if fault != nil || len(header.Faults) > 0 || header.Root.First().Child("body") == nil {
			err = syntax.UnreadableAt(r.text, n.Start)
			return
		}
		method := header.Root.First()
		method.Walk(func(part *node) { part.Span = syntax.Between(n.Start+part.Start, n.Start+part.End) })
		n.Kind, body.Field = method.Kind, "body"
		method.Children[len(method.Children)-1] = body
		r.adopt(n, method.Children...)
	})
	return err
}
