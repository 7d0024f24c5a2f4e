package reports

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// A mutant survives for one of two reasons: the tests lack something, or the code is not needed. The first is a gap
// and the second is none, and this file weighs the evidence between them.

// How much each doubling of the tests that run a mutant counts against it.
const (
	doubtOfAnyInput  = 0.17
	doubtOfRareInput = 0.04
	// fewTests is the number below which more tests say little. usualTests stands in where a report has no coverage.
	fewTests, usualTests = 6, 16
)

// scaleTried lowers a survivor that many tests have run. Most inputs show a lost statement or a turned condition, so if
// none of a hundred tests does, it is likely that none can. That says little about a change which takes a rare input.
func (s site) scaleTried() float64 {
	if s.Status != Survived {
		return 1
	}
	doubt, tests := doubtOfAnyInput, max(s.details().CoveringTests, len(s.CoveredBy))
	if s.takesRareInput() {
		doubt = doubtOfRareInput
	}
	if tests == 0 {
		tests = usualTests
	}
	return 1 / (1 + doubt*math.Log2(1+float64(tests)/fewTests))
}

// takesRareInput reports whether only an option that is given or left out, a value at a limit, a second item or a second call can show the mutant.
func (s site) takesRareInput() bool {
	switch s.MutatorName {
	case "argument_removal":
		return s.dropsOption()
	case "boundary":
		return s.refuses() || s.meetsNamedLimit()
	case "compound_assignment":
		return s.forgetsEarlierCalls()
	case "number", "boolean":
		return s.refuses() || s.isDefault() || strings.HasSuffix(s.before, "[-")
	}
	return s.overridesOption()
}

// A doubt is evidence that a statement is not needed. It lowers all survivors in that statement, since a change
// to such code does not matter either.
type doubt struct {
	factor float64
	holds  func(gap *Gap, lead site) bool
}

var doubts = []doubt{
	{0.4, func(gap *Gap, lead site) bool { return lead.isShortcut(gap.line) }},
	{0.5, func(gap *Gap, lead site) bool { return saysQuicker.MatchString(lead.remarksOn(lead.line)) }},
	{0.45, func(_ *Gap, lead site) bool { return lead.setsUnreadField() }},
	// The tests pass with the guarded code always on, so the guard may only spare work.
	{0.7, func(gap *Gap, lead site) bool {
		tally := lead.onLine[gap.line]
		return tally.alwaysTaken != nil && tally.neverTaken == nil && !lead.siteOf(tally.alwaysTaken, gap.line).overridesOption()
	}},
	// The tests check what follows from a condition and pass with it turned round, so its two sides agree.
	{0.6, func(gap *Gap, lead site) bool {
		tally := lead.onLine[gap.line]
		return tally.turned && (tally.neverTaken != nil || tally.alwaysTaken != nil) && (lead.isChecked(gap.line) || tally.detected)
	}},
	// A guard that only gives up mostly spares work that would come to nothing.
	{0.7, func(gap *Gap, lead site) bool {
		return lead.onLine[gap.line].neverTaken != nil && givesUp.MatchString(lead.bodyOf(gap.line))
	}},
	// A test gets to the error and passes without it, so later code raises one too.
	{0.5, removes(func(s site) bool { return raises.MatchString(s.removed) })},
	// The base class mostly has nothing to set up that the subclass does not.
	{0.5, removes(func(s site) bool { return callsBase.MatchString(s.removed) })},
	{0.55, removes(site.setsFieldAgain)},
	{0.3, removes(site.setsUnusedLocal)},
	// The tests check what a case does and pass without it, so the next one does the same.
	{0.5, func(_ *Gap, lead site) bool { return lead.MutatorName == "case_removal" && lead.isChecked(lead.line) }},
}

var callsBase = regexp.MustCompile(`^super(\([\w, ]*\)\.__init__)?\(`)

// removes makes a doubt of a statement that the tests run, and pass without.
func removes(holds func(site) bool) func(*Gap, site) bool {
	return func(gap *Gap, lead site) bool {
		return slices.ContainsFunc(gap.Mutants, func(m *Mutant) bool {
			return m.Status == Survived && m.MutatorName == "statement_removal" && holds(lead.siteOf(m, gap.line))
		})
	}
}

func scaleDoubts(gap *Gap, lead site) float64 {
	factor := 1.0
	for _, d := range doubts {
		if d.holds(gap, lead) {
			factor *= d.factor
		}
	}
	return factor
}

// setsFieldAgain reports whether a constructor sets a field that other code sets too, such as that of its base class.
func (s site) setsFieldAgain() bool {
	field := setsField.FindStringSubmatch(s.text)
	return field != nil && s.function != nil && s.function.isConstructor() && s.usage.writes[field[1]] > 1
}

// setsUnusedLocal reports whether the rest of the function never names the variable that the line sets.
func (s site) setsUnusedLocal() bool {
	local := setsLocal.FindStringSubmatch(s.text)
	if local == nil || s.function == nil || s.parent[s.line] != s.function.line || s.end[s.function.line]-s.function.line > maxFunctionLines {
		return false
	}
	// An earlier mention may declare it as a variable of the module.
	start, _ := s.bounds(s.function.line)
	_, end := s.bounds(s.end[s.function.line])
	return strings.Count(s.sourceIndex.text[start:end], local[1]) == 1 && (strings.HasSuffix(s.path, ".py") || !strings.HasPrefix(s.text, local[1]))
}

var (
	// checksKind matches an operand that asks whether a value is null, or of which type it is.
	checksKind  = regexp.MustCompile(`^(not |!)?(\S+ (is|is not|[!=]==?) (None|nil|null|undefined)$|(isinstance|hasattr|callable|(Array\.)?isArray)\(|typeof |\S+ [!=]==? typeof |\S+ instanceof )`)
	isBareName  = regexp.MustCompile(`^(not |!)?[\w.]+$`)
	connectives = regexp.MustCompile(`\s(and|or|&&|\|\|)\s`)
)

// onlyChecksKinds reports whether a condition does no more than to make sure that a value is there and of the right type.
// Its parts overlap, and what gets past one of them mostly fails at the next.
func onlyChecksKinds(condition string) (found bool) {
	for _, operand := range connectives.Split(condition, -1) {
		if operand = strings.Trim(operand, "() \t\r\n"); checksKind.MatchString(operand) {
			found = true
		} else if !isBareName.MatchString(operand) {
			return false
		}
	}
	return found
}
