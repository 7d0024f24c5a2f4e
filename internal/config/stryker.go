package config

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/jsonc"
)

// strykerFiles leaves those that are programs without a reader.
func strykerFiles() (files []rival) {
	for _, name := range []string{"stryker.conf", "stryker.config", ".stryker.conf", ".stryker.config"} {
		files = append(files, rival{file: name + ".json", read: jsonTable, translate: (*foreign).fromStryker})
		for _, extension := range []string{".js", ".mjs", ".cjs"} {
			files = append(files, rival{file: name + extension, translate: (*foreign).fromStryker})
		}
	}
	return files
}

func jsonTable(text []byte) (table map[string]any, err error) {
	err = json.Unmarshal(jsonc.ToJSON(text), &table)
	return table, err
}

var (
	lineRange    = regexp.MustCompile(`:\d+(:\d+)?-\d+(:\d+)?$`)
	extglob      = regexp.MustCompile(`[@+*?]\([^()]*\)`)
	leadingSlash = regexp.MustCompile(`^(!?)/`)
	allBut       = regexp.MustCompile(`!\(([^()]*)\)`)
)

// fromMinimatch rewrites the groups of a pattern as braces. One that says "all but" takes a second, negated pattern.
func fromMinimatch(pattern string) []string {
	pattern = extglob.ReplaceAllStringFunc(pattern, func(group string) string {
		choices := strings.ReplaceAll(group[2:len(group)-1], "|", ",")
		if group[0] == '?' || group[0] == '*' {
			choices += ","
		}
		return "{" + choices + "}"
	})
	if !strings.Contains(pattern, "/") {
		// Stryker's patterns start at the top, with a slash or without.
		pattern = strings.Replace("./"+pattern, "./!", "!./", 1)
	}
	if !allBut.MatchString(pattern) || pattern[0] == '!' {
		return []string{pattern}
	}
	return []string{allBut.ReplaceAllString(pattern, "*"), "!" + strings.ReplaceAll(allBut.ReplaceAllString(pattern, "{$1}"), "|", ",")}
}

func (f *foreign) fromStryker() {
	for _, section := range []string{"commandRunner", "mutator", "thresholds"} {
		if inner, isTable := f.theirs[section].(map[string]any); isTable {
			delete(f.theirs, section)
			for key, value := range inner {
				f.theirs[section+"."+key] = value
			}
		}
	}
	for _, pattern := range f.take("mutate") {
		if lineRange.MatchString(pattern) {
			f.theirs["mutate (its line ranges)"] = nil
		}
		f.add("mutate", fromMinimatch(lineRange.ReplaceAllString(pattern, ""))...)
	}
	for _, pattern := range f.take("files") {
		f.add("files", fromMinimatch(pattern)...)
	}
	if _, isChosen := f.ours["files"]; isChosen && holds(f.root, "package.json") {
		// Older versions took the runner from their own settings, where mutbox reads the scripts.
		f.add("files", "./package.json")
	}
	for _, pattern := range f.take("ignorePatterns") {
		f.add("ignore", leadingSlash.ReplaceAllString(pattern, "$1./"))
	}
	for _, name := range f.take("mutator.excludedMutations") {
		if _, err := parseOperator(name); err == nil {
			f.add("skip-operators", name)
		} else {
			f.theirs["mutator.excludedMutations ("+name+")"] = nil
		}
	}
	if runner := f.theirs["testRunner"]; runner == nil || runner == "command" {
		delete(f.theirs, "testRunner")
		if command := strings.Join(f.take("commandRunner.command"), "\n"); strings.ContainsAny(command, "&|;<>$*=\n") {
			f.add("command", "sh", "-c", command)
		} else if command != "" {
			f.ours["command"] = command
		}
	}
	f.copy("buildCommand", "build")
	f.copy("thresholds.break", "fail-under")
	for _, name := range f.take("checkers") {
		if name == "typescript" {
			f.ours["type-checker"] = "tsc"
		} else {
			f.theirs["checkers ("+name+")"] = nil
		}
	}
}
