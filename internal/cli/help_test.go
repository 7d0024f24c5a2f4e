package cli

import (
	"strings"
	"testing"

	"mutbox/internal/config"
)

func helpOf(c *command, all bool) string {
	var text strings.Builder
	printHelp(&text, c, all)
	return text.String()
}

func TestHelpFitsOneScreen(t *testing.T) {
	for _, c := range append(commands, nil) {
		if help := helpOf(c, false); help == "" || strings.Count(help, "\n") > 40 {
			t.Errorf("this help is empty or has over 40 lines:\n%s", help)
		}
	}
}

func TestEveryFlagIsInTheHelpThatItBelongsTo(t *testing.T) {
	for _, c := range commands {
		short, long := helpOf(c, false), helpOf(c, true)
		for _, option := range c.options() {
			if spelling := describe(option).Spelling; !strings.Contains(long, "  "+spelling+"  ") {
				t.Errorf("%s --help-all lacks %s", c.Name, spelling)
			}
		}
		for _, name := range c.everyday {
			if option := flagsOf(c)[config.Dashed(name)]; option.Name != name || !strings.Contains(short, option.Help) {
				t.Errorf("%s --help lacks its everyday flag %s", c.Name, name)
			}
		}
	}
}
