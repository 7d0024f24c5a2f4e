package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/config"
)

func TestTheManualListsEveryOption(t *testing.T) {
	var options, guards strings.Builder
	var group config.Group
	guards.WriteString("\n| Key | Needs trust |\n|---|---|\n")
	for _, option := range config.Options {
		if option.Group != group {
			group = option.Group
			fmt.Fprintf(&options, "\n### %s\n\n| Option | Meaning |\n|---|---|\n", group)
		}
		flag := describe(option)
		switch {
		case !option.From(config.FromFlag):
			flag.Spelling, flag.Help = option.Name, flag.Help+". No flag"
		case !option.From(config.FromFile) && !option.From(config.FromVariable):
			flag.Help += ". No variable or key"
		case !option.From(config.FromFile):
			flag.Help += ". No key"
		case !option.From(config.FromVariable):
			flag.Help += ". No variable"
		}
		if option.Kind == config.List {
			flag.Help += ". A list"
		}
		fmt.Fprintf(&options, "| `%s` | %s |\n", flag.Spelling, flag.Help)
		if option.Guard != nil {
			fmt.Fprintf(&guards, "| `%s` | %s |\n", option.Name, option.Guard.When)
		}
	}
	checkGenerated(t, "configuration.md", "options", options.String())
	checkGenerated(t, "configuration.md", "guards", guards.String())
}

func TestTheManualListsEveryCommand(t *testing.T) {
	var page strings.Builder
	for _, c := range commands {
		fmt.Fprintf(&page, "\n## %s\n\n`%s`\n\n%s\n\n```sh\n", c.Name, c.Usage(), c.About)
		for _, example := range c.Examples {
			fmt.Fprintf(&page, "%s  # %s\n", example.Line, example.Does)
		}
		page.WriteString("```\n\n")
		var groups []string
		for _, option := range c.options() {
			if flag := describe(option); flag.Group == ownFlags {
				fmt.Fprintf(&page, "- `%s`: %s\n", flag.Spelling, flag.Help)
				continue
			}
			anchor := strings.NewReplacer(" ", "-", "'", "").Replace(strings.ToLower(string(option.Group)))
			groups = append(groups, fmt.Sprintf("[%s](configuration.md#%s)", option.Group, anchor))
		}
		if len(groups) > 0 {
			fmt.Fprintf(&page, "- Options: %s\n", strings.Join(slices.Compact(groups), ", "))
		}
	}
	checkGenerated(t, "commands.md", "commands", strings.ReplaceAll(page.String(), "\n\n\n", "\n\n"))
}

// checkGenerated compares one marked part of a page with want, or rewrites it.
func checkGenerated(t *testing.T, name, part, want string) {
	t.Helper()
	path := filepath.Join("..", "..", "docs", name)
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	begin, end := "<!-- generated: "+part+" -->\n", "\n<!-- end: "+part+" -->"
	before, rest, _ := strings.Cut(string(page), begin)
	got, after, marked := strings.Cut(rest, end)
	switch {
	case !marked:
		t.Fatalf("%s has no part %q", name, part)
	case got == want:
	case os.Getenv("UPDATE_GOLDEN") == "":
		t.Errorf("%s is out of date; run UPDATE_GOLDEN=1 go test ./internal/cli", name)
	default:
		if err := os.WriteFile(path, []byte(before+begin+want+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
