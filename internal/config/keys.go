package config

import (
	"cmp"
	"fmt"
	"strings"
)

// An effect says what an option can change, and so which keys it is part of.
// An option that declares none counts as changesVerdicts, which at worst costs a run its cache.
type effect int

const (
	changesVerdicts effect = iota + 1
	// changesEnvironment options affect verdicts through what the sandbox holds. The job keys on those contents, since
	// an image can be rebuilt under its name, and a toolchain lies elsewhere on another machine.
	changesEnvironment
	choosesMutants
	changesNothing
)

// VerdictKey is equal for two configurations that give a mutant the same verdict in the same environment.
func (c *Config) VerdictKey() string { return c.key(changesVerdicts) }

// ScopeKey is equal for two configurations that choose the same mutants of the same files.
func (c *Config) ScopeKey() string {
	return c.key(choosesMutants) + strings.Join(c.Choice.PlaceNames(), "\n")
}

func (c *Config) key(of effect) (key string) {
	for _, option := range Options {
		if cmp.Or(option.effect, changesVerdicts) == of {
			key += fmt.Sprintf("%s=%#v\n", option.Name, option.get(c))
		}
	}
	return key
}
