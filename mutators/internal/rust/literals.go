package rust

import (
	"regexp"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// numeralForm takes a number apart from its suffix. The f32 at the end of a hexadecimal number is digits.
var numeralForm = regexp.MustCompile(`^(0x[[:xdigit:]]+|0[ob]\d+|\d[\d.eE+-]*)(?:[iuf](?:\d+|size))?$`)

func numeralOf(text string) *g.Numeral {
	if len(text) > maxBits {
		return nil
	}
	if match := numeralForm.FindStringSubmatch(strings.ReplaceAll(text, "_", "")); match != nil {
		return g.Notation{}.Parse(match[0], match[1])
	}
	return nil
}

func (r *reader) number(n *node) {
	s := g.Site{Role: g.Number, Span: n.Span, Slot: slotOf(n), Numeral: numeralOf(n.Text)}
	if s.Numeral == nil || r.keepsMatchWhole(n) {
		return
	}
	isSigned := s.Numeral.Integer == nil || strings.HasPrefix(s.Numeral.Suffix, "f") || strings.HasPrefix(r.integerType(n), "i")
	if !isSigned || isNegation(n.Parent) || n.Previous().Spells("<") && n.Previous().End == n.Start { // `<-` is a token
		s.Token = g.Minus // which rules out another
	}
	r.Add(s)
}

func (r *reader) boolean(n *node) {
	if !r.keepsMatchWhole(n) {
		r.Add(g.Site{Role: g.Boolean, Span: n.Span, Token: constantTokens[n.Text]})
	}
}

// keepsMatchWhole finds a literal in the pattern of a match that has no wildcard to take what it would then miss.
func (r *reader) keepsMatchWhole(n *node) bool {
	pattern := patternOf(n)
	return pattern != nil && pattern.Parent.Is("match_pattern") && r.wildcardOf(pattern.Within("match_block")) == nil
}

func isString(n *node) bool { return n.Is("string_literal", "raw_string_literal") }

// quoted is a string literal in its parts.
type quoted struct{ open, content, close string }

func quotesOf(n *node) quoted {
	start := strings.IndexByte(n.Text, '"') + 1
	end := max(start, strings.LastIndexByte(n.Text, '"'))
	return quoted{n.Text[:start], n.Text[start:end], n.Text[end:]}
}

func (r *reader) stringLiteral(n *node) {
	q := quotesOf(n)
	if q.open[0] == 'b' && !r.mayResize(n) { // a byte string is an array
		return
	}
	content := syntax.Between(n.Start+len(q.open), n.End-len(q.close))
	r.Add(g.Site{Role: g.String, Span: n.Span, Literal: g.NewLiteral(strings.TrimRight(q.open, `r#"`)+`"`, `"`, content)})
	r.pattern(n)
}

// mayResize reports whether an array could have another length where it stands.
func (r *reader) mayResize(n *node) bool {
	if expected := r.expectedType(n); expected != nil {
		return isSlice(expected)
	}
	isBorrowed := isString(n) || n.Parent.Is("reference_expression")
	if n.Parent.Is("reference_expression") {
		n = n.Parent
	}
	switch n.Parent.Kind {
	case "arguments":
		return isBorrowed
	case "let_declaration":
		return n.Parent.Child("pattern").Is("identifier") && !r.localAt(n.Parent).passed
	}
	return n.Parent.Is("for_expression", "field_expression", "index_expression")
}

// localAt returns the variable that a let of one name declares.
func (r *reader) localAt(let *node) *local {
	name := *let.Child("pattern")
	name.Start = let.End
	return r.localOf(&name)
}

// mayBeEmptied reports whether a list's place would still tell the type of its items.
func (r *reader) mayBeEmptied(n *node) bool {
	if expected := r.expectedType(n); expected != nil {
		item := typeArgument(expected)
		return item != nil && len(item.Text) > 1 // `_`, or a type parameter such as `T`
	}
	if n.Parent.Is("reference_expression") {
		n = n.Parent
	}
	return n.Parent.Is("field_initializer", "assignment_expression") && !n.Parent.Parent.Is("arguments")
}

func (r *reader) array(n *node) {
	if n.First() != nil && n.Parent.Is("reference_expression") && isSlice(r.expectedType(n)) && r.mayBeEmptied(n) {
		r.Removable(g.Collection, n, n.Span, "[]")
	}
}

func (r *reader) vector(n *node) {
	if arguments := n.Child("arguments"); macroName(n) == "vec" && arguments.First() != nil && r.mayBeEmptied(n) {
		r.Removable(g.Collection, n, n.Span, r.Text[n.Start:arguments.Start]+"[]")
	}
}

// slice leaves alone a start that says what leaving it out would.
func (r *reader) slice(n *node) {
	if !n.Parent.Is("index_expression") {
		return
	}
	if start := n.Children[0]; start.Named && !start.Spells("0") {
		r.Removable(g.SliceBound, start, start.Span, "")
	}
	switch end := n.LastChild(); {
	case !end.Named:
	case end.Previous().Is(".."):
		r.Removable(g.SliceBound, end, end.Span, "")
	default:
		r.Removable(g.SliceBound, end, syntax.Between(end.Previous().Start, end.End), "..")
	}
}
