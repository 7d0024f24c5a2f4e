package cli

import (
	"cmp"
	"context"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/gate"
	"mutbox/internal/job"
	"mutbox/reports"
)

var mergeCommand = &command{
	Name: "merge", Arguments: "FILE...", Summary: "join the reports of shards",
	About: "Joins the JSON reports of every shard of one run, keeps the result as the last run, and judges the gate.\n" +
		"It refuses shards that are missing, repeated or from different sources.",
	Examples: []example{
		{"mutbox merge shard-*.json --fail-under 80", "gate a run that was split with --shard"},
		{"mutbox merge one.json two.json --report html", "one page for both"},
	},
	groups: []config.Group{config.Where, config.Trust, config.Snapshot, config.Gating, config.Reporting, config.Logging},
	least:  1, most: anyNumber,
	run: configured(merge),
}

func merge(ctx context.Context, c *call, cfg *config.Config) error {
	if err := cfg.RefuseUnreadGate(); err != nil {
		return err
	}
	list, err := cfg.ReadList()
	if err != nil {
		return err
	}
	var shards []reports.Shard
	for _, name := range c.arguments {
		report, err := readReport(ctx, cfg, name)
		if err != nil {
			return err
		}
		shards = append(shards, reports.Shard{Name: name, Report: report})
	}
	whole, err := reports.Merge(shards)
	if err != nil {
		return err
	}
	c.notices(whole.Mutbox.Notices)
	unwritten := cmp.Or(job.Keep(cfg, whole), c.writeReports(cfg, whole, cfg.Reports))
	c.marking(c.summaryTerminal(cfg), whole).Summary(whole)
	if unwritten != nil {
		return unwritten
	}
	if err := incomplete(whole); err != nil {
		return fault.Fail("%w", err).WithHint("mutbox results --all lists them, and mutbox show ID says why; then run the shards again")
	}
	return c.judgeGate(cfg, list, gate.Evidence{Report: whole, Origin: gate.Merged, Root: cfg.Root, AcceptedList: cfg.Gate.Accepted, ShapesResults: config.ShapesResults})
}
