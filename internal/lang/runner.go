package lang

import (
	"context"

	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A Runner chooses tests and reads their results. It is called from several goroutines, each with its own box.
type Runner interface {
	Abilities() model.Abilities
	// Run returns an error only for a fault of the box.
	Run(ctx context.Context, box Box, plan model.Plan) (model.Outcome, error)
	// Diagnose words the refusal for a baseline that cannot be used.
	Diagnose(baseline model.Outcome) error
	// Program gives a command the environment that the tests have.
	Program(box Box, argv []string) sandbox.Program
}

// A NewRunner returns its runner for a suite, or nil if it does not know the suite's command.
// One that serves the suite may also change it: it adds its files to Overlay, and may refine Plain and build on that.
type NewRunner func(*Suite) Runner

// A Box is a sandbox that runs one job at a time.
type Box interface {
	Run(context.Context, sandbox.Job) (sandbox.Result, error)
	Paths() sandbox.Paths
	// Worker is the number by which tests can pick a database or a port.
	Worker() int
}
