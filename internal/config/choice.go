package config

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mutbox/internal/fault"
)

func (l *loader) sample(text string) (err error) {
	choice := &l.config.Choice
	if strings.Contains(text, ".") {
		choice.SampleShare, err = strconv.ParseFloat(strings.TrimSpace(text), 64)
	} else {
		choice.SampleCount, err = strconv.Atoi(strings.TrimSpace(text))
	}
	if err != nil || !choice.Samples() || choice.SampleShare > 1 {
		return fault.Refuse("%q is neither a fraction up to 1.0 nor a count", text).WithHint("0.1 takes a tenth of the mutants, and 100 takes a hundred")
	}
	return nil
}

const maxShards = 10_000

func (l *loader) shard(text string) error {
	choice := &l.config.Choice
	number, total, _ := strings.Cut(text, "/")
	choice.Shard, _ = strconv.Atoi(strings.TrimSpace(number))
	choice.Shards, _ = strconv.Atoi(strings.TrimSpace(total))
	if choice.Shard < 1 || choice.Shard > choice.Shards || choice.Shards > maxShards {
		return fault.Refuse("%q is not I/N, with I from 1 to N and N up to %d", text, maxShards).WithHint("1/4 is the first of four shards")
	}
	return nil
}

func parseRegex(text string) (string, error) {
	if _, err := regexp.Compile(text); err != nil {
		return "", fault.Refuse("%w", err).WithHint("the syntax is RE2's, which has no look-around")
	}
	return text, nil
}

// ParseNameGlob checks a glob over the names of functions.
func ParseNameGlob(text string) (string, error) {
	if _, err := path.Match(text, ""); err != nil {
		return "", fault.Refuse("%q is not a valid glob", text)
	}
	return strings.NewReplacer("::", ".", "#", ".").Replace(text), nil
}

func (l *loader) settleChoice() error {
	if choice := l.config.Choice; choice.DiffLines && choice.Diff == "" && l.sources["diff-lines"] == FromFlag {
		return fault.Refuse("--diff-lines needs --diff REF")
	}
	c := l.config
	c.Narrowed = c.Choice.Diff != "" || c.Choice.Samples() || len(c.Mutants) > 0 || slices.ContainsFunc(narrowing, func(name string) bool {
		return l.sources[name] == FromFlag || l.sources[name] == FromVariable
	})
	// Starting in a member of a workspace is the same as --cwd.
	c.Narrowed = c.Narrowed || c.Cwd != "" && l.sources["cwd"] != FromFile
	return nil
}

// narrowing are the options that leave out some of the project's mutants.
var narrowing = []string{
	"paths", "mutate", "ignore", "extensions", "lang", "files", "operators", "skip-operators", "function", "skip-lines", "covered-only",
}
