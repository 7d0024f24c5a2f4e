package ruby

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mutbox/internal/fault"
	"mutbox/internal/lang/shim"
	"mutbox/internal/model"
	"mutbox/mutators"
)

// A survey is what the traced baseline says of the loaded code. Paths in the project are relative.
type survey struct {
	// Lines has, for each target, the lines on which Ruby tells of a statement.
	Lines [][]int
	// Loaded has the files that load after the fork. Of those, Libraries may be required before the project, tests
	// require the Lazy ones, and those in Alone load no other.
	Loaded, Libraries, Lazy, Alone []string
	// InLauncher has the targets that Rake or Bundler loaded before it went on to run the tests itself.
	InLauncher []int
	// Copies are the libraries that were loaded in place of targets.
	Copies []struct{ File, Path string }
}

// A codeMap places mutants among the lines and the calls that the shim traces.
type codeMap struct {
	runner *runner
	report *shim.Report
	survey survey
	index  map[*mutators.Source]int
	files  []func() *file
	// shortcuts has the variables for the server of each mode.
	shortcuts map[model.Mode][]string
	// sites holds a model.Site for each *model.Mutant, since the judge asks again and again.
	sites sync.Map
}

// newCodeMap returns nil if the baseline did not get to its survey.
func newCodeMap(r *runner, report *shim.Report) *codeMap {
	c := &codeMap{runner: r, report: report, index: map[*mutators.Source]int{}}
	if json.Unmarshal(report.Survey, &c.survey) != nil || len(c.survey.Lines) != len(r.suite.Targets) {
		return nil
	}
	for number, target := range r.suite.Targets {
		c.index[target.Source] = number
		c.files = append(c.files, sync.OnceValue(func() *file { return readFile(number, target.Source, c.survey.Lines[number]) }))
	}
	c.shortcuts = shortcutsFor(c.survey, report.Tests, func(name string) string { return r.suite.Project.Tree.Text(".", name) })
	return c
}

// launcherShare is the part of the mutants for whose sake the others may pay for an earlier fork.
const launcherShare = 50

// needsLauncher reports whether many mutants are in files that were loaded too early for the fork.
func (c *codeMap) needsLauncher() bool {
	early, all := 0, 0
	for number, target := range c.runner.suite.Targets {
		if all += len(target.Mutants); slices.Contains(c.survey.InLauncher, number) {
			early += len(target.Mutants)
		}
	}
	return launcherShare*early > all
}

// hasUnseenCalls reports whether some methods run where no server follows them. Only the baseline looks for all such ways.
func (c *codeMap) hasUnseenCalls() bool {
	return c.report.Calls != nil && slices.Contains(c.report.Calls.Shared, model.UnseenCall)
}

func (c *codeMap) fileOf(m *model.Mutant) *file { return c.files[c.index[m.Source]]() }

func (c *codeMap) Site(m *model.Mutant) model.Site {
	if site, known := c.sites.Load(m); known {
		return site.(model.Site)
	}
	f := c.fileOf(m)
	site := model.Site{
		Runs: []model.Span{f.runs(m)}, Unswitchable: c.report.Unhooked[f.number],
		Exposed: c.report.SwitchLost || c.report.Read[f.number], ExposedTo: c.report.ExposedTo(f.number),
	}
	// Another process of the command loads the file, and a server would never get to that.
	if cold := c.runner.cold.Load(); cold != nil && cold.Read[f.number] {
		site.Exposed = true
	}
	if m.Function == "" {
		site.Users = c.users(f, m)
	}
	c.sites.Store(m, site)
	return site
}

// users returns the methods that name what a mutant's statement assigns to, or else all methods of its file.
func (c *codeMap) users(own *file, m *model.Mutant) (spans []model.Span) {
	if name := own.assignedName(m); name != "" {
		word := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(name) + `\b`)
		spans = own.callsNaming(word)
		for _, other := range c.runner.suite.Targets {
			// Only a constant is likely to mean the same in another file.
			if other.Source != m.Source && !strings.HasPrefix(name, "@") && strings.Contains(other.Source.Text, name) {
				spans = append(spans, c.files[c.index[other.Source]]().callsNaming(word)...)
			}
		}
	}
	if len(spans) == 0 {
		spans = append(spans, own.calls(1, own.lineOf(len(m.Source.Text))))
	}
	return spans
}

// Refusal looks for a file that the tests took from a library, if they load no target at all.
func (c *codeMap) Refusal() error {
	if len(c.survey.Copies) == 0 || len(c.report.Load) > 0 || slices.ContainsFunc(c.report.Traces, func(t shim.Trace) bool { return len(t.Lines) > 0 }) {
		return nil
	}
	return fault.Refuse("the tests load another copy of %s, from %s", c.survey.Copies[0].File, c.survey.Copies[0].Path).
		WithHint("no mutant could be caught: put the project's lib/ first on the load path, as ruby -Ilib does")
}
