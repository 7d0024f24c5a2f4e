package config

import (
	"slices"
	"strings"
)

const variablePrefix = "MUTBOX_"

// sandboxVariables are those that mutbox gives to tests, which may run mutbox in turn.
var sandboxVariables = []string{
	"MUTBOX_MUTANT", "MUTBOX_WORKER",
	"MUTBOX_BUILD_CACHE", "MUTBOX_FILL_BUILD_CACHE", "MUTBOX_DESELECTED", "MUTBOX_PATTERNS", "MUTBOX_PRELOAD", "MUTBOX_ROOT", "MUTBOX_SERVE", "MUTBOX_TRACE", "MUTBOX_TRACE_FILE",
	"MUTBOX_LATE_CONFTESTS", "MUTBOX_LIBRARIES", "MUTBOX_UNITTEST",
	"MUTBOX_CFGS", "MUTBOX_CRATES", "MUTBOX_RUSTC_WRAPPER", "MUTBOX_SOURCES",
	"MUTBOX_GO_STD", "MUTBOX_KARMA_CONFIG", "MUTBOX_SHELL", "MUTBOX_STOP",
	"MUTBOX_CACHE", "MUTBOX_CALLS", "MUTBOX_CHILD", "MUTBOX_LIST", "MUTBOX_REPORTERS", "MUTBOX_STEPS",
}

func variableOf(name string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// noticeUnknownVariables warns of unknown MUTBOX_ variables. It does not refuse them, since they may be for another version.
func (l *loader) noticeUnknownVariables() {
	known := slices.Clone(sandboxVariables)
	var names []string
	for _, option := range Options {
		if option.From(FromVariable) {
			known, names = append(known, option.Variables()...), append(names, option.longNames()...)
		}
	}
	for _, variable := range slices.Sorted(slices.Values(l.Environ)) {
		name, value, _ := strings.Cut(variable, "=")
		word, ours := strings.CutPrefix(strings.ToUpper(name), variablePrefix)
		if !ours || value == "" || slices.Contains(known, name) || slices.Contains(l.config.PassEnv, variable) {
			continue
		}
		if nearest := Nearest(word, names); nearest != "" {
			l.notice("the variable %s is unknown, and ignored; did you mean %s?", name, variableOf(nearest))
		} else {
			l.notice("the variable %s is unknown, and ignored", name)
		}
	}
}
