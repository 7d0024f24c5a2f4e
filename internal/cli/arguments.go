package cli

import (
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"mutbox/internal/config"
	"mutbox/internal/fault"
)

// A commandLine is the arguments sorted by role. The parser stops at the first
// positional and swallows a leading "--", so it gets the flags alone.
type commandLine struct {
	command *command
	// flags are spelled --name=value, with each option's own name.
	flags               []string
	arguments, trailing []string
	help, version       bool
}

type typedFlag struct {
	spelled, name, value string
	hasValue             bool
}

func splitArguments(args []string) (line commandLine, err error) {
	dashes := slices.Index(args, "--")
	if dashes >= 0 {
		args, line.trailing = args[:dashes], args[dashes+1:]
	}
	flags, words := separateFlags(args)
	if len(words) > 0 && words[0] == "help" {
		line.help, words = true, words[1:]
	}
	for _, flag := range flags {
		line.help = line.help || flag.name == "help" || flag.name == "h"
		line.version = line.version || flag.name == "version"
	}
	if len(words) > 0 {
		line.command, err = findCommand(words[0])
		line.arguments = words[1:]
	}
	if line.help || line.version {
		return line, err
	}
	// Flags come first: the value of a mistyped flag looks like a command or a path.
	for _, flag := range flags {
		canonical, err := flag.canonical(line.command)
		if err != nil {
			return line, err
		}
		line.flags = append(line.flags, canonical)
	}
	switch {
	case err != nil || len(args) == 0 && dashes < 0:
		return line, err
	case line.command == nil:
		return line, fault.Refuse("no command is given").WithHint("start with mutbox run, or see mutbox --help")
	}
	return line, line.checkCounts(dashes >= 0)
}

func separateFlags(args []string) (flags []typedFlag, words []string) {
	known := allOptions()
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") || args[i] == "-" {
			words = append(words, args[i])
			continue
		}
		var flag typedFlag
		flag.spelled, flag.value, flag.hasValue = strings.Cut(args[i], "=")
		flag.name = strings.TrimLeft(flag.spelled, "-")
		option, isKnown := findOption(known, flag.name)
		if short, isShort := findOption(known, args[i][1:2]); isShort && !isKnown {
			option, flag = short, typedFlag{args[i][:2], args[i][1:2], args[i][2:], true}
		}
		if isKnown && option.Kind != config.Switch && !flag.hasValue && i+1 < len(args) &&
			(option.Kind == config.Words || !strings.HasPrefix(args[i+1], "--")) {
			i++
			flag.value, flag.hasValue = args[i], true
		}
		flags = append(flags, flag)
	}
	return flags, words
}

func (f typedFlag) canonical(c *command) (string, error) {
	options, helpCommand := allOptions(), "mutbox --help"
	if c != nil {
		options, helpCommand = c.options(), "mutbox "+c.Name+" --help"
	}
	option, found := findOption(options, f.name)
	if !found {
		if takers := commandsTaking(f.name); len(takers) > 0 {
			return "", fault.Refuse("%s takes no %s", c.Name, f.spelled).WithHint("it is a flag of %s", strings.Join(takers, ", "))
		}
		names := []string{"help", "version"}
		for _, option := range options {
			names = append(names, option.Names()...)
		}
		if nearest := config.Nearest(f.name, names); nearest != "" {
			return "", fault.Refuse("unknown flag %s", f.spelled).WithHint("did you mean %s?", config.Dashed(nearest))
		}
		return "", fault.Refuse("unknown flag %s", f.spelled).WithHint("%s lists the flags", helpCommand)
	}
	switch {
	case option.Kind == config.Switch && !f.hasValue:
		f.value = "true"
	case !f.hasValue || f.value == "" && option.Kind == config.Single:
		return "", fault.Refuse("%s needs a value", f.spelled).WithHint("%s %s: %s", f.spelled, option.Value, option.Help)
	case option.Kind == config.Switch:
		if _, err := config.ParseSwitch(f.value); err != nil {
			return "", fault.Refuse("%s: %w", f.spelled, err)
		}
	}
	return "--" + option.Name + "=" + f.value, nil
}

func (line commandLine) checkCounts(hasDashes bool) error {
	c := line.command
	var refusal *fault.Error
	switch {
	case hasDashes && !c.takesCommand:
		refusal = fault.Refuse("%s takes no command after --", c.Name)
	case hasDashes && (len(line.trailing) == 0 || line.trailing[0] == ""):
		refusal = fault.Refuse("no command follows --")
	case len(line.arguments) < c.least:
		refusal = fault.Refuse("%s needs an argument", c.Name)
	case c.most >= 0 && len(line.arguments) > c.most:
		refusal = fault.Refuse("%s does not expect %q", c.Name, line.arguments[c.most])
	case slices.Contains(line.arguments, ""):
		refusal = fault.Refuse("an argument is empty")
	default:
		return nil
	}
	return refusal.WithHint("usage: %s", c.Usage())
}

func findCommand(name string) (*command, error) {
	var names []string
	for _, c := range commands() {
		if c.Name == name {
			return c, nil
		}
		names = append(names, c.Name)
	}
	refusal := fault.Refuse("unknown command %q", name)
	if name == "version" {
		return nil, refusal.WithHint("did you mean --version?")
	}
	if nearest := config.Nearest(name, append(names, "help")); nearest != "" {
		return nil, refusal.WithHint("did you mean %s?", nearest)
	}
	return nil, refusal.WithHint("the commands are %s", strings.Join(names, ", "))
}

func allOptions() []config.Option {
	var options []config.Option
	for _, c := range commands() {
		options = append(options, c.options()...)
	}
	return options
}

func findOption(options []config.Option, name string) (config.Option, bool) {
	for _, option := range options {
		if slices.Contains(option.Names(), name) {
			return option, true
		}
	}
	return config.Option{}, false
}

func commandsTaking(name string) []string {
	var takers []string
	for _, c := range commands() {
		if _, found := findOption(c.options(), name); found {
			takers = append(takers, c.Name)
		}
	}
	return takers
}

// parserFlags collect values as typed: config.Load reads flags, variables and keys by the same rules.
func (c *call) parserFlags() []urfave.Flag {
	var flags []urfave.Flag
	for _, option := range c.command.options() {
		flags = append(flags, &urfave.GenericFlag{Name: option.Name, Value: collector{c.flags, option.Name}})
	}
	return flags
}

type collector struct {
	values map[string][]string
	name   string
}

func (c collector) Set(value string) error {
	c.values[c.name] = append(c.values[c.name], value)
	return nil
}

func (c collector) String() string { return strings.Join(c.values[c.name], ",") }

// value returns the last value of one of the command's own flags.
func (c *call) value(option config.Option) string {
	if values := c.flags[option.Name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (c *call) isOn(option config.Option) bool {
	on, _ := config.ParseSwitch(c.value(option))
	return on
}
