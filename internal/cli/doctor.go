package cli

import (
	"context"
	"fmt"
	"io"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
)

var doctorCommand = &command{
	Name: "doctor", Summary: "say what was detected, and how to mend what is missing",
	About: "Says which project, interpreter and engine a run would use, which limits the engine enforces,\n" +
		"and how to mend the rest. It exits with 2 if something needs mending.",
	Examples: []example{
		{"mutbox doctor", "check this machine and this project"},
		{"mutbox doctor --image python:3.12", "check another set-up"},
		{"mutbox doctor --sandbox kubernetes --image example.com/team/shop-tests", "check a cluster, and start a pod there"},
	},
	groups:   sandboxGroups(config.Scope, config.Run),
	everyday: []string{"C", "python", "sandbox", "env", "image"},
	run:      configured(doctor),
}

func doctor(ctx context.Context, c *call, cfg *config.Config) error {
	findings := job.Doctor(ctx, cfg)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if problems := printFindings(c.stdout, findings, c.terminal().Color); problems > 0 {
		return fault.Refuse("%d of %d checks found a problem", problems, len(findings))
	}
	return nil
}

func printFindings(w io.Writer, findings []job.Finding, color bool) (problems int) {
	width := 0
	for _, finding := range findings {
		width = max(width, len(finding.Subject))
	}
	for _, finding := range findings {
		mark := paint(color, green, "ok     ")
		if !finding.OK {
			mark = paint(color, red, "problem")
			problems++
		}
		fmt.Fprintf(w, "%s  %-*s  %s\n", mark, width, indented(finding.Subject), indented(finding.Detail))
		if finding.Hint != "" {
			fmt.Fprintf(w, "%*s  hint: %s\n", len("problem  ")+width, "", indented(finding.Hint))
		}
	}
	return problems
}
