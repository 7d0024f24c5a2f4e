package reports

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A Gap is a set of undetected mutants that one test is likely to kill. harm.go weighs gaps, repeats.go ranks them, and advice.go words them.
type Gap struct {
	// Rank counts from 1, for the gap in which a bug would do most harm.
	Rank int     `json:"rank"`
	Kind GapKind `json:"kind"`
	// Advice says in one sentence which test to write.
	Advice    string `json:"advice"`
	File      string `json:"file"`
	Function  string `json:"function,omitempty"`
	FirstLine int    `json:"firstLine"`
	LastLine  int    `json:"lastLine"`
	// Example is a few statements that pass on the original and fail on the first mutant, if such were found.
	Example string `json:"example,omitempty"`
	// Mutants start with the one that shows the gap best.
	Mutants []*Mutant `json:"-"`

	// line is where its statement or its branch starts.
	line   int
	harm   float64
	topics []topic
	// guess is its harm before any example counts, and before it is ranked. tried says that an example was sought.
	guess float64
	tried bool
}

// Lead returns the mutant that shows the gap best.
func (g Gap) Lead() Located { return Located{g.File, *g.Mutants[0]} }

// IDs returns those of its mutants.
func (g Gap) IDs() (ids []string) {
	for _, m := range g.Mutants {
		ids = append(ids, m.ID)
	}
	return ids
}

// Gaps groups some of the report's undetected mutants, and ranks the groups. The report's other verdicts are their context.
func (d *Describer) Gaps(mutants []Located) []Gap {
	wanted := map[string]map[string]bool{}
	for _, m := range mutants {
		if wanted[m.File] == nil {
			wanted[m.File] = map[string]bool{}
		}
		wanted[m.File][m.ID] = true
	}
	if len(wanted) == 0 {
		return nil
	}
	var gaps []Gap
	usage, examples := newUsage(d.report), d.report.examples()
	for _, path := range d.report.paths() {
		if len(wanted[path]) > 0 {
			finder := newGapFinder(path, d.report.Files[path], d.source(path))
			finder.usage, finder.examples, finder.partial = usage, examples, d.report.run().Scope.splitsFunctions()
			gaps = append(gaps, finder.find(wanted[path])...)
		}
	}
	return rankGaps(gaps)
}

// A gapFinder groups the mutants of one file.
type gapFinder struct {
	*outline
	path  string
	usage *usage
	// examples has those of the report that still hold.
	examples Examples
	// partial says that the report may have only some mutants of a function.
	partial bool
	// judged has the mutants that count for the score, in order.
	judged    []*Mutant
	functions map[string]*functionTally
	// detectedBy counts the detected mutants up to and with each line.
	detectedBy []int
	onLine     []lineTally
	// marks remembers which of the surroundings each line matches, as a set of bits.
	marks map[int]uint
}

// A functionTally counts the verdicts in one function, and the lines that they are on.
type functionTally struct {
	Counts
	lines, firstLine, lastLine int
}

func newGapFinder(path string, file *File, source *sourceIndex) *gapFinder {
	f := &gapFinder{outline: newOutline(source), path: path, functions: map[string]*functionTally{}, detectedBy: make([]int, len(source.lines)+1), marks: map[int]uint{}}
	f.onLine = make([]lineTally, len(f.detectedBy))
	f.judged = slices.DeleteFunc(file.inOrder(), func(m *Mutant) bool { return !m.Status.Detected() && !m.Status.Undetected() })
	for _, m := range f.judged {
		name, line := m.Function(), f.lineOf(m)
		f.onLine[f.keywordLineOf(line)].add(m)
		tally := cmp.Or(f.functions[name], &functionTally{Counts: Counts{}, firstLine: line})
		if tally.Counts[m.Status]++; line != tally.lastLine {
			tally.lines, tally.lastLine = tally.lines+1, line
		}
		if f.functions[name] = tally; m.Status.Detected() {
			f.detectedBy[line]++
		}
	}
	for line := 1; line < len(f.detectedBy); line++ {
		f.detectedBy[line] += f.detectedBy[line-1]
	}
	f.tallyUnusedClasses()
	return f
}

