package cli

import (
	"context"
	"slices"

	"mutbox/internal/config"
)

// A command is one verb of the command line. The exported fields are for help.tmpl.
type command struct {
	Name, Arguments, Summary, About string
	Examples                        []example

	// groups are the groups of config.Options that the command takes.
	groups []config.Group
	// own are the flags that belong to this command alone. They have no variable and no key.
	own []config.Option
	// everyday names the options that --help shows besides own. If it is nil, --help shows them all.
	everyday []string
	// least and most bound the number of positional arguments.
	least, most int
	// takesCommand is true if a command line may follow "--".
	takesCommand bool
	// complete offers positional arguments to the shell. Without it the shell offers files.
	complete func(*call) []string
	run      func(context.Context, *call) error
}

// anyNumber, as a command's most, sets no limit.
const anyNumber = -1

type example struct{ Line, Does string }

// commands are in the order of the help.
var commands = []*command{
	runCommand, listCommand, gapsCommand, resultsCommand, showCommand, suggestCommand, retestCommand, watchCommand, verifyCommand, execCommand, applyCommand,
	reportCommand, checkCommand, proveCommand, acceptCommand, mergeCommand, roundsCommand, cacheCommand,
	imageCommand, operatorsCommand, doctorCommand, completionCommand,
}

func namesOf(commands []*command) (names []string) {
	for _, c := range commands {
		names = append(names, c.Name)
	}
	return names
}

// options returns the command's flags in the order of its help.
func (c *command) options() []config.Option {
	options := slices.Clone(c.own)
	for _, option := range config.Options {
		if option.From(config.FromFlag) && slices.Contains(c.groups, option.Group) {
			options = append(options, option)
		}
	}
	return options
}

// acceptedOptions adds --help and --version to c's options. If c is nil, it has the options of every command.
func acceptedOptions(c *command) []config.Option {
	options := []config.Option{helpFlag, helpAllFlag, versionFlag}
	for _, other := range commands {
		if c == nil || other == c {
			options = append(options, other.options()...)
		}
	}
	return options
}

// flagsOf returns the accepted options by their spellings, such as -o and --output.
func flagsOf(c *command) map[string]config.Option {
	flags := map[string]config.Option{}
	for _, option := range acceptedOptions(c) {
		for _, name := range option.Names() {
			flags[config.Dashed(name)] = option
		}
	}
	return flags
}
