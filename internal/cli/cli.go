// Package cli is mutbox's command line. It reads the arguments, runs the command that they name, and turns
// its error into a message and an exit code. Each command has its own file, which also holds its help text.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
)

const (
	exitBreached = 1
	exitRefused  = 2
	exitFailed   = 3
)

// A call is one invocation of mutbox: what was typed, and where the output goes.
type call struct {
	*messages
	*commandLine
	version string
	stdout  *bufio.Writer
}

// An exitStatus ends mutbox with this code and no message.
type exitStatus int

func (exitStatus) Error() string { return "non-zero exit status" }

func flush(stdout *bufio.Writer) error {
	if err := stdout.Flush(); err != nil {
		return fault.Fail("standard output: %w", err)
	}
	return nil
}

// Main runs the command line and returns the exit code.
func Main(ctx context.Context, version string, args []string) int {
	c := &call{messages: &messages{color: hasColor(os.Stderr)}, commandLine: &commandLine{}, version: versionOr(version), stdout: bufio.NewWriter(os.Stdout)}
	err := c.dispatch(ctx, args)
	if err = cmp.Or(err, flush(c.stdout)); err == nil {
		return 0
	}
	if stop, ok := errors.AsType[interrupt](context.Cause(ctx)); ok {
		stopped := fault.Fail("%w", stop)
		if c.command == runCommand {
			stopped.Hint = job.ResumeHint
		}
		if !errors.Is(err, errEndedAsAsked) {
			c.reportError(stopped)
		}
		return stop.exitCode()
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	c.reportError(err)
	if fault.IsRefusal(err) {
		return exitRefused
	}
	return exitFailed
}

// dispatch prints completions, the version or the help, or else runs the command.
func (c *call) dispatch(ctx context.Context, args []string) error {
	if len(args) > 0 && args[0] == completeRequest {
		return c.complete(args[1:])
	}
	line, err := parse(args)
	c.commandLine = line
	if err != nil {
		// A mistyped flag does not keep the user from a command's help.
		words := args[:len(args)-len(line.trailing)]
		all := slices.Contains(words, "--help-all")
		if line.command != nil && (all || slices.Contains(words, "--help") || slices.Contains(words, "-h")) {
			printHelp(c.stdout, line.command, all)
			return nil
		}
		return err
	}
	switch {
	case c.isOn(versionFlag):
		fmt.Fprintln(c.stdout, "mutbox", c.version+commitOfBuild())
	case c.isOn(helpFlag) || c.isOn(helpAllFlag) || len(args) == 0:
		printHelp(c.stdout, c.command, c.isOn(helpAllFlag))
	default:
		if err := line.check(); err != nil {
			return err
		}
		return c.command.run(ctx, c)
	}
	return nil
}

// configured reads the configuration before it calls run. A command that must check its arguments first loads that itself.
func configured(run func(context.Context, *call, *config.Config) error) func(context.Context, *call) error {
	return func(ctx context.Context, c *call) error {
		var input config.Input
		if slices.Contains(c.command.groups, config.Sandbox) {
			input = config.Input{Paths: c.arguments, Command: c.trailing, StartsSandbox: true}
		}
		cfg, err := c.loadForSandbox(ctx, input)
		if err != nil {
			return err
		}
		return run(ctx, c, cfg)
	}
}

// load reads the configuration, and prints its notices about what was assumed or ignored.
func (c *call) load(input config.Input) (*config.Config, error) {
	cfg, err := c.loadQuietly(input)
	if err != nil {
		return nil, err
	}
	c.level = cfg.LogLevel
	c.notices(cfg.Notices)
	if cfg.Script != "" && slices.Contains(c.command.groups, config.Scope) {
		c.notice(cfg.Script + " is not read, as " + c.command.Name + " runs none of the project's code")
	}
	return cfg, nil
}

// loadForSandbox is load for a command that may start a sandbox. If the configuration file is a script,
// it first runs that in the sandbox.
func (c *call) loadForSandbox(ctx context.Context, input config.Input) (*config.Config, error) {
	if cfg, err := c.loadQuietly(input); err == nil && cfg.Script != "" && input.StartsSandbox {
		c.level = cfg.LogLevel
		input.Evaluated, err = job.Evaluate(ctx, cfg, c.startUI(ctx))
		c.stopUI()
		if err != nil {
			return nil, err
		}
	}
	return c.load(input)
}

// loadQuietly reads the configuration, and prints nothing.
func (c *call) loadQuietly(input config.Input) (_ *config.Config, err error) {
	if input.Cwd, err = os.Getwd(); err != nil {
		return nil, fault.Refuse("the current folder cannot be read: %w", err)
	}
	if input.Groups == nil {
		input.Groups = c.command.groups
	}
	input.Flags, input.LookupEnv, input.Environ = c.flags, os.LookupEnv, os.Environ()
	return config.Load(input)
}

// versionOr returns the version that a release build stamped, or else the one that `go install` recorded.
func versionOr(stamped string) string {
	if info, ok := debug.ReadBuildInfo(); ok && stamped == "" && info.Main.Version != "(devel)" {
		stamped = info.Main.Version
	}
	return cmp.Or(strings.TrimPrefix(stamped, "v"), "dev")
}

// commitOfBuild returns the note on the commit that follows the version. It is empty for a build outside a git repository.
func commitOfBuild() string {
	settings := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			settings[setting.Key] = setting.Value
		}
	}
	if settings["vcs.revision"] == "" {
		return ""
	}
	return fmt.Sprintf(" (commit %.12s%s)", settings["vcs.revision"], map[string]string{"true": ", modified"}[settings["vcs.modified"]])
}
