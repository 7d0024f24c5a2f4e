package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"mutbox/internal/fault"
)

// strykerFiles lists the names that Stryker's configuration can have in a folder. Those that are programs get no reader.
func strykerFiles(dir string) (files []rival) {
	for _, name := range []string{"stryker.conf", "stryker.config", ".stryker.conf", ".stryker.config"} {
		files = append(files, rival{dir: dir, file: name + ".json", read: jsonTable, translate: (*foreign).fromStryker})
		for _, extension := range []string{".js", ".mjs", ".cjs"} {
			files = append(files, rival{dir: dir, file: name + extension, translate: (*foreign).fromStryker})
		}
	}
	return files
}

func jsonTable(name string, text []byte) (table map[string]any, err error) {
	// A comment would otherwise run on past a bare CR, and take the rest of the file.
	text = jsonc.ToJSON([]byte(evenLineEnds.Replace(string(text))))
	err = json.Unmarshal(text, &table)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fault.Refuse("%s:%d: not valid JSON: %w", name, 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	} else if table == nil {
		return nil, fault.Refuse("%s: the settings are not an object", name)
	}
	return table, nil
}

var (
	typeComment = regexp.MustCompile(`(?s)/\*\*\s.*?\*/`)
	gateWord    = regexp.MustCompile(`\b(break|require|import)\b`)
)

// mayGate reports whether a configuration that is a program names a threshold, or loads a file that could.
func mayGate(program []byte) bool { return gateWord.Match(typeComment.ReplaceAll(program, nil)) }

// RefuseUnreadGate is for a command that judges the gate and runs no program, and so cannot learn a script's threshold.
func (c *Config) RefuseUnreadGate() error {
	if !c.ScriptMayGate || c.Gate.FailUnder != nil || c.Gate.FailOnUndetected {
		return nil
	}
	return fault.Refuse("%s may set a threshold, but it is a program, and this command runs none of the project's code", c.Script).
		WithHint("give --fail-under N, where 0 sets no floor, or write a mutbox.toml")
}

func (r rival) isStryker() bool { return strings.Contains(r.file, "stryker") }

// dropsThreshold reports whether passing over this file could leave the gate without its floor.
func (l *loader) dropsThreshold(r rival) bool {
	if !r.isStryker() || !l.uses(Gating) || l.early("fail-under").last()+l.early("fail-on-undetected").last() != "" {
		return false
	}
	text, err := readText(l.config.openInProject(r.path()), MaxFileSize)
	if err != nil || r.read == nil {
		return err != nil || mayGate(text)
	}
	f := &foreign{ours: map[string]any{}, root: l.config.Root}
	if f.theirs, err = r.read(r.path(), text); err != nil {
		return true
	}
	f.fromStryker()
	return f.fault != nil || f.ours["fail-under"] != nil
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
		f.add("mutate", fromMinimatch(f.fromTop(lineRange.ReplaceAllString(pattern, "")))...)
	}
	// A package's list would leave the rest of its workspace out of the sandbox.
	if f.dir == "" {
		for _, pattern := range f.take("files") {
			f.add("files", fromMinimatch(pattern)...)
		}
	}
	if _, isChosen := f.ours["files"]; isChosen && holds(f.root, "package.json") {
		// Older versions took the runner from their own settings, where mutbox reads the scripts.
		f.add("files", "./package.json")
	}
	for _, pattern := range f.take("ignorePatterns") {
		// Without a slash it matches at any depth.
		if pattern = leadingSlash.ReplaceAllString(pattern, "$1./"); strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			pattern = f.fromTop(pattern)
		}
		f.add("ignore", pattern)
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
	f.takeThreshold()
	for _, name := range f.take("checkers") {
		if name == "typescript" {
			f.ours["type-checker"] = "tsc"
		} else {
			f.theirs["checkers ("+name+")"] = nil
		}
	}
}

// fromTop makes a package's pattern start from the project's folder.
func (f *foreign) fromTop(pattern string) string {
	if f.dir == "" {
		return pattern
	}
	body, _ := strings.CutPrefix(pattern, "!")
	return strings.TrimSuffix(pattern, body) + f.dir + "/" + strings.TrimPrefix(body, "./")
}

// takeThreshold notes a fault for a threshold that is misspelled or of the wrong type, which would drop the gate.
func (f *foreign) takeThreshold() {
	const key = "thresholds.break"
	switch value := f.theirs[key].(type) {
	case nil: // This is Stryker's default, which sets no floor.
	case float64, string:
		f.ours["fail-under"] = value
	default:
		f.fault = fault.Refuse("%s is not a number", key)
	}
	delete(f.theirs, key)
	for other, value := range f.theirs {
		name := strings.ToLower(strings.TrimSpace(other))
		isOdd := strings.HasPrefix(name, "threshold") && !slices.Contains([]string{"thresholds.high", "thresholds.low"}, name)
		if isOdd && value != nil && !strings.HasSuffix(name, "_comment") {
			f.fault = fault.Refuse("%.80q is not understood", other).WithHint(`a floor is written as "thresholds": {"break": 80}`)
		}
	}
}
