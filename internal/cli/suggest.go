package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/internal/lang"
	"mutbox/internal/store"
	"mutbox/reports"
)

const (
	// suggestedGaps is how many gaps suggest takes when it is given no argument, and suggestTime its usual limit.
	suggestedGaps = 10
	suggestTime   = 2 * time.Minute
)

var writeFlag = ownFlag("write", "", "save the tests as a new file beside the project's own")

var suggestCommand = &command{
	Name: "suggest", Arguments: selectorArguments, Summary: "find tests that kill undetected mutants (Python, JavaScript, TypeScript)",
	About: "Varies the calls that your tests make until a mutant behaves differently, and prints a short\n" +
		"test for it. Each test has passed three times on your code, and failed on its mutant. It pins\n" +
		"what the code does today, which may itself be wrong. With no argument it takes the first ten gaps.",
	Examples: []example{
		{"mutbox suggest 3fa9", "a test for one mutant"},
		{"mutbox suggest src/shop/price.py --write", "tests for one file, saved beside your own"},
	},
	groups:   sandboxGroups(config.Run),
	everyday: []string{"max-time", "C", "sandbox"},
	own:      []config.Option{functionFlag, operatorsFlag, writeFlag},
	most:     anyNumber, complete: lastIDs,
	run: suggest,
}

func suggest(ctx context.Context, c *call) error {
	cfg, err := c.loadQuietly(config.Input{Groups: []config.Group{config.Where, config.Trust}})
	if err != nil {
		return err
	}
	view, err := c.viewResults(ctx, cfg, false)
	if err == nil {
		err = job.RefuseUntrusted(cfg, view.report, "suggest")
	}
	if err == nil {
		cfg, err = c.loadForSandbox(ctx, config.Input{StartsSandbox: true})
	}
	if err != nil {
		return err
	}
	mutants := view.byRank(!c.selectsAny())
	if len(mutants) == 0 {
		c.done("no undetected mutant is there")
		return nil
	}
	found, err := job.Suggest(ctx, cfg, c.startUI(ctx), view.report, mutants, cmp.Or(cfg.MaxTime, suggestTime))
	c.stopUI()
	if err != nil {
		return err
	}
	reports.Terminal{Out: os.Stderr, Color: c.color}.Suggested(view.report, mutants, found.Killers, found.Misses)
	switch {
	case found.Text == "":
		return nil
	case c.isOn(writeFlag):
		return c.writeNewFile(cfg, found.Name, found.Text)
	}
	_, err = fmt.Fprint(c.stdout, reports.Printable(found.Text))
	return err
}

// byRank returns the undetected mutants that were asked for, in the order of their gaps, or only those of the first gaps.
func (v *resultView) byRank(onlyFirst bool) []reports.Located {
	rank := func(m reports.Located) int {
		return cmp.Or(v.gapOf(m), &reports.Gap{Rank: len(v.gaps) + suggestedGaps + 1}).Rank
	}
	mutants := slices.DeleteFunc(slices.Clone(v.mutants), func(m reports.Located) bool { return !m.Status.Undetected() || onlyFirst && rank(m) > suggestedGaps })
	slices.SortStableFunc(mutants, func(a, b reports.Located) int { return rank(a) - rank(b) })
	return mutants
}

// writeNewFile never replaces a file, since the user may have edited the tests that an earlier call wrote.
func (c *call) writeNewFile(cfg *config.Config, name, text string) error {
	file := filepath.Join(cfg.Root, name)
	// The number goes into the middle, as a framework may find its tests by how their names end.
	at := strings.LastIndex(file, lang.SuggestedTests) + len(lang.SuggestedTests)
	start, end := file[:at], file[at:]
	for number := 2; ; number++ {
		if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return fault.Fail("%s: %w", shortPath(file), fault.Cause(err))
		}
		file = fmt.Sprintf("%s_%d%s", start, number, end)
	}
	err := store.WriteOutput(cfg.Root, file, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	if err == nil {
		c.done("wrote %s; read it, and then run mutbox retest", shortPath(file))
	}
	return err
}
