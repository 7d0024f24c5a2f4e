package config

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mutbox/internal/fault"
)

// Gate holds the rules that a run must keep.
type Gate struct {
	FailUnder        *float64
	FailOnUndetected bool
	Accepted         string // absolute
}

// HasRules reports whether any rule is set.
func (g Gate) HasRules() bool { return g != Gate{} }

// DefaultAccepted is the list that mutbox accept writes when none is named.
func (c *Config) DefaultAccepted() string {
	return filepath.Join(c.Root, c.Cwd, "accepted-mutants.json")
}

// Cache says where verdicts are kept between runs.
type Cache struct {
	Dir               string // absolute, or "" for the store's
	PreSync, PostSync string // shell commands
	// Committed is set once the folder is found to hold entries that git tracks.
	Committed bool
}

func parsePercent(text string) (*float64, error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(text), "%"), 64)
	if err == nil && percent >= 0 && percent <= 100 {
		return &percent, nil
	}
	return nil, fault.Refuse("%q is not a number from 0 to 100", text)
}

func (l *loader) anyPath(name string) (string, error) { return absolute(l.base, name), nil }

// ParseAge reads a time that may be given in days.
func ParseAge(text string) (time.Duration, error) {
	if days, inDays := strings.CutSuffix(strings.ToLower(strings.TrimSpace(text)), "d"); inDays {
		n, err := count(0, 36_500)(days)
		return time.Duration(n) * 24 * time.Hour, err
	}
	return parseDuration(text)
}

// ParseSize reads a number of bytes with its unit.
func ParseSize(text string) (int64, error) { return size(0, maxDisk)(text) }

// Encloses reports whether an absolute path ends in the project, with its symlinks followed.
func (c *Config) Encloses(path string) bool {
	_, ok := inside(c.Root, resolve(path))
	return ok
}

// Holds reports whether the way to an absolute path leads through the project.
func (c *Config) Holds(path string) bool { return touches(c.Root, path) }
