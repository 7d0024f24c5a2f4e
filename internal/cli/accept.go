package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/gate"
	"mutbox/internal/store"
	"mutbox/reports"
)

var (
	reasonFlag = ownFlag("reason", "TEXT", "why no test needs to catch them")
	pruneFlag  = ownFlag("prune", "", "drop the entries whose mutants are now detected or gone; with no ID, add none")
)

var acceptCommand = &command{
	Name: "accept", Arguments: "[ID...]", Summary: "record undetected mutants that the gate lets pass",
	About: "Adds these mutants, or all that the last run left undetected, to the list that --accepted names:\nby default accepted-mutants.json.",
	Examples: []example{
		{"mutbox accept", "today's survivors, so that only new ones fail"},
		{"mutbox accept 3fa9 --reason 'only a log line'", "one, with the reason"},
		{"mutbox accept --prune", "after adding tests"},
	},
	groups: []config.Group{config.Where, config.Trust, config.Snapshot, config.Gating, config.Logging},
	own:    []config.Option{reasonFlag, pruneFlag, fromFlag},
	most:   anyNumber, complete: lastIDs,
	run: configured(accept),
}

func accept(ctx context.Context, c *call, cfg *config.Config) error {
	isNamed := cfg.Gate.Accepted != ""
	cfg.Gate.Accepted = cmp.Or(cfg.Gate.Accepted, cfg.DefaultAccepted())
	list, err := cfg.ReadList()
	if errors.Is(err, fs.ErrNotExist) {
		list, err = cfg.EmptyList(), nil
	}
	if err != nil {
		return err
	}
	report, err := c.chosenReport(ctx, cfg)
	if err != nil {
		return err
	}
	change, err := c.changeOfList(report)
	if err != nil {
		return err
	}
	added, dropped, err := list.Update(report, change)
	if err != nil {
		return err
	}
	if err := store.WriteOutput(cfg.Root, cfg.Gate.Accepted, list.Write); err != nil {
		return err
	}
	name := shortPath(cfg.Gate.Accepted)
	if c.done("wrote %s: %d added, %d dropped, %d in all", name, added, dropped, len(list.Entries)); !isNamed {
		c.done("the gate uses it with --accepted %s, or that key in mutbox.toml", name)
	}
	return nil
}

// changeOfList works out from the command line which mutants to add to the accepted list.
func (c *call) changeOfList(report *reports.Report) (gate.Change, error) {
	change := gate.Change{Reason: c.value(reasonFlag), Prune: c.isOn(pruneFlag)}
	change.Restate = change.Reason != "" && len(c.arguments) > 0
	if len(c.arguments) == 0 && !change.Prune {
		if report.Counts().Open() > 0 {
			return change, fault.Refuse("the results are incomplete, so the list would be too").WithHint("finish the run, or name the mutants")
		}
		change.Add = report.Undetected()
	}
	for _, id := range c.arguments {
		mutant, err := report.Find(id)
		if err != nil {
			return change, err
		}
		if !mutant.Status.Undetected() {
			return change, fault.Refuse("mutant %s is %s, and only an undetected one can be accepted", mutant.ID, mutant.Status)
		}
		change.Add = append(change.Add, mutant)
	}
	return change, nil
}
