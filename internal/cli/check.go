package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/gate"
	"mutbox/internal/job"
)

var formatFlag = ownFlag("format", "FORMAT", "answer in text, json or sarif")

var checkCommand = &command{
	Name: "check", Summary: "judge a report by the gate's rules",
	About: "Judges the last run, or any tool's report in the Stryker schema. It exits with 1 if a rule is\nbreached, with 2 if the sources have changed or some code was not judged, and with 3 if the\nresults are incomplete.",
	Examples: []example{
		{"mutbox check --fail-under 80", "the last run"},
		{"mutbox check --from stryker.json --accepted accepted-mutants.json --format sarif", "another tool's new survivors"},
	},
	groups: []config.Group{config.Where, config.Trust, config.Snapshot, config.Gating, config.Logging},
	own:    []config.Option{fromFlag, formatFlag},
	run:    check,
}

var proveCommand = &command{
	Name: "prove", Arguments: "[-- TEST COMMAND]", Summary: "show that each of the gate's rules can fail",
	About: "Adds an untested function to the sandbox's copy, runs the tests on its mutants, and expects\neach rule to be breached. It exits with 1 if one is not.",
	Examples: []example{
		{"mutbox prove", "the rules in mutbox.toml"},
		{"mutbox prove --fail-under 80 --format json", "one rule, for a script"},
	},
	groups:   sandboxGroups(config.Scope, config.Verdicts, config.Run, config.Gating),
	everyday: []string{"fail-under", "fail-on-undetected", "accepted", "sandbox", "image"},
	own:      []config.Option{formatFlag}, takesCommand: true,
	run: prove,
}

// loadRules reads the configuration, the accepted list and --format, so that a mistake is refused before any work is done.
func (c *call) loadRules(ctx context.Context, input config.Input) (cfg *config.Config, list *gate.List, format string, err error) {
	if format = strings.ToLower(cmp.Or(c.value(formatFlag), "text")); !slices.Contains(gate.Formats, format) {
		return nil, nil, "", fault.Refuse("--format: %q is not text, json or sarif", format)
	}
	if cfg, err = c.loadForSandbox(ctx, input); err != nil {
		return nil, nil, "", err
	}
	if err := cfg.RefuseUnreadGate(); err != nil {
		return nil, nil, "", err
	}
	if !cfg.Gate.HasRules() {
		return nil, nil, "", fault.Refuse("the gate has no rule").WithHint("give --fail-under N, --fail-on-undetected or --accepted FILE")
	}
	list, err = cfg.ReadList()
	return cfg, list, format, err
}

func check(ctx context.Context, c *call) error {
	cfg, list, format, err := c.loadRules(ctx, config.Input{})
	if err != nil {
		return err
	}
	if cfg.Untrusted && c.value(fromFlag) == "" {
		return fault.Refuse("check judges the report in .mutbox/, which --untrusted does not believe").
			WithHint("give the rules to mutbox run, or name a report of your own with --from")
	}
	report, err := c.chosenReport(ctx, cfg)
	if err != nil {
		return err
	}
	evidence := gate.Evidence{Report: report, Origin: gate.Standing, Root: cfg.Root, AcceptedList: cfg.Gate.Accepted, ShapesResults: config.ShapesResults}
	if c.value(fromFlag) != "" {
		evidence.Origin = gate.Given
	}
	judgement, err := gate.Judge(cfg.Gate, list, evidence)
	if judgement == nil || err != nil && format != "text" {
		return err
	}
	answer := gate.Answer{Judgement: judgement, Report: report}
	c.tellGitHub(answer, format != "text")
	if format == "text" {
		c.terminal().Scope(report)
	}
	return cmp.Or(answer.Write(c.stdout, format), err, statusOf(answer))
}

func prove(ctx context.Context, c *call) error {
	cfg, list, format, err := c.loadRules(ctx, config.Input{Command: c.trailing, StartsSandbox: true})
	if err != nil {
		return err
	}
	report, err := job.Prove(ctx, cfg, c.startUI(ctx))
	c.stopUI()
	if err != nil {
		return err
	}
	// The planted code may have no mutant that counts. The gate allows that for a diff, so the report is marked as one.
	report.Mutbox.Scope.Diff = "planted"
	judgement, err := gate.Judge(cfg.Gate, list, gate.Evidence{Report: report})
	if err != nil {
		return err
	}
	answer := gate.Answer{Judgement: judgement, Report: report, Proof: true}
	return cmp.Or(answer.Write(c.stdout, format), statusOf(answer))
}

func statusOf(answer gate.Answer) error {
	if answer.Passed() {
		return nil
	}
	return exitStatus(exitBreached)
}

// judgeGate ends a complete run with the gate's answer, if there are rules.
func (c *call) judgeGate(cfg *config.Config, list *gate.List, evidence gate.Evidence) (err error) {
	if cfg.Choice.Shards > 0 {
		if cfg.Gate.HasRules() {
			c.notice("a shard judges no gate; mutbox merge does")
		}
		return nil
	}
	answer := gate.Answer{Report: evidence.Report}
	if cfg.Gate.HasRules() {
		answer.Judgement, err = gate.Judge(cfg.Gate, list, evidence)
	}
	unwritten := answer.Write(c.summaryTerminal(cfg).Out, "text")
	c.tellGitHub(answer, cfg.StdoutIsTaken())
	return cmp.Or(err, unwritten, statusOf(answer))
}
