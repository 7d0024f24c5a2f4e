package reports

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A gap's harm is a guess at how much its test is worth. It is the chance that the gap's mutants change what a caller
// can see, scaled by what the code is for. A survivor's chance starts from its operator, signs.go moves it, and doubts.go
// lowers it if the code seems not to be needed.
// For code that no test runs, the question is instead whether a user can get there.

const (
	usualChance, mostChance = 0.45, 0.95
	// branchChance is above that of most survivors, as a branch that no test takes cannot be an equivalent mutant.
	branchChance = 0.75
	// furtherMutants is how much a gap's other operators count. They mostly survive for the same reason as the first.
	furtherMutants = 0.3
)

var operatorChances = map[string]float64{
	"return_value": 0.85, "function_body": 0.85, "equality": 0.85, "predicate": 0.8, "arithmetic": 0.8, "increment": 0.8,
	"statement_removal": 0.75, "effect_removal": 0.75, "guard_removal": 0.75, "loop": 0.75, "compound_assignment": 0.75, "bitwise": 0.7,
	"early_return": 0.7, "case_removal": 0.7, "boundary": 0.6, "unary": 0.65, "logical": 0.6,
	"operand_removal": 0.6, "condition": 0.6, "handler_removal": 0.6, "assignment": 0.6, "boolean": 0.6, "prop_removal": 0.6,
	"number": 0.5, "call_removal": 0.65, "spread_removal": 0.55, "await_removal": 0.55, "slice": 0.55, "argument_removal": 0.48,
	"loop_control": 0.4, "string": 0.4, "symbol": 0.4, "lock_removal": 0.33, "optional_chaining": 0.3,
	"decorator_removal": 0.25, "default_argument": 0.25, "keyword_name": 0.25, "exception_type": 0.1,
	"regex_alternation_removal": 0.65, "regex_anchor_removal": 0.55, "regex_charclass_child_removal": 0.55, "regex_group_to_noncapturing": 0.05,
}

// chance guesses how likely a mutant is to be worth a test.
func (s site) chance() float64 {
	chance := cmp.Or(operatorChances[s.MutatorName], usualChance)
	for _, sign := range signs {
		if (sign.operators == "" || strings.Contains(" "+sign.operators+" ", " "+s.MutatorName+" ")) && sign.holds(s) {
			chance *= sign.factor
		}
	}
	return min(chance, mostChance) * s.scaleTried()
}

// weigh puts a gap's best mutant first, and works out its harm.
func (f *gapFinder) weigh(gap *Gap) {
	chances := map[*Mutant]float64{}
	for _, m := range gap.Mutants {
		chances[m] = f.siteOf(m, gap.line).chance()
	}
	slices.SortStableFunc(gap.Mutants, func(a, b *Mutant) int {
		return cmp.Or(strings.Compare(b.details().Lost, a.details().Lost), cmp.Compare(a.Status, b.Status), cmp.Compare(chances[b], chances[a]))
	})
	lead := f.siteOf(gap.Mutants[0], gap.line)
	switch {
	case lead.Status != NoCoverage:
		gap.harm = chanceOfAny(gap.Mutants, chances) * f.scaleSurvivors(gap, lead)
	case gap.line == 0:
		gap.harm = f.chanceOfFunction(gap) * sizeFactor(gap)
	default:
		gap.harm = f.chanceOfBranch(gap, lead) * sizeFactor(gap)
	}
	if f.isFixed(gap.line) {
		gap.harm *= 0.3
	}
	gap.harm *= f.scaleAround(lead.line) * f.scaleRemarks(lead.line) * scale(gap.Function, purposes...) * scale(gap.File, places...) * f.scaleBorrowed() * scale(gap.Function+"("+lead.text, stakes)
}

// chanceOfAny takes mutants with the likeliest first.
func chanceOfAny(mutants []*Mutant, chances map[*Mutant]float64) float64 {
	best, none, seen := chances[mutants[0]], 1.0, map[string]bool{mutants[0].MutatorName: true}
	for _, m := range mutants {
		if !seen[m.MutatorName] {
			seen[m.MutatorName], none = true, none*(1-chances[m])
		}
	}
	return best + (1-best)*(1-none)*furtherMutants
}

func sizeFactor(gap *Gap) float64 {
	return 1 + min(math.Log2(float64(1+gap.LastLine-gap.FirstLine)), 4)/20
}

var (
	byAudience = map[audience]float64{internalCode: 0.75, openCode: 0.88, publishedCode: 1}
	// isAlias matches a second name for something, or its export.
	isAlias = regexp.MustCompile(`^[\w.]+ = [A-Za-z_][\w.]*;?$`)
	// setsKeyword matches what only looks like that.
	setsKeyword = regexp.MustCompile(`= (?i:true|false|none|null|nil|undefined);?$`)
	// handsOut matches the body of a getter.
	handsOut = regexp.MustCompile(`^return ((self|this)\.)?#?\w+;?$`)
)

