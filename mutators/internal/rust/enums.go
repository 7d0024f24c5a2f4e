package rust

import (
	"math/big"

	"mutbox/mutators/internal/syntax"
)

// discriminants holds the variant that has each value of an enum.
type discriminants map[string]*node

func (r *reader) discriminantsOf(list *node) discriminants {
	all, next := discriminants{}, new(big.Int)
	for _, variant := range list.Children {
		if !variant.Is("enum_variant") || r.unbuilt[variant] {
			continue
		}
		if value := variant.Child("value"); value != nil {
			next = r.valueOf(value)
		}
		all[next.String()] = variant
		next = calculate("+", next, big.NewInt(1))
	}
	return all
}

// accept reports whether a variant, and those after it that count on from it, would still have values of their own.
func (all discriminants) accept(variant *node, value constant) bool {
	moved := []*node{variant}
	for next := variant.NextPart(); next != nil && next.Child("value") == nil; next = next.NextPart() {
		if next.Is("enum_variant") {
			moved = append(moved, next)
		}
	}
	run := syntax.Between(variant.Start, moved[len(moved)-1].End)
	for range moved {
		if other := all[value.String()]; other != nil && !run.Contains(other.Span) {
			return false
		}
		value = calculate("+", value, big.NewInt(1))
	}
	return true
}
