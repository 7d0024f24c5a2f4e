package lang

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// An Env is a program's variables, as NAME=VALUE.
type Env []string

// newEnv returns what every test process gets: its worker's number, and what the user passes in.
func newEnv(box Box, passed []string) Env {
	env := Env{"PATH=" + box.Paths().Path, "MUTBOX_WORKER=" + strconv.Itoa(box.Worker())}
	for _, variable := range passed {
		name, value, _ := strings.Cut(variable, "=")
		env = env.With(name, value)
	}
	return env
}

func (e Env) index(name string) int {
	return slices.IndexFunc(e, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	if at := e.index(name); at >= 0 {
		return e[at][len(name)+1:]
	}
	return ""
}

// With sets a variable.
func (e Env) With(name, value string) Env {
	if at := e.index(name); at >= 0 {
		return slices.Concat(e[:at], Env{name + "=" + value}, e[at+1:])
	}
	return append(slices.Clip(e), name+"="+value)
}

// WithDefault sets a variable unless the user has.
func (e Env) WithDefault(name, value string) Env {
	if e.index(name) >= 0 {
		return e
	}
	return e.With(name, value)
}

// WithDefaults is WithDefault for NAME=VALUE pairs.
func (e Env) WithDefaults(pairs []string) Env {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		e = e.WithDefault(name, value)
	}
	return e
}

// Prepend puts folders at the front of a search path. Relative ones are taken from root.
func (e Env) Prepend(name, root string, folders ...string) Env {
	var entries []string
	for _, folder := range folders {
		if !path.IsAbs(folder) {
			folder = path.Join(root, folder)
		}
		entries = append(entries, folder)
	}
	if rest := e.Get(name); rest != "" {
		entries = append(entries, rest)
	}
	if len(entries) == 0 {
		return e
	}
	return e.With(name, strings.Join(entries, ":"))
}
