package cli

import (
	"maps"
	"slices"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/fault"
)

// check refuses a line that does not fit its command.
func (line *commandLine) check() error {
	c := line.command
	for _, name := range slices.Sorted(maps.Keys(line.flags)) {
		// A flag before the command's name was read as that of any command.
		option, taken := flagsOf(c)[config.Dashed(name)]
		if !taken {
			return unknownFlag(name, c)
		}
		if _, err := config.ParseSwitch(line.value(option)); err != nil && option.Kind == config.Switch {
			return fault.Refuse("--%s: %w", name, err)
		}
	}
	switch {
	case c == nil:
		return fault.Refuse("no command is given").WithHint("start with mutbox run, or see mutbox --help")
	case line.trailing != nil && !c.takesCommand:
		return c.misused("%s takes no command after --", c.Name)
	case line.trailing != nil && (len(line.trailing) == 0 || line.trailing[0] == ""):
		return c.misused("no command follows --")
	case len(line.arguments) < c.least:
		return c.misused("%s needs an argument", c.Name)
	case c.most != anyNumber && len(line.arguments) > c.most:
		return c.misused("%s does not expect %q", c.Name, line.arguments[c.most])
	case slices.Contains(line.arguments, ""):
		return c.misused("an argument is empty")
	}
	return nil
}

// misused returns a refusal whose hint is the command's synopsis.
func (c *command) misused(format string, args ...any) error {
	return fault.Refuse(format, args...).WithHint("usage: %s", c.Usage())
}

// unknownFlag refuses a flag that c does not take. c is nil if no command has been named yet.
func unknownFlag(name string, c *command) error {
	spelling, helpCommand := config.Dashed(name), "mutbox --help"
	if c != nil {
		helpCommand = "mutbox " + c.Name + " --help"
		takers := slices.DeleteFunc(slices.Clone(commands), func(other *command) bool { return flagsOf(other)[spelling].Name == "" })
		if len(takers) > 0 {
			return fault.Refuse("%s takes no %s", c.Name, spelling).WithHint("it is a flag of %s", strings.Join(namesOf(takers), ", "))
		}
	}
	var names []string
	for _, option := range acceptedOptions(c) {
		names = append(names, option.Names()...)
	}
	if nearest := config.Nearest(name, names); nearest != "" {
		return fault.Refuse("unknown flag %s", spelling).WithHint("did you mean %s?", config.Dashed(nearest))
	}
	return fault.Refuse("unknown flag %s", spelling).WithHint("%s lists the flags", helpCommand)
}

func findCommand(name string) (*command, error) {
	names := namesOf(commands)
	if i := slices.Index(names, name); i >= 0 {
		return commands[i], nil
	}
	refusal := fault.Refuse("unknown command %q", name)
	if name == versionFlag.Name {
		return nil, refusal.WithHint("did you mean --version?")
	}
	if nearest := config.Nearest(name, append(names, "help")); nearest != "" {
		return nil, refusal.WithHint("did you mean %s?", nearest)
	}
	return nil, refusal.WithHint("the commands are %s", strings.Join(names, ", "))
}
