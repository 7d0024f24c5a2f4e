package cli

import (
	"context"
	"os"

	"mutbox/internal/config"
	"mutbox/internal/job"
)

var execCommand = &command{
	Name: "exec", Arguments: "ID -- COMMAND", Summary: "run a command in the sandbox with one mutant on",
	About: "Runs a command in the sandbox, on a copy of the project that has this mutant, and exits with\n" +
		"the command's status. Input and output pass through as they are.",
	Examples: []example{
		{"mutbox exec 3fa9 -- python -m pytest tests/test_price.py", "see whether a new test kills it"},
		{"mutbox exec 3fa9 -- python -c 'import shop; print(shop.total([]))'", "try the mutated code"},
	},
	groups:   sandboxGroups(),
	everyday: []string{"sandbox", "image", "network", "mount", "pass-env"},
	least:    1, most: 1, takesCommand: true, complete: lastIDs,
	run: execute,
}

func execute(ctx context.Context, c *call) error {
	if len(c.trailing) == 0 {
		return c.command.misused("exec needs a command after --")
	}
	id, err := config.ParseID(c.arguments[0])
	if err != nil {
		return err
	}
	cfg, err := c.loadForSandbox(ctx, config.Input{StartsSandbox: true})
	if err != nil {
		return err
	}
	defer c.stopUI()
	status, err := job.Exec(ctx, cfg, c.startUI(ctx), id, c.trailing, os.Stdin, os.Stdout, os.Stderr)
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}
