package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/fault"
	"mutbox/sandbox"
)

// Limits on one option.
const (
	maxValueLength = 4096
	maxItems       = 10_000
)

// Input is what the user typed, and where.
type Input struct {
	// Flags holds the values given for each option, under its Name.
	Flags map[string][]string
	// Paths and Command are the positional paths and what follows "--".
	Paths, Command []string
	// Groups are the options that the command uses. The rest keep their defaults.
	Groups []Group
	// StartsSandbox is true if the command runs the project's code.
	StartsSandbox bool
	// OnlyBuilds is true if the command makes environments, which for a cluster are built elsewhere.
	OnlyBuilds bool
	Cwd        string
	LookupEnv  func(name string) (string, bool)
	// Environ, as NAME=VALUE, is searched for mistyped names.
	Environ []string
	// Evaluated is the JSON that Config.Script gave.
	Evaluated []byte
}

// A setting is an option's values as one source gave them.
type setting struct {
	values []string
	source Source
	// origin names the flag, variable or key, for messages.
	origin string
	// split is true if the values are single items already.
	split bool
}

type loader struct {
	Input
	config  *Config
	file    file
	trusted bool
	// start is the user's folder; base is the one that the value at hand is relative to.
	start, base string
	sources     map[string]Source
	output      string
}

// Load validates the input and fills in the rest: a flag beats a variable, which beats the file.
func Load(input Input) (*Config, error) {
	l := &loader{Input: input, config: &Config{}, sources: map[string]Source{}}
	var err error
	if l.start, l.config.Root, err = findRoot(l.Cwd, l.early("C").last()); err != nil {
		return nil, err
	}
	if l.early("C").last() == "" {
		l.config.Root, l.config.Cwd = findWorkspace(l.config.Root)
	}
	if l.start != l.config.Root && l.uses(Scope) {
		l.notice("the project is %s, above the current folder; -C . takes the current folder instead", l.config.Root)
	}
	if l.uses(Trust) {
		if err := l.decideTrust(); err != nil {
			return nil, err
		}
		if err := l.readFile(l.early("config").last()); err != nil {
			return nil, err
		}
	}
	for _, option := range Options {
		if option.set == nil {
			continue
		}
		found := l.find(option)
		if err := l.apply(option, found); err != nil {
			return nil, within(found.origin, err)
		}
	}
	if err := l.addArguments(); err != nil {
		return nil, err
	}
	l.noticeUnknownVariables()
	l.config.OnHost = l.config.sandboxLacks(sandbox.Confines)
	l.config.ProjectChosePython = l.sources["python"] == FromFile && l.file.ofProject && !l.trusted
	if err := l.placeReports(); err != nil {
		return nil, err
	}
	if err := cmp.Or(l.settleRounds(), l.settleStream(), l.settleChoice()); err != nil {
		return nil, err
	}
	if l.StartsSandbox {
		if err := l.checkSandbox(); err != nil {
			return nil, err
		}
	}
	return l.config, nil
}

// Resolve makes absolute a path that the user typed.
func (c *Config) Resolve(name string) string { return absolute(c.Dir, name) }

func (l *loader) uses(group Group) bool { return slices.Contains(l.Groups, group) }

// find returns the option's values from the strongest source that has any.
func (l *loader) find(option Option) setting {
	if l.uses(option.Group) {
		values := l.Flags[option.Name]
		if len(values) > 0 || option.Name == "paths" && len(l.Paths) > 0 || option.Name == "command" && len(l.Command) > 0 {
			return setting{values: values, source: FromFlag, origin: Dashed(option.Name)}
		}
		for _, variable := range option.Variables() {
			if value, _ := l.LookupEnv(variable); value != "" {
				return setting{values: []string{value}, source: FromVariable, origin: variable}
			}
		}
		if found, ok := l.file.settings[option.Name]; ok {
			return found
		}
	}
	if option.Default != "" {
		return setting{values: []string{option.Default}}
	}
	return setting{}
}

// early finds an option that is needed before the configuration file can be read.
func (l *loader) early(name string) setting {
	return l.find(Options[slices.IndexFunc(Options, func(o Option) bool { return o.Name == name })])
}

func (s setting) last() string {
	if len(s.values) == 0 {
		return ""
	}
	return s.values[len(s.values)-1]
}

func (s setting) isOn() (bool, error) {
	if len(s.values) == 0 {
		return false, nil
	}
	on, err := ParseSwitch(s.last())
	return on, within(s.origin, err)
}

func (l *loader) decideTrust() (err error) {
	trust, untrusted := l.early("trust-config"), l.early("untrusted")
	if l.trusted, err = trust.isOn(); err != nil {
		return err
	}
	if l.config.Untrusted, err = untrusted.isOn(); err != nil {
		return err
	}
	if l.trusted && l.config.Untrusted && trust.source >= untrusted.source {
		return fault.Refuse("%s and %s exclude each other", trust.origin, untrusted.origin).WithHint("keep one of them")
	}
	return nil
}

func (l *loader) apply(option Option, found setting) error {
	l.sources[option.Name], l.base = found.source, l.start
	if found.source == FromFile {
		l.base = l.config.Root
	}
	items, err := found.items(option.Kind)
	if err != nil {
		return err
	}
	if len(items) > maxItems {
		return fault.Refuse("more items than the limit of %d", maxItems)
	}
	for _, item := range items {
		if item, err = checkItem(option, item); err != nil {
			return err
		}
		if found.source == FromFile {
			if err := l.checkTrust(option, item); err != nil {
				return err
			}
		}
		if err := option.set(l, item); err != nil {
			return err
		}
	}
	return nil
}

func checkItem(option Option, item string) (string, error) {
	switch {
	case len(item) > maxValueLength:
		return "", fault.Refuse("the value is longer than the limit of %d bytes", maxValueLength)
	case strings.ContainsRune(item, 0):
		return "", fault.Refuse("the value holds a NUL character")
	case item == "" && option.Kind != Words:
		return "", fault.Refuse("the value is empty")
	case option.Kind == Single && option.Choices != nil:
		return parseChoice(item, option.Choices)
	}
	return item, nil
}

// shellComments matches comments and carriage returns, and captures quoted text so that a replacement can keep it.
var shellComments = regexp.MustCompile(`(?s)('[^']*'|"(?:\\.|[^"\\])*"|\\.)|(?:^|\s)#[^\n]*|\r`)

func (s setting) items(kind Kind) ([]string, error) {
	if s.split || len(s.values) == 0 {
		return s.values, nil
	}
	var items []string
	for _, value := range s.values {
		switch kind {
		case Single, Switch:
			items = []string{value}
		case List:
			items = append(items, splitList(value)...)
		case Repeated:
			items = append(items, value)
		case Words:
			words, err := shellquote.Split(shellComments.ReplaceAllString(value, "$1"))
			if err != nil {
				return nil, fault.Refuse("%.80q has an unclosed quote or ends in a backslash", value)
			}
			items = append(items, words...)
		}
	}
	return items, nil
}

// addArguments takes the positional arguments, which the shell has split already.
func (l *loader) addArguments() error {
	l.base, l.config.Dir = l.start, l.start
	l.config.Command = append(l.config.Command, l.Command...)
	return l.addPlaces()
}

func (l *loader) notice(format string, args ...any) {
	l.config.Notices = append(l.config.Notices, fmt.Sprintf(format, args...))
}

// within makes err a refusal that names where the faulty value stands.
func within(origin string, err error) error {
	if err == nil {
		return nil
	}
	return fault.Refuse("%s: %w", origin, err).WithHint("%s", fault.HintOf(err))
}