// tallyUnusedClasses adds a tally for each class of several methods of which no test calls any, so that it is one gap.
func (f *gapFinder) tallyUnusedClasses() {
	methods, used := map[string]int{}, map[string]bool{}
	for name, tally := range f.functions {
		if class := outerName(name); class != "" {
			methods[class]++
			for outer := class; outer != "" && tally.detected()+tally.Counts[Survived] > 0; outer = outerName(outer) {
				used[outer] = true
			}
		}
	}
	for class, count := range methods {
		if count > 1 && !used[class] && f.functions[class] == nil {
			f.functions[class] = &functionTally{Counts: Counts{}}
		}
	}
}

// outerName returns the name of the class or function around one, or "".
func outerName(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }

// A gapKey is equal for the mutants of one gap. Its line is 0 for a whole function.
type gapKey struct {
	function string
	line     int
}

func (f *gapFinder) find(wanted map[string]bool) (gaps []Gap) {
	index := map[gapKey]int{}
	for i, key := range f.keys() {
		m := f.judged[i]
		if !m.Status.Undetected() || !wanted[m.ID] {
			continue
		}
		if _, known := index[key]; !known {
			index[key], gaps = len(gaps), append(gaps, Gap{File: f.path, Function: key.function, FirstLine: f.lineOf(m), line: key.line})
		}
		gap := &gaps[index[key]]
		gap.Mutants, gap.LastLine = append(gap.Mutants, m), max(gap.LastLine, f.lineOf(m))
	}
	for i := range gaps {
		f.weigh(&gaps[i])
		f.advise(&gaps[i])
		gaps[i].topics = f.topicsOf(&gaps[i])
		f.takeExample(&gaps[i])
	}
	return gaps
}

// keys returns the key of each judged mutant: its function if no test gets anything out of that, or else the branch
// that no test takes, or else its statement.
func (f *gapFinder) keys() []gapKey {
	keys := make([]gapKey, len(f.judged))
	statements, branches := statementFinder{outline: f.outline}, branchFinder{outline: f.outline}
	for i, m := range f.judged {
		keys[i] = gapKey{m.Function(), f.lineOf(m)}
		statement, inTable := statements.startOf(m)
		if statement > 0 {
			keys[i].line = min(statement, keys[i].line)
		}
		keys[i].line = f.keywordLineOf(keys[i].line)
		if guard := branches.guardOf(m); guard > 0 && !inTable {
			keys[i].line = guard
		}
		// One test with a row for each case serves for a switch of short cases.
		keys[i].line = cmp.Or(f.shortSwitchAround(keys[i].line), keys[i].line)
		if whole := f.missedFunction(keys[i].function); whole != "" {
			keys[i] = gapKey{function: whole}
		}
	}
	// A default value stands before its function's body, and is in no function itself.
	for i := len(keys) - 2; i >= 0; i-- {
		if keys[i].function == "" && keys[i+1].line == 0 && f.isDefaultFor(f.judged[i], f.judged[i+1]) {
			keys[i] = keys[i+1]
		}
	}
	f.mergeRepeats(keys)
	return keys
}

var (
	opensSwitch = regexp.MustCompile(`^switch\b`)
	isShortCase = regexp.MustCompile(`^case [^:]+: [^{/]`)
)

// shortSwitchAround returns the line of the switch of one-line cases that holds a line, or 0.
func (f *gapFinder) shortSwitchAround(line int) int {
	for depth := 0; depth < maxNesting && f.parent[line] > 0; depth++ {
		if line = f.parent[line]; opensSwitch.MatchString(f.code(line)) && isShortCase.MatchString(f.bodyOf(line)) {
			return line
		}
	}
	return 0
}

// isDefaultFor reports whether a mutant is among the parameters of the function that holds the next one.
func (f *gapFinder) isDefaultFor(m, next *Mutant) bool {
	s := f.siteOf(m, 0)
	return m.Status == NoCoverage && m.MutatorName == "default_argument" || s.isDefault() && s.function == f.functionAround(f.lineOf(next))
}

// maxNesting is how many of the blocks or functions around a mutant are looked at.
const maxNesting = 8

// leastUncheckedLines is the size from which a function with only survivors is one gap. Below it, its statements say more.
const leastUncheckedLines = 3

