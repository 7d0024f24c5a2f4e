package ruby

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// maxDigits keeps arithmetic on literals quick.
const maxDigits = 4000

var (
	basePrefix = regexp.MustCompile(`^(?:(0[xobd])|(0)\d)`)
	bases      = map[string]int{"0x": 16, "0o": 8, "0": 8, "0b": 2, "0d": 10}
)

func numeralOf(n *node) *g.Numeral {
	if !n.Is("integer", "float", "rational", "complex") || len(n.Text) > maxDigits {
		return nil
	}
	digits := strings.TrimRight(n.Text, "ri")
	numeral := &g.Numeral{Base: 10, Suffix: n.Text[len(digits):]}
	digits = strings.ToLower(strings.ReplaceAll(digits, "_", ""))
	if strings.ContainsAny(digits, ".e") && !strings.HasPrefix(digits, "0x") {
		numeral.Float, _ = strconv.ParseFloat(digits, 64) // out of range is infinite, as in Ruby
		return numeral
	}
	if match := basePrefix.FindStringSubmatch(digits); match != nil {
		numeral.Prefix = match[1] + match[2]
		numeral.Base, digits = bases[numeral.Prefix], digits[len(numeral.Prefix):]
	}
	var ok bool
	if numeral.Integer, ok = new(big.Int).SetString(digits, numeral.Base); !ok {
		return nil
	}
	return numeral
}

func (r *reader) number(n *node) {
	s := g.Site{Role: g.Number, Span: n.Span, Slot: slotOf(n), Numeral: numeralOf(n)}
	if sign := prefixOf(n.Parent); sign == g.Minus || sign == g.Plus {
		s.Token = g.Minus
	}
	if s.Numeral != nil && !n.Parent.Is("rational", "complex") {
		r.add(s)
	}
}

var (
	tightRemainder = regexp.MustCompile(`%[rqQwWiIsx]%\(|[\w.@$]*\w%\(`)
	beforeValue    = regexp.MustCompile(`^(|and|or|not|if|elsif|unless|while|until|case|when|in|then|else|do|return|next|break)%`)
)

// maskRemainders turns `a%(b)`, in which tree-sitter would see a string, into `a*(b)`. Both operators group alike.
func maskRemainders(text string) string {
	if !strings.Contains(text, "%(") {
		return text
	}
	return tightRemainder.ReplaceAllStringFunc(text, func(match string) string {
		if beforeValue.MatchString(match) {
			return match
		}
		return strings.Replace(match, "%", "*", 1)
	})
}

func literalOf(n *node) *g.Literal {
	pieces := []*node{n}
	if n.Is("chained_string") {
		pieces = n.Children
	} else if !n.Is("string") {
		return nil
	}
	quote := `"`
	if strings.HasPrefix(n.Text, "'") {
		quote = "'"
	}
	literal := &g.Literal{
		Content: syntax.Between(contentOf(pieces[0]).Start, contentOf(pieces[len(pieces)-1]).End), Empty: true, Open: quote, Close: quote,
	}
	for _, piece := range pieces {
		content := contentOf(piece)
		literal.Empty = literal.Empty && content.Start == content.End
	}
	return literal
}

// contentOf returns what stands between the delimiters of a string or a pattern.
func contentOf(n *node) syntax.Span {
	return syntax.Between(n.Children[0].End, n.LastChild().Start)
}

// stringLiteral leaves out `"a": b`, whose key is a symbol.
func (r *reader) stringLiteral(n *node) {
	if !n.Parent.Is("chained_string") && (n.Field != "key" || !n.Next().Is(":")) {
		r.add(g.Site{Role: g.String, Span: n.Span, Literal: literalOf(n)})
	}
}

func emptied(empty string) func(*reader, *node) {
	return func(r *reader, n *node) {
		if n.First() != nil {
			r.removable(g.Collection, n, n.Span, empty)
		}
	}
}
