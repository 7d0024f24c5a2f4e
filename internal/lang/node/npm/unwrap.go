package npm

import (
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
		case program == "c8" || program == "nyc" && !loadsForTests(step):
			at := slices.IndexFunc(rest, func(word Word) bool { return slices.Contains(wrapped, path.Base(word.Value)) })
			if at < 0 {
				return step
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

// loadsForTests reports whether nyc is asked to load a module that the tests may need, such as a compiler.
func loadsForTests(step Step) bool {
	settings, _ := step.Nyc.(map[string]any)
	for _, word := range step.Words[1:] {
		if slices.Contains(wrapped, path.Base(word.Value)) {
			break
		}
		if word.Value == "-i" || strings.HasPrefix(word.Value, "--require") {
			return true
		}
	}
	return settings["require"] != nil || slices.ContainsFunc([]string{".nycrc", ".nycrc.json", ".nycrc.yml", ".nycrc.yaml"}, func(name string) bool {
		return strings.Contains(step.project.tree.Text(step.Dir, name), "require")
	})
}
