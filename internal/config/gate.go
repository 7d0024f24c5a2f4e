package config

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mutbox/internal/fault"
	"mutbox/internal/gate"
	"mutbox/internal/paths"
)

// EmptyList returns the configured accepted list with no entries.
func (c *Config) EmptyList() *gate.List {
	name := c.Gate.Accepted
	if relative, ok := paths.Inside(c.Dir, name); ok {
		name = relative
	}
	return &gate.List{Name: name, Root: c.Root, Cwd: c.Cwd}
}

// ReadList reads and checks the configured accepted list. Without one it returns nil.
func (c *Config) ReadList() (*gate.List, error) {
	if c.Gate.Accepted == "" {
		return nil, nil
	}
	list := c.EmptyList()
	text, err := readText(c.opener(c.Gate.Accepted), gate.MaxListSize)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fault.Refuse("%s: %w", list.Name, err).WithHint("after a run without --accepted, mutbox accept writes it")
	} else if err != nil {
		return nil, fault.Refuse("%s: %w", list.Name, err)
	}
	return list, list.Parse(text)
}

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
