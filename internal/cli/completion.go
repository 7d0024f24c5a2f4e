package cli

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/store"
)

// completeRequest is the hidden command with which the scripts ask what may come next.
const completeRequest = "__complete"

//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

func completionCommand() *command {
	return &command{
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
				return fault.Refuse("no completion for %q", c.arguments[0]).WithHint("usage: %s", c.command.Usage())
			}
			_, err = c.stdout.Write(script)
			return err
		},
	}
}

// complete prints the candidates for the last of words. With none, the scripts offer files.
func (c *call) complete(words []string) error {
	if len(words) == 0 {
		return nil
	}
	before, partial := words[:len(words)-1], words[len(words)-1]
	// Only the last item of a list, or the value in --flag=value, is still open.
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

func (c *call) candidates(before []string, partial string) (candidates []string) {
	if slices.Contains(before, "--") {
		return nil
	}
	flags, words := separateFlags(before)
	for _, flag := range flags {
		if flag.name == "C" && flag.hasValue {
			c.flags["C"] = []string{flag.value}
		}
	}
	if len(flags) > 0 {
		last := flags[len(flags)-1]
		if option, known := findOption(allOptions(), last.name); known && option.Kind != config.Switch && !last.hasValue {
			if option.Name == "mutant" {
				return lastIDs(c)
			}
			return option.Choices
		}
	}
	if len(words) == 0 || words[0] == "help" {
		for _, command := range commands() {
			candidates = append(candidates, command.Name)
		}
		if strings.HasPrefix(partial, "-") {
			return []string{"--help", "--version"}
		}
		return candidates
	}
	command, err := findCommand(words[0])
	switch {
	case err != nil:
		return nil
	case strings.HasPrefix(partial, "-"):
		for _, option := range command.options() {
			for _, name := range option.Names() {
				candidates = append(candidates, config.Dashed(name))
			}
		}
		return append(candidates, "--help")
	case command.complete != nil:
		return command.complete(c)
	}
	return nil
}

// lastIDs offers only well-formed IDs: the report may have come with the project.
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
