package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/reports"
)

// errEndedAsAsked says that a signal ended `watch` or `rounds --forever`. That is their normal end, so no error is printed.
var errEndedAsAsked = errors.New("ended by a signal")

var roundsCommand = &command{
	Name: "rounds", Arguments: "[PATH...] [-- TEST COMMAND]", Summary: "soak the tests in random rounds of several mutants at once",
	About: "Draws a few mutants at random from all operators, runs the whole suite with them in a sandbox,\n" +
		"and repeats. It shows the rounds that the tests let through. It gives no score, and leaves the\n" +
		"last run alone.",
	Examples: []example{
		{"mutbox rounds", "ten rounds of one to five mutants"},
		{"mutbox rounds src --rounds 50 --mutations 3 --seed 7", "the same fifty rounds each time"},
		{"mutbox rounds --forever --tool ./notify.sh -- make test", "until Ctrl-C, with each round sent to a script"},
	},
	groups:   sandboxGroups(config.Scope, config.Run, config.Soaking, config.Streaming),
	everyday: []string{"ignore", "operators", "workers", "max-time", "rounds", "forever", "mutations", "mru", "seed", "sandbox", "jsonl", "tool"},
	most:     anyNumber, takesCommand: true,
	run: configured(rounds),
}

func rounds(ctx context.Context, c *call, cfg *config.Config) error {
	var summary *reports.Soak
	stopped := c.withStream(ctx, cfg, func(ui job.UI, s *stream) (err error) {
		summary, err = job.Rounds(ctx, cfg, ui, s.round)
		return err
	})
	if summary == nil {
		return stopped
	}
	c.summaryTerminal(cfg).Soak(summary)
	if _, signalled := errors.AsType[interrupt](stopped); signalled && cfg.Rounds.Forever {
		return errEndedAsAsked
	}
	if failed := summary.Counts[reports.RuntimeError]; failed > 0 && stopped == nil {
		return fault.Fail("the results are incomplete: no verdict for %d of the rounds", failed).WithHint("each of them says what went wrong")
	}
	return stopped
}

func (s *stream) round(round reports.Round) (err error) {
	if !s.jsonl {
		var lines bytes.Buffer
		terminalOf(os.Stdout, &lines).Round(round)
		err = s.print(lines.Bytes())
	}
	return cmp.Or(err, s.send(round))
}
