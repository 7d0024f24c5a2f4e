package cli

import (
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"mutbox/internal/config"
	"mutbox/internal/fault"
)

// A commandLine is what the user typed, sorted by role.
type commandLine struct {
	command *command
	// flags holds the values as text, because config.Load reads flags, variables and keys by the same rules.
	flags map[string][]string
	// arguments are the positional ones. trailing is what follows "--", and is nil without it.
	arguments, trailing []string
	// unfinished is the flag at which parsing stopped for lack of a value, if any.
	unfinished config.Option
}

// parse sorts args by role. After an error, the line holds what came before the fault.
func parse(args []string) (line *commandLine, err error) {
	line = &commandLine{flags: map[string][]string{}}
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		args, line.trailing = args[:dashes], args[dashes+1:]
	}
	for args = detachValues(args); len(args) > 0 && err == nil; {
		switch word := args[0]; {
		case word != "-" && strings.HasPrefix(word, "-"):
			args, err = line.readFlags(args)
			continue
		case line.command != nil:
			line.arguments = append(line.arguments, word)
		case word == helpFlag.Name:
			line.flags[word] = []string{"true"}
		default:
			line.command, err = findCommand(word)
		}
		args = args[1:]
	}
	return line, err
}

// detachValues rewrites -oFILE, which urfave/cli would take for a long flag, as -o=FILE.
func detachValues(args []string) []string {
	args, flags := slices.Clone(args), flagsOf(nil)
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		_, isLong := flags["-"+name]
		isValue := i > 0 && flags[args[i-1]].Value != ""
		if len(name) > 2 && flags[arg[:2]].Value != "" && !isLong && !isValue {
			args[i] = arg[:2] + "=" + arg[2:]
		}
	}
	return args
}

// readFlags reads the flags at the start of args. urfave/cli stops at the first other word, so the rest is returned.
func (line *commandLine) readFlags(args []string) (rest []string, err error) {
	parser := &urfave.App{
		HideHelp:     true,
		OnUsageError: func(_ *urfave.Context, err error, _ bool) error { return line.explain(err) },
		Action: func(parsed *urfave.Context) error {
			rest = parsed.Args().Slice()
			return nil
		},
	}
	for spelling, option := range flagsOf(line.command) {
		parser.Flags = append(parser.Flags, &urfave.GenericFlag{Name: strings.TrimLeft(spelling, "-"), Value: flagValue{line, option, args}})
	}
	err = parser.Run(append([]string{"mutbox"}, args...))
	return rest, err
}

// explain puts an error of urfave/cli in mutbox's words. Those errors have no types, so it reads their text.
func (line *commandLine) explain(err error) error {
	if name, found := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); found {
		return unknownFlag(name, line.command)
	}
	if name, found := strings.CutPrefix(err.Error(), "flag needs an argument: -"); found {
		line.unfinished = flagsOf(line.command)[config.Dashed(name)]
	}
	if flag := line.unfinished; flag.Name != "" {
		return fault.Refuse("%s needs a value", config.Dashed(flag.Name)).WithHint("%s %s: %s", config.Dashed(flag.Name), flag.Value, flag.Help)
	}
	return fault.Refuse("%w", err)
}

// A flagValue receives the values of one flag from urfave/cli, which finds them in args.
type flagValue struct {
	line   *commandLine
	option config.Option
	args   []string
}

func (f flagValue) String() string   { return "" }
func (f flagValue) IsBoolFlag() bool { return f.option.Kind == config.Switch }

func (f flagValue) Set(value string) error {
	// In `--image --isolate` the second word is another flag, but in `--pytest-args --pdb` it is the value.
	isFlag := f.option.Kind != config.Words && strings.HasPrefix(value, "--") && slices.Contains(f.args, value)
	if isFlag || value == "" && f.option.Kind == config.Single {
		f.line.unfinished = f.option
		return fault.Refuse("no value")
	}
	f.line.flags[f.option.Name] = append(f.line.flags[f.option.Name], value)
	return nil
}

// value returns the last value typed for a flag, or "".
func (line *commandLine) value(option config.Option) string {
	if values := line.flags[option.Name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (line *commandLine) isOn(option config.Option) bool {
	on, _ := config.ParseSwitch(line.value(option))
	return on
}
