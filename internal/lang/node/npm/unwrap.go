package npm

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	assignment = regexp.MustCompile(`^(["']?)(\w+=)`)
	wrapped    = slices.Concat(runners, managers, []string{"node", "tsx", "cross-env"})
	tools      = slices.Concat(runners, checkers, builders, []string{"vite", "nyc", "c8", "cross-env", "rimraf"})
)

// unwrap drops what only starts another program, or measures its coverage.
func unwrap(step Step) Step {
	for len(step.Words) > 1 {
		if inner, isFetched := withoutNpx(step); isFetched {
			step = inner
			continue
		}
		rest, second := step.Words[1:], step.Words[1].Value
		switch program := step.program(); {
		case program == "cross-env" || program == "env" && !strings.HasPrefix(second, "-"):
			for step.Variables = slices.Clone(step.Variables); len(rest) > 1 && assignment.MatchString(rest[0].Text); rest = rest[1:] {
				// The shell takes no quotes around the name.
				step.Variables = append(step.Variables, assignment.ReplaceAllString(rest[0].Text, "$2$1"))
			}
		case len(rest) > 1 && program == "pnpm" && second == "exec" && !strings.HasPrefix(rest[1].Value, "-"):
			rest = rest[1:]
		case (program == "yarn" || program == "pnpm") && isTool(step, second):
		case program == "yarn" && (second == "run" || second == "exec") && len(rest) > 1 && isTool(step, rest[1].Value):
			rest = rest[1:]
		case program == "c8" || program == "nyc":
			at := slices.IndexFunc(rest, func(word Word) bool { return slices.Contains(wrapped, path.Base(word.Value)) })
			if at < 0 {
				return step
			}
			if program == "nyc" {
				compilers, isKnown := loadedByNyc(step, rest[:at])
				if !isKnown || len(compilers) > 0 && !slices.Contains(runners, path.Base(rest[at].Value)) {
					return step
				}
				for _, compiler := range slices.Backward(compilers) {
					step = step.Preloading(compiler)
				}
			}
			rest = rest[at:]
		default:
			return step
		}
		step.Words = rest
	}
	return step
}

// isTool reports whether a package manager would take this name for an installed program's.
func isTool(step Step, name string) bool {
	return slices.Contains(tools, name) && step.Package.Script(name) == ""
}

// requireHook matches the modules that only compile what is required, and so may as well be loaded by Node.js as by nyc.
var requireHook = regexp.MustCompile(`^(ts-node/register(/transpile-only)?|@babel/register|source-map-support/register)$`)

// loadedByNyc returns the modules that nyc is asked to load in each process. They are known if all are such hooks.
func loadedByNyc(step Step, options []Word) (modules []string, isKnown bool) {
	settings, _ := step.Nyc.(map[string]any)
	asked := []any{settings["require"]}
	for _, name := range []string{".nycrc", ".nycrc.json", ".nycrc.yml", ".nycrc.yaml"} {
		var file struct{ Require any }
		if text := step.project.tree.Text(step.Dir, name); strings.Contains(text, "require") && json.Unmarshal([]byte(text), &file) != nil {
			return nil, false
		}
		asked = append(asked, file.Require)
	}
	for i, word := range options {
		if value, isJoined := strings.CutPrefix(word.Value, "--require="); isJoined {
			asked = append(asked, value)
		} else if i > 0 && (options[i-1].Value == "-i" || options[i-1].Value == "--require") {
			asked = append(asked, word.Value)
		} else if i == len(options)-1 && (word.Value == "-i" || word.Value == "--require") {
			return nil, false
		}
	}
	for ; len(asked) > 0; asked = asked[1:] {
		if list, isList := asked[0].([]any); isList {
			asked = append(asked, list...)
		} else if name, _ := asked[0].(string); requireHook.MatchString(name) {
			modules = append(modules, name)
		} else if asked[0] != nil {
			return nil, false
		}
	}
	return modules, true
}
