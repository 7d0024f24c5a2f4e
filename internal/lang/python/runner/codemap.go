package runner

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/lang/shim"
	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/pyshim"
)

// maxDeselected keeps the list short enough for a variable.
const maxDeselected = 200

// A codeMap places mutants among the lines that the shim traces.
type codeMap struct {
	runner    *Runner
	survey    *pyshim.Survey
	index     map[*mutators.Source]int
	report    *shim.Report
	shortcuts pyshim.Shortcuts
}

func newCodeMap(r *Runner, report *shim.Report, survey *pyshim.Survey) *codeMap {
	code := &codeMap{
		runner: r, report: report, survey: survey, index: map[*mutators.Source]int{},
		shortcuts: pyshim.Shortcuts{
			Preload: survey.Stdlib, Libraries: survey.Libraries, Patterns: survey.Patterns, LateConftests: survey.Late,
			Deselected: report.Deselected[:min(len(report.Deselected), maxDeselected)],
		},
	}
	for index, file := range r.Files {
		code.index[file.Source] = index
	}
	for _, outline := range code.survey.Files {
		slices.SortFunc(outline.Statements, func(a, b [2]int) int { return a[0] - b[0] })
		slices.SortFunc(outline.Functions, func(a, b pyshim.Function) int { return a.First - b.First })
		slices.SortFunc(outline.Tables, func(a, b pyshim.Table) int { return a.First - b.First })
		sort.Slice(outline.Definitions, func(a, b int) bool { return outline.Definitions[a].First < outline.Definitions[b].First })
	}
	return code
}

// lastStartingBy returns the index of the last of n items whose first line is at most line, or -1.
func lastStartingBy(line, n int, first func(int) int) int {
	return sort.Search(n, func(i int) bool { return first(i) > line }) - 1
}

func (c *codeMap) Site(mutant *model.Mutant) model.Site {
	file := c.index[mutant.Source]
	outline := c.survey.Files[file]
	first, last := mutant.FirstLine, mutant.LastLine
	at := lastStartingBy(first, len(outline.Statements), func(i int) int { return outline.Statements[i][0] })
	for ; at >= 0 && outline.Statements[at][1] >= mutant.FirstLine; at-- {
		first, last = min(first, outline.Statements[at][0]), max(last, outline.Statements[at][1])
	}
	site := model.Site{Runs: []model.Span{shim.Lines(file, first, last)}, Unswitchable: c.report.Unhooked[file], Exposed: c.report.SwitchLost || c.report.Read[file]}
	site.ExposedTo = c.report.ExposedTo(file)
	if function, inDefaults := c.functionAround(mutant); inDefaults {
		// A default value matters only to a call, or to code that looks at it.
		looked := pyshim.DefaultsHit(file, function.First)
		site.Defined = site.Runs
		site.Runs = []model.Span{shim.Lines(file, function.Body, function.Last), {First: looked, Last: looked}}
	}
	if table, lambda := c.lambdaAround(mutant); table != nil {
		site.Runs = []model.Span{{First: pyshim.LambdaHit(file, lambda.First), Last: pyshim.LambdaHit(file, lambda.End[0])}}
	}

	at = lastStartingBy(mutant.FirstLine, len(outline.Definitions), func(i int) int { return outline.Definitions[i].First })
	if at >= 0 && outline.Definitions[at].Last >= mutant.FirstLine {
		for _, user := range outline.Definitions[at].Users {
			site.Users = append(site.Users, shim.Lines(user[0], user[1], user[2]))
		}
	}
	return site
}

// functionAround returns the outermost function whose body or default values hold the mutant, or nil.
func (c *codeMap) functionAround(mutant *model.Mutant) (function *pyshim.Function, inDefaults bool) {
	functions := c.survey.Files[c.index[mutant.Source]].Functions
	at := lastStartingBy(mutant.FirstLine, len(functions), func(i int) int { return functions[i].Header })
	if at < 0 || functions[at].Last < mutant.LastLine {
		return nil, false
	}
	function = &functions[at]
	switch {
	case mutant.FirstLine > function.Body || mutant.FirstLine == function.Body && !function.Inline:
		return function, false
	case mutant.LastLine < function.Body && literal.MatchString(mutant.Source.Text[mutant.Start:mutant.End]):
		return function, true
	}
	return nil, false
}

// lambdaAround returns the lambda whose body holds the mutant, and its table, which is nil if there is none.
func (c *codeMap) lambdaAround(mutant *model.Mutant) (*pyshim.Table, pyshim.Lambda) {
	tables := c.survey.Files[c.index[mutant.Source]].Tables
	at := lastStartingBy(mutant.FirstLine, len(tables), func(i int) int { return tables[i].First })
	if at < 0 || tables[at].Last < mutant.LastLine {
		return nil, pyshim.Lambda{}
	}
	column := func(offset int) int { return offset - strings.LastIndexAny(mutant.Source.Text[:offset], "\r\n") - 1 }
	start, end := []int{mutant.FirstLine, column(mutant.Start)}, []int{mutant.LastLine, column(mutant.End)}
	for _, lambda := range tables[at].Lambdas {
		if slices.Compare(lambda.Start[:], start) <= 0 && slices.Compare(end, lambda.End[:]) <= 0 {
			return &tables[at], lambda
		}
	}
	return nil, pyshim.Lambda{}
}

// literal matches text that calls nothing.
var literal = regexp.MustCompile(`^[^(]*$`)

// Refusal looks for a module that the tests took from elsewhere. A file that only shares its name with one is no sign
// of that, unless it lies on the import path or the tests load nothing of ours.
func (c *codeMap) Refusal() error {
	for _, copied := range c.survey.Copies {
		if copied.File < 0 || copied.File >= len(c.runner.Files) {
			continue
		}
		if len(c.survey.Files) == 0 || slices.Contains(c.runner.ImportRoots, copied.Folder) {
			return fault.Refuse("the tests load another copy of %s, from %s", c.runner.Files[copied.File].Source.Path, copied.Path).
				WithHint("no mutant could be caught: remove that copy or what puts it first on sys.path, or install the project with pip install -e")
		}
	}
	return nil
}
