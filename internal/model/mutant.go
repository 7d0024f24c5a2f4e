// Package model has the plain data that the engine, the runners and the stores exchange: mutants, tests, plans and verdicts.
package model

import "mutbox/mutators"

// A Mutant adds its source file and line range to a mutators.Mutant.
type Mutant struct {
	mutators.Mutant
	Source              *mutators.Source
	FirstLine, LastLine int
}

// A Mode is a way to make a mutant take effect. Each mode serves more mutants than the one before it, and is slower.
type Mode int

// The modes.
const (
	// Warm switches the mutant on in a process that has loaded the project.
	Warm Mode = iota
	// Fresh switches it on before the project loads.
	Fresh
	// Plain writes it into the file, and starts the tests from cold.
	Plain
)
