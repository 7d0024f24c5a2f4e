package cli

import (
	_ "embed"
	"io"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"mutbox/internal/config"
)

//go:embed help.tmpl
var helpTemplate string

// ownFlags heads the flags that belong to one command.
const ownFlags config.Group = "Flags"

// everydayExamples is how many examples the short help has room for.
const everydayExamples = 4

var (
	helpFlag    = config.Option{Name: "help", Aliases: []string{"h"}, Kind: config.Switch}
	helpAllFlag = ownFlag("help-all", "", "")
	versionFlag = ownFlag("version", "", "")
)

var firstSteps = []example{
	{"mutbox run", "test the project in the current folder"},
	{"mutbox show 3fa9", "look into one survivor"},
	{"mutbox report --open", "browse the results"},
}

type helpRow struct {
	Group          config.Group
	Spelling, Help string
}

// printHelp describes one command, or mutbox itself if c is nil. Unless all is set, the text fits on one screen.
func printHelp(w io.Writer, c *command, all bool) {
	if c == nil {
		urfave.HelpPrinter(w, helpTemplate, map[string]any{"Commands": commands, "Examples": firstSteps})
		return
	}
	examples, isShort := c.Examples, c.everyday != nil && !all
	if isShort {
		examples = examples[:min(len(examples), everydayExamples)]
	}
	var rows []helpRow
	for _, option := range c.options() {
		if isShort && slices.Contains(c.everyday, option.Name) {
			option.Group = ownFlags
		}
		if !isShort || option.Group == ownFlags {
			rows = append(rows, describe(option))
		}
	}
	urfave.HelpPrinter(w, helpTemplate, map[string]any{"Command": c, "Examples": examples, "Flags": rows, "More": len(c.options()) - len(rows)})
}

// Usage is the command's synopsis.
func (c *command) Usage() string {
	words := []string{"mutbox", c.Name}
	if len(c.options()) > 0 {
		words = append(words, "[FLAGS]")
	}
	return strings.TrimSpace(strings.Join(append(words, c.Arguments), " "))
}

func describe(option config.Option) helpRow {
	spellings, help := []string{config.Dashed(option.Name)}, option.Help
	var others, remarks []string
	for _, alias := range option.Aliases {
		if len(alias) == 1 {
			spellings = slices.Insert(spellings, 0, config.Dashed(alias))
		} else {
			others = append(others, config.Dashed(alias))
		}
	}
	if len(others) > 0 {
		remarks = append(remarks, "also "+strings.Join(others, ", "))
	}
	if option.Default != "" {
		remarks = append(remarks, "default "+option.Default)
	}
	if len(remarks) > 0 {
		help += " (" + strings.Join(remarks, "; ") + ")"
	}
	return helpRow{option.Group, strings.TrimSpace(strings.Join(spellings, ", ") + " " + option.Value), help}
}

// ownFlag declares a flag of one command. With no value it is a switch.
func ownFlag(name, value, help string) config.Option {
	option := config.Option{Name: name, Group: ownFlags, Value: value, Help: help}
	if value == "" {
		option.Kind = config.Switch
	}
	return option
}
