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

var firstSteps = []example{
	{"mutbox run", "test the project in the current folder"},
	{"mutbox show 3fa9", "look into one survivor"},
	{"mutbox report --open", "browse the results"},
}

type helpSection struct {
	Group config.Group
	Flags []helpFlag
}

type helpFlag struct{ Spelling, Help string }

// printHelp describes one command, or mutbox itself if c is nil.
func printHelp(w io.Writer, c *command) {
	urfave.HelpPrinter(w, helpTemplate, map[string]any{"Command": c, "Commands": commands(), "Examples": firstSteps})
}

// Usage is the command's synopsis.
func (c *command) Usage() string {
	words := []string{"mutbox", c.Name}
	if len(c.options()) > 0 {
		words = append(words, "[FLAGS]")
	}
	return strings.TrimSpace(strings.Join(append(words, c.Arguments), " "))
}

// Sections sorts the command's flags under their headings.
func (c *command) Sections() []helpSection {
	var sections []helpSection
	for _, option := range c.options() {
		if len(sections) == 0 || sections[len(sections)-1].Group != option.Group {
			sections = append(sections, helpSection{Group: option.Group})
		}
		section := &sections[len(sections)-1]
		section.Flags = append(section.Flags, describe(option))
	}
	return sections
}

func describe(option config.Option) helpFlag {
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
	return helpFlag{strings.TrimSpace(strings.Join(spellings, ", ") + " " + option.Value), help}
}

// ownFlag declares a flag of one command. With no value it is a switch.
func ownFlag(name, value, help string) config.Option {
	option := config.Option{Name: name, Group: ownFlags, Value: value, Help: help}
	if value == "" {
		option.Kind = config.Switch
	}
	return option
}
