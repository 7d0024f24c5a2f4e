package mutators

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// filler goes into an empty string.
const filler = "mutbox"

func emptyOrFill(_ writer, s *g.Site) []g.Edit {
	if s.Literal.Empty {
		return replace(s.Span, s.Literal.Open+filler+s.Literal.Close)
	}
	return replace(s.Span, s.Literal.Open+s.Literal.Close)
}

func refill(_ writer, s *g.Site) []g.Edit { return replace(s.Span, filler) }

func wrapString(w writer, s *g.Site) []g.Edit {
	content := s.Literal.Content
	return rearrange(s.Span, w.text[s.Start:content.Start]+marker+content.In(w.text)+marker+w.text[content.End:s.End])
}

func addOne(_ writer, s *g.Site) []g.Edit {
	n := *s.Numeral
	switch {
	case n.Integer != nil:
		n.Integer = new(big.Int).Add(n.Integer, big.NewInt(1))
	case n.Float+1 == n.Float || math.IsInf(n.Float, 0): // too large to show it
		return nil
	default:
		n.Float++
	}
	return replace(s.Span, spellNumeral(n))
}

func zero(_ writer, s *g.Site) []g.Edit {
	n := *s.Numeral
	if n.IsZero() {
		return nil
	}
	if n.Float = 0; n.Integer != nil {
		n.Integer = new(big.Int)
	}
	return replace(s.Span, spellNumeral(n))
}

func negative(w writer, s *g.Site) []g.Edit {
	if s.Numeral.IsZero() || s.Token == g.Minus { // unary drops a sign that is already there
		return nil
	}
	return replace(s.Span, g.Fit(w.Spell[g.Minus]+s.In(w.text), w.Binding[g.Minus], s.Slot))
}

// spellNumeral keeps the base and the type, so that `0x1.real` and `1.5.real` stay well formed.
func spellNumeral(n g.Numeral) string {
	if n.Integer != nil {
		return n.Prefix + strings.ToUpper(n.Integer.Text(n.Base)) + n.Suffix
	}
	digits := strconv.FormatFloat(n.Float, 'f', -1, 64)
	// 0.14 + 1 is 1.1400000000000001, which nobody would write.
	if short := strconv.FormatFloat(n.Float, 'g', 15, 64); n.Float < 1e12 {
		digits = short
	}
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + n.Suffix
}
