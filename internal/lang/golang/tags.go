package golang

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/project"
)

// buildTags returns the user's build tags: those of a -tags in the test command, or else those in GOFLAGS.
func buildTags(options *project.Options) []string {
	if tags, given := tagsIn(options.Command); given {
		return tags
	}
	words, _ := shellquote.Split(goSetting(options, "GOFLAGS")) // the go command reports a bad quote itself
	tags, _ := tagsIn(words)
	return tags
}

// goSetting comes from --pass-env, the environment or the file that `go env -w` writes.
func goSetting(options *project.Options, name string) string {
	value, passed := passedVariable(options, name)
	if !passed {
		value = os.Getenv(name)
	}
	return cmp.Or(value, savedGoSetting(name))
}

// tagsIn reads the last -tags, as the go command does. It looks into the script of `sh -c` too.
func tagsIn(words []string) (tags []string, given bool) {
	for i, word := range words {
		name, value, joined := strings.Cut(word, "=")
		hasNext := i+1 < len(words)
		switch {
		case name == "-args" || name == "--args": // the rest is for the test binary
			return tags, given
		case (name == "-tags" || name == "--tags") && (joined || hasNext):
			if !joined {
				value = words[i+1]
			}
			tags, given = strings.Fields(strings.ReplaceAll(value, ",", " ")), true
		case word == "-c" && hasNext:
			script, _ := shellquote.Split(strings.ReplaceAll(words[i+1], ";", " "))
			if inner, ok := tagsIn(script); ok {
				tags, given = inner, true
			}
		}
	}
	return tags, given
}

func passedVariable(options *project.Options, name string) (string, bool) {
	for _, variable := range slices.Backward(options.PassEnv) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// savedGoSetting reads the user's own file, which may well be a symlink.
func savedGoSetting(setting string) (saved string) {
	name := os.Getenv("GOENV")
	if dir, err := os.UserConfigDir(); name == "" && err == nil {
		name = filepath.Join(dir, "go", "env")
	}
	if name == "off" {
		return ""
	}
	text, _ := os.ReadFile(name) // without it, go has no saved settings either
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(line), setting+"="); ok {
			saved = value
		}
	}
	return saved
}
