package mutators

import (
	"cmp"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
	"mutbox/mutators/internal/syntax"
)

// marker makes a name or a text differ, and is easy to spot in a diff.
const marker = "XX"

// A writer spells edits for one file.
type writer struct {
	*g.Grammar
	text string
}

func replace(span syntax.Span, text string) []g.Edit { return []g.Edit{{Span: span, Text: text}} }

func rearrange(span syntax.Span, text string) []g.Edit {
	return []g.Edit{{Span: span, Text: text, Keeps: true}}
}

func (w writer) operand(o g.Operand, slot g.Binding) string {
	return g.Fit(o.In(w.text), o.Binding, slot)
}

func each(editors ...editor) editor {
	return func(w writer, s *g.Site) (edits []g.Edit) {
		for _, edit := range editors {
			edits = append(edits, edit(w, s)...)
		}
		return edits
	}
}

// spell returns how a token is written at a site, if it can stand there.
func (w writer) spell(s *g.Site, token g.Token) (string, bool) {
	text, overridden := s.Spell[token]
	if !overridden {
		text = w.Spell[token]
	}
	return text, text != ""
}

// put writes a token in place of whatever else is there.
func put(token g.Token) editor {
	return func(w writer, s *g.Site) []g.Edit {
		if text, ok := w.spell(s, token); ok && s.Token != token {
			return replace(s.Span, text)
		}
		return nil
	}
}

func remove(_ writer, s *g.Site) []g.Edit { return []g.Edit{s.Removal} }

// target returns what a token becomes: Other, which has no spelling, if the table leaves it alone.
func (table swaps) target(w writer, from g.Token) g.Token {
	if to, ok := table[from]; ok {
		return cmp.Or(w.Instead[from], to)
	}
	return g.Other
}

func (table swaps) token(w writer, s *g.Site) []g.Edit { return put(table.target(w, s.Token))(w, s) }

func (table swaps) compound(w writer, s *g.Site) []g.Edit {
	if text, ok := w.spell(s, table.target(w, s.Token)); ok {
		return replace(s.Span, text+w.Spell[g.Assign])
	}
	return nil
}

// binary swaps an operator, and adds parentheses only if the operands would otherwise group anew.
func (table swaps) binary(w writer, s *g.Site) []g.Edit {
	to := table.target(w, s.Token)
	text, ok := w.spell(s, to)
	if !ok {
		return nil
	}
	binding, left, right := w.Binding[to], s.Operands[0], s.Operands[1]
	if binding == w.Binding[s.Token] || (binding >= s.Slot && left.Binding >= binding && right.Binding > binding) {
		return replace(s.Span, text)
	}
	text = w.operand(left, binding) + w.text[left.End:s.Start] + text + w.text[s.End:right.Start] + w.operand(right, binding+1)
	return rearrange(syntax.Span{Start: left.Start, End: right.End}, g.Fit(text, binding, s.Slot))
}

func dropNegation(w writer, s *g.Site) []g.Edit {
	if s.Token != g.Not && s.Token != g.Complement {
		return nil
	}
	return rearrange(syntax.Span{Start: s.Start, End: s.Operands[0].End}, w.operand(s.Operands[0], s.Slot))
}

func negate(w writer, s *g.Site) []g.Edit {
	if s.Token == g.Not {
		return dropNegation(w, s)
	}
	not := cmp.Or(s.Spell[g.Not], w.Spell[g.Not])
	if endsInWord(not) {
		not += " "
	}
	return rearrange(s.Span, not+w.operand(s.Operands[0], w.Binding[g.Not]))
}

func exchange(w writer, s *g.Site) []g.Edit {
	first, second := s.Operands[0], s.Operands[1]
	between := w.text[first.End:second.Start]
	early, late := w.operand(second, first.Slot), w.operand(first, second.Slot)
	return rearrange(s.Span, early+gap(early, between)+between+gap(between, late)+late)
}

// startWith puts the first of the tokens that can stand there before a function's code.
func startWith(tokens ...g.Token) editor {
	return func(w writer, s *g.Site) []g.Edit {
		for _, token := range tokens {
			if text, ok := w.spell(s, token); ok {
				return rearrange(s.Span, text+s.Separator+s.In(w.text))
			}
		}
		return nil
	}
}

func toggleNull(w writer, s *g.Site) []g.Edit {
	if s.Token == g.Null {
		return put(g.Something)(w, s)
	}
	return put(g.Null)(w, s)
}

// changeValue keeps a literal's type, since null for false or for "" often behaves the same.
func changeValue(w writer, s *g.Site) []g.Edit {
	switch {
	case s.Numeral != nil:
		return addOne(w, s)
	case s.Literal != nil:
		return emptyOrFill(w, s)
	case s.Token == g.True || s.Token == g.False:
		return booleans.token(w, s)
	}
	return toggleNull(w, s)
}

func rename(w writer, s *g.Site) []g.Edit { return replace(s.Span, s.In(w.text)+marker) }

func counterpart(w writer, s *g.Site) []g.Edit {
	if other, ok := w.Counterparts[s.Name]; ok {
		return replace(s.Span, other)
	}
	return nil
}

func rewritePattern(rule regex.Rule) editor {
	return func(_ writer, s *g.Site) (edits []g.Edit) {
		pattern := s.Regex.Pattern
		for _, change := range pattern.Changes(rule) {
			if literal, ok := s.Regex.Rewrite(change); ok {
				edits = append(edits, g.Edit{Span: s.Span, Text: literal, Pattern: pattern.String(), MutatedPattern: pattern.With(change)})
			}
		}
		return edits
	}
}

// gap returns the space that keeps the word ending before apart from a word starting after.
func gap(before, after string) string {
	if endsInWord(before) && after != "" && (g.IsWordByte(after[0]) || after[0] == '"' || after[0] == '\'') {
		return " "
	}
	return ""
}

func endsInWord(text string) bool { return text != "" && g.IsWordByte(text[len(text)-1]) }
