package cli

import (
	"bufio"
	"context"
	"os"

	"mutbox/internal/config"
	"mutbox/internal/job"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
)

var jsonFlag = ownFlag("json", "", "print a JSON array")

var listCommand = &command{
	Name: "list", Arguments: "[PATH...]", Summary: "list the mutants without running anything",
	About: "Lists the mutants that mutbox run would test. It starts no sandbox and runs none of the\nproject's code.",
	Examples: []example{
		{"mutbox list src/shop", "the mutants in one folder"},
		{"mutbox list --operators 'regex_*' --json", "the regex mutants, for a script"},
	},
	groups:   []config.Group{config.Where, config.Trust, config.Scope, config.Snapshot, config.Logging},
	everyday: []string{"mutate", "ignore", "lang", "operators", "skip-operators", "function", "diff"},
	own:      []config.Option{jsonFlag},
	most:     anyNumber,
	run:      list,
}

func list(ctx context.Context, c *call) error {
	// list previews a run, so it checks all the options of run and refuses what that would.
	cfg, err := c.load(config.Input{Paths: c.arguments, Groups: runCommand.groups})
	if err != nil {
		return err
	}
	tree, err := job.Abandonable(ctx, func() (*project.Tree, error) { return all.Scan(&cfg.Options) })
	if err != nil {
		return err
	}
	c.notices(tree.Notices)
	targets, notices, err := tree.Mutants(ctx, &cfg.Options)
	c.notices(notices)
	if err != nil {
		return err
	}
	// The list can be long, and a pipe that nobody reads would hold it up for good. So it has a buffer of its own,
	// which nothing flushes once the work is abandoned.
	_, err = job.Abandonable(ctx, func() (any, error) {
		outline, out := project.Outline(targets), bufio.NewWriter(os.Stdout)
		if c.isOn(jsonFlag) {
			_ = printJSON(out, outline.All()) // the buffer keeps the error
		} else {
			terminalOf(os.Stdout, out).List(outline)
		}
		return nil, flush(out)
	})
	return err
}
