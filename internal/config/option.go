package config

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Kind says how an option takes its values.
type Kind int

const (
	// Single takes one value; the last one given wins.
	Single Kind = iota
	// Switch is true or false, and as a flag needs no value.
	Switch
	// List repeats, or splits on commas outside braces.
	List
	// Words repeats, and splits as a shell would.
	Words
	// Repeated repeats, and never splits.
	Repeated
)

// A Source is where a value came from. A later source beats an earlier one.
type Source int

// The sources, weakest first.
const (
	FromDefault Source = iota
	FromFile
	FromVariable
	FromFlag
)

// A Group is a heading in the help, and the unit in which commands take options.
type Group string

// The groups, in the order of the help.
const (
	Where     Group = "Where"
	Trust     Group = "The file"
	Scope     Group = "Scope"
	Snapshot  Group = "The sandbox's copy"
	Tests     Group = "Tests"
	Verdicts  Group = "Verdicts"
	Caching   Group = "Cache"
	Gating    Group = "Gate"
	Run       Group = "The run"
	Soaking   Group = "Rounds"
	Sandbox   Group = "Sandbox"
	Reporting Group = "Reports"
	Streaming Group = "Results as they arrive"
	Logging   Group = "Logging"
)

// An Option is one setting: a flag, a variable and a key.
type Option struct {
	Name    string
	Aliases []string
	Group   Group
	Kind    Kind
	// Value names the value in the help.
	Value   string
	Help    string
	Default string
	// Choices are offered by shell completion. A Single option takes nothing else.
	Choices []string
	// Not lists the sources that cannot set the option.
	Not []Source
	// Guard, if set, limits what the project's own file may ask for.
	Guard *Guard

	effect effect
	field
}

// A field ties an option to its place in a Config.
type field struct {
	// set checks one value and stores it. Lists call it once for each item.
	set func(l *loader, value string) error
	// get returns what was stored. Every option that is part of a key needs it.
	get func(*Config) any
}

// Names returns the option's name, then its aliases.
func (o Option) Names() []string { return append([]string{o.Name}, o.Aliases...) }

// From reports whether source can set the option.
func (o Option) From(source Source) bool { return !slices.Contains(o.Not, source) }

// Variables returns the environment variables that set the option.
func (o Option) Variables() []string {
	if !o.From(FromVariable) {
		return nil
	}
	var variables []string
	for _, name := range o.longNames() {
		variables = append(variables, variableOf(name))
	}
	return variables
}

func (o Option) longNames() []string {
	return slices.DeleteFunc(o.Names(), func(name string) bool { return len(name) == 1 })
}

// Dashed spells name as a flag.
func Dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// Nearest returns the name most like word, or "" if none is close.
func Nearest(word string, names []string) string {
	const longerThanAnyName = 64
	if len(word) > longerThanAnyName {
		return ""
	}
	word = strings.ReplaceAll(strings.ToLower(word), "_", "-")
	nearest, least := "", len(word)/3+2
	for _, name := range names {
		distance := levenshtein.ComputeDistance(word, strings.ToLower(name))
		if len(word) >= 3 && len(name) >= 3 && (strings.Contains(name, word) || strings.HasPrefix(word, name)) {
			distance = min(distance, 2)
		}
		if distance < least && distance < len(name) {
			nearest, least = name, distance
		}
	}
	return nearest
}
