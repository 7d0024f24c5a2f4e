// Package model has the plain data that the engine and the runners exchange: mutants, tests, trials and their outcomes.
package model

import "mutbox/mutators"

// A Mutant is one with its place in the run.
type Mutant struct {
	mutators.Mutant
	Source              *mutators.Source
	FirstLine, LastLine int
}

// A Mode is a way to put a mutant in force. Each serves more mutants than the one before it, and is slower.
type Mode int

// The modes.
const (
	// Warm switches the mutant on in a process that has loaded the project.
	Warm Mode = iota
	// Fresh switches it on before the project loads.
	Fresh
	// Plain lays it over the file, and starts from cold.
	Plain
)
