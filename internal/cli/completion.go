package cli

import (
	"context"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/store"
)

// completeRequest is the hidden command with which the scripts ask what may come next.
const completeRequest = "__complete"

//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

var completionCommand = &command{
	Name: "completion", Arguments: strings.Join(shells, "|"), Summary: "print a shell's completion script",
	About: "Prints a script that completes commands, flags, their values and the last run's mutant IDs.",
	Examples: []example{
		{"source <(mutbox completion bash)", "in ~/.bashrc"},
		{"source <(mutbox completion zsh)", "in ~/.zshrc, after compinit"},
		{"mutbox completion fish | source", "in ~/.config/fish/config.fish"},
	},
	least: 1, most: 1,
	complete: func(*call) []string { return shells },
	run: func(_ context.Context, c *call) error {
		script, err := completionScripts.ReadFile("completion/mutbox." + c.arguments[0])
		if err != nil {
			return c.command.misused("no completion for %q", c.arguments[0])
		}
		_, err = c.stdout.Write(script)
		return err
	},
}

// complete prints the completions of the last word. If it prints none, the shell offers files.
func (c *call) complete(words []string) error {
	if len(words) == 0 {
		return nil
	}
	before, partial := words[:len(words)-1], words[len(words)-1]
	// In a,b or --flag=value, only the part after the last comma or equals sign is completed.
	settled := partial[:strings.LastIndexAny(partial, ",=")+1]
	if flag, _, joined := strings.Cut(partial, "="); joined {
		before = append(slices.Clone(before), flag)
	}
	for _, candidate := range c.candidates(before, partial[len(settled):]) {
		if strings.HasPrefix(settled+candidate, partial) {
			fmt.Fprintln(c.stdout, settled+candidate)
		}
	}
	return nil
}

// candidates returns what may follow the words before. Parsing may fail, since the line is not finished.
func (c *call) candidates(before []string, partial string) []string {
	line, err := parse(before)
	c.commandLine = line
	switch {
	case line.trailing != nil:
		return nil
	case line.unfinished.Name == "mutant":
		return lastIDs(c)
	case err != nil:
		return line.unfinished.Choices
	case strings.HasPrefix(partial, "-") && line.command == nil:
		return []string{"--help", "--version"}
	case strings.HasPrefix(partial, "-"):
		return slices.Sorted(maps.Keys(flagsOf(line.command)))
	case line.command == nil:
		return namesOf(commands)
	case line.command.complete != nil:
		return line.command.complete(c)
	}
	return nil
}

// lastIDs returns the last run's mutant IDs. It drops malformed ones, as the report may have come with an untrusted project.
func lastIDs(c *call) (ids []string) {
	cfg, err := c.loadQuietly(config.Input{Groups: []config.Group{config.Where}})
	if err != nil {
		return nil
	}
	report, err := store.LastReport(cfg.Root)
	if err != nil {
		return nil
	}
	for _, mutant := range report.All() {
		if id, err := config.ParseID(mutant.ID); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}