// scaleSurvivors weighs what concerns all survivors of a gap alike.
func (f *gapFinder) scaleSurvivors(gap *Gap, lead site) float64 {
	factor := scaleDoubts(gap, lead)
	switch {
	case gap.Function != "" || lead.function != nil || strings.HasPrefix(lead.MutatorName, "regex_"):
		return factor
	case isAlias.MatchString(lead.text) && !setsKeyword.MatchString(lead.text):
		// The tests know the thing by its other name.
		return factor * 0.25
	}
	// A test of a constant or of a table mostly repeats it.
	return factor * 0.55
}

// chanceOfFunction is for a function or a class that no test calls.
func (f *gapFinder) chanceOfFunction(gap *Gap) float64 {
	d := f.definitionAround(gap.LastLine)
	if d == nil {
		return 0.6
	}
	described := d.documented || d.isConstructor() && d.outer != nil && d.outer.documented
	switch audience := f.usage.audienceOf(d); {
	case d.isConstructor() && !slices.ContainsFunc(gap.Mutants, isDecision):
		// It only keeps its arguments, as that of an error does.
		return 0.45
	case gap.FirstLine == gap.LastLine && handsOut.MatchString(f.code(gap.LastLine)) && audience == publishedCode:
		// A test of a getter only repeats it.
		return 0.45
	case audience != publishedCode && !described && f.usage.mentions[d.name] == 1 && !d.isSpecial():
		// Nothing calls it.
		return 0.3
	case d.isInner() && f.functions[gap.Function].lines > 1:
		// Tests call the function around it, so this is a branch of that one.
		return branchChance * byAudience[audience]
	case audience == publishedCode && described, audience == openCode && f.functions[gap.Function].lines == 0:
		// The second is a whole class.
		return 0.8
	case audience == publishedCode && !d.isSpecial():
		return 0.68
	case audience == internalCode:
		// It is dead, or its caller is a gap too.
		return 0.35
	case audience == publishedCode || described && f.usage.mentions[d.name] > 1:
		return 0.58
	case described || !d.isSpecial():
		return 0.5
	}
	return 0.38
}

func isDecision(m *Mutant) bool { return m.MutatorName == "condition" || m.MutatorName == "loop" }

var (
	givesUp   = regexp.MustCompile(`^(pass|continue|break|raise|next|return( (None|nil|null|undefined))?);?$`)
	handsBack = regexp.MustCompile(`^return (\w+|` + emptyValue + `);?$`)
	// findsNothing matches a guard for a value that is missing, or of the wrong type.
	findsNothing = regexp.MustCompile(`^(} ?)?(else |el)?if ?\(?((not |!)[\w.]+[:)]|\S+ (is|===?) (None|nil|null|undefined)\b|(not isinstance|!Array\.isArray)\(|typeof \S+ !=)`)
	opensRest    = regexp.MustCompile(`^(} ?)?(else|default|case _) ?[:{]?$`)
	checksType   = regexp.MustCompile(`\b(isinstance|typeof|instanceof|hasattr|is_a\?)`)
)

// chanceOfBranch is for a branch that no test takes.
func (f *gapFinder) chanceOfBranch(gap *Gap, lead site) float64 {
	if gap.Function == "" && lead.function == nil {
		// What loading the file does not run is mostly for another platform.
		return 0.3
	}
	chance, guard, audience := branchChance, f.code(gap.line), f.usage.audienceOf(lead.function)
	chosenByCaller := opensControl.MatchString(guard) && lead.function.takes(guard)
	for _, sign := range []struct {
		factor float64
		holds  bool
	}{
		{byAudience[audience], true},
		// The project's own callers may never give such a value.
		{0.85, chosenByCaller && audience == internalCode},
		{0.7, givesUp.MatchString(f.code(gap.LastLine)) && gap.LastLine-gap.line <= 2},
		// Only a bug elsewhere in the project would lead there.
		{0.6, f.isDefensive(gap, lead) && (!chosenByCaller || audience != publishedCode)},
		// A value of the wrong type mostly fails further on anyway.
		{0.6, raises.MatchString(lead.text) && (checksType.MatchString(guard) || strings.Contains(lead.text, "TypeError"))},
		// Another check with the same message may get there first.
		{0.8, f.usage.raises[lead.text] > 1},
	} {
		if sign.holds {
			chance *= sign.factor
		}
	}
	return chance
}

// isDefensive reports whether a branch only backs out, because a value is missing, of the wrong type or none of those expected.
func (f *gapFinder) isDefensive(gap *Gap, lead site) bool {
	last := f.code(gap.LastLine)
	refuses := raises.MatchString(lead.text) || raises.MatchString(last)
	if refuses && opensRest.MatchString(f.code(f.parent[lead.line])) {
		return true
	}
	// A guard such as `if (!a) return` is its own last line.
	backsOut := refuses || givesUp.MatchString(last) || handsBack.MatchString(last) || gap.LastLine == gap.line && leaves.MatchString(last)
	return backsOut && gap.LastLine-gap.line <= 2 && findsNothing.MatchString(f.code(gap.line))
}
