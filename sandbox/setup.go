package sandbox

import (
	"context"
	"errors"
	"time"
)

// setupTime bounds an environment's step in each box, which may compile a project's extensions.
const setupTime = 15 * time.Minute

// withSetup runs an environment's step in each new box. The tests may not need it, so a failure ends nothing.
func withSetup(start func(context.Context) (*Box, error), cfg Config, env []string) func(context.Context) (*Box, error) {
	return func(ctx context.Context) (*Box, error) {
		box, err := start(ctx)
		if err != nil {
			return nil, err
		}
		result, err := box.Run(ctx, Job{
			Prepare: &Program{Argv: cfg.Environment.Setup, Env: env}, Program: Program{Argv: []string{"true"}}, BuildBudget: Budget{Wall: setupTime},
		})
		if err != nil {
			return nil, errors.Join(err, box.Close())
		}
		if result.Preparing && cfg.SetupFailed != nil {
			cfg.SetupFailed(result)
		}
		return box, nil
	}
}
