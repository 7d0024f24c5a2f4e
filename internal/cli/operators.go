package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"mutbox/internal/config"
	"mutbox/mutators"
)

var operatorsCommand = &command{
	Name: "operators", Summary: "list the mutation operators",
	About: "Lists the operators that --operators and --skip-operators take, and other tools' names for\n" +
		"them. Those that are off mostly repeat what the others find.",
	Examples: []example{{"mutbox operators", "every operator, and whether it is on by default"}},
	own:      []config.Option{jsonFlag},
	run:      operators,
}

type operatorRow struct {
	Name    string   `json:"name"`
	Change  string   `json:"change"`
	Default bool     `json:"default"`
	Aliases []string `json:"aliases"`
}

func operators(_ context.Context, c *call) error {
	var rows []operatorRow
	for _, operator := range mutators.Operators() {
		rows = append(rows, operatorRow{operator.Name, operator.Doc, operator.Default, append([]string{}, operator.Aliases...)})
	}
	if c.isOn(jsonFlag) {
		return printJSON(c.stdout, rows)
	}
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tDEFAULT\tCHANGE")
	for _, row := range rows {
		state, change := "off", row.Change
		if row.Default {
			state = "on"
		}
		if len(row.Aliases) > 0 {
			change += " (also " + strings.Join(row.Aliases, ", ") + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", row.Name, state, change)
	}
	return table.Flush()
}
