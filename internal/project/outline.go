package project

import (
	"mutbox/mutators"
	"mutbox/reports"
)

// OutlineOf returns every mutant that any operator makes of one file, or nil if it cannot be mutated.
func (t *Tree) OutlineOf(name string) *reports.File {
	operators, err := mutators.Select([]string{"all"}, nil)
	if err != nil {
		return nil
	}
	target, err := t.mutate(name, mutators.Options{Operators: operators, NoPragmas: true, Notice: func(int, string) {}})
	if err != nil {
		return nil
	}
	return Outline([]Target{target}).Files[name]
}
