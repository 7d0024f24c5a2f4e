package python

import (
	"path"
	"regexp"
	"strings"

	"mutbox/internal/project"
	"mutbox/mutators"
)

// coverageSettings are the places of coverage.py's report settings, in the order in which it looks.
var coverageSettings = []struct {
	file string
	keys []string
}{
	{".coveragerc", []string{"report"}},
	{"setup.cfg", []string{"coverage:report"}},
	{"tox.ini", []string{"coverage:report"}},
	{"pyproject.toml", []string{"tool", "coverage", "report"}},
}

// maxExclusions bounds the patterns that each line is matched with.
const maxExclusions = 50

// exclusions holds the patterns of the lines that the project excludes from coverage.
type exclusions struct{ patterns []*regexp.Regexp }

// learn reads them, and keeps all files. It passes over a pattern that only Python can compile.
func (e *exclusions) learn(t *project.Tree, options *project.Options, files []string) []string {
	e.patterns = nil
	for _, place := range coverageSettings {
		name := path.Join(options.Cwd, place.file)
		if !t.Has(name) {
			continue
		}
		settings, _ := project.ParseSettings(name, t.Text(name)) // coverage.py will say what is wrong with it
		report := settings.Table(place.keys...)
		for line := range strings.Lines(strings.Join(project.Strings([]any{report["exclude_lines"], report["exclude_also"]}), "\n")) {
			line = strings.TrimSpace(line)
			if pattern, err := regexp.Compile("(?m)" + line); err == nil && !pattern.MatchString("") && line[0] != '#' && len(e.patterns) < maxExclusions {
				e.patterns = append(e.patterns, pattern)
			}
		}
		if report != nil {
			break
		}
	}
	return files
}

func (e *exclusions) buildOf(string) mutators.Build {
	return mutators.Build{Uncovered: e.patterns}
}