// missedFunction returns the function, or the outermost one around it, in which no test notices anything.
func (f *gapFinder) missedFunction(name string) (missed string) {
	for depth, outer := 0, name; outer != "" && depth < maxNesting; depth, outer = depth+1, outerName(outer) {
		switch tally := f.functions[outer]; {
		case tally == nil || tally.detected() > 0:
		case tally.Counts[Survived] == 0 && (!f.partial || f.runsOnEveryCall(tally.firstLine, outer)):
			missed = outer
		case !f.partial && outer == name && tally.lines >= leastUncheckedLines:
			missed = outer
		}
	}
	return missed
}

var leaves = regexp.MustCompile(`\b(return|raise|throw|panic)\b`)

// runsOnEveryCall reports whether a line stands in no block of its function, and after no way out of it.
func (f *gapFinder) runsOnEveryCall(line int, function string) bool {
	header := f.parent[line]
	if header == 0 || line-header > maxStatementLines || !strings.Contains(f.code(header), function[strings.LastIndexByte(function, '.')+1:]+"(") {
		return false
	}
	for earlier := header + 1; earlier < line; earlier++ {
		if leaves.MatchString(f.code(earlier)) {
			return false
		}
	}
	return true
}

var (
	// The mutants of these operators cover a whole statement or value, and so show how far that goes.
	spanningOperators = []string{"statement_removal", "assignment", "return_value", "collection", "condition", "effect_removal"}
	dataOperators     = []string{
		"string", "string_wrap", "number", "boolean", "collection", "keyword_name", "argument_removal", "lambda", "default_argument", "assignment", "symbol",
	}
)

// maxStatementLines is the length past which a statement is taken to be a table, or to hold other statements.
const maxStatementLines = 6

// A statementFinder takes mutants in order, and remembers the outermost short and long statement that it is in.
type statementFinder struct {
	*outline
	short, long *Mutant
}

// wrapsModule matches the start of a function that is called where it stands, and so may hold a whole file.
var wrapsModule = regexp.MustCompile(`^[;!(]+\s*(async )?(function\b|\([\w, ]*\) ?=>)`)

// startOf returns the first line of the statement or table that holds a mutant, or 0 if that is not known.
func (s *statementFinder) startOf(m *Mutant) (line int, inTable bool) {
	holds := func(outer *Mutant) bool {
		return outer != nil && m.Location.End.compare(outer.Location.End) <= 0 && outer.Function() == m.Function()
	}
	if slices.Contains(spanningOperators, m.MutatorName) && !wrapsModule.MatchString(s.code(s.lineOf(m))) {
		outer := &s.short
		if m.Location.End.Line-m.Location.Start.Line >= maxStatementLines {
			outer = &s.long
		}
		if !holds(*outer) {
			*outer = m
		}
	}
	// Inside a function, a long statement that is no literal mostly holds a callback.
	if holds(s.long) && (m == s.long || slices.Contains(dataOperators, m.MutatorName)) && (m.Function() == "" || s.long.MutatorName == "collection") {
		return s.long.Location.Start.Line, true
	}
	if holds(s.short) {
		return s.short.Location.Start.Line, false
	}
	return 0, false
}

var (
	opensBranch = regexp.MustCompile(`^(} ?)?(except|catch|rescue|case|when|default|else|elif|elsif)\b|=> ?{?$`)
	opensElse   = regexp.MustCompile(`^(} ?)?else ?[:{]?$`)
)

// A branchFinder takes mutants in order, and follows the stretches that no test reaches.
type branchFinder struct {
	*outline
	// reached is the line of the last mutant that a test reaches. guard opens the present stretch, which goes to end.
	reached, guard, end int
	function            string
}

// guardOf returns the line that decides whether a mutant runs, if no test reaches it. Otherwise it returns 0.
func (b *branchFinder) guardOf(m *Mutant) int {
	line := b.lineOf(m)
	if m.Status != NoCoverage {
		b.reached, b.guard = line, 0
		return 0
	}
	if b.guard > 0 && line <= b.end && b.function == m.Function() {
		return b.guard
	}
	b.guard, b.function = line, m.Function()
	if b.reached < line && !opensBranch.MatchString(b.code(line)) {
		b.guard = cmp.Or(b.parent[line], line)
	}
	b.end = b.outline.end[b.guard]
	switch {
	case b.headerEnd(b.guard) < b.reached:
		// The block is entered, and left before this line.
		b.guard = line
	case opensElse.MatchString(b.code(b.guard)):
		// The test that takes the else also kills the survivors in its condition.
		b.guard = cmp.Or(b.elder[b.guard], b.guard)
	}
	return b.guard
}
