package reports

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A gap's harm is a guess at what a bug there would cost. It starts from the weight of its weightiest mutant, which
// says how like a real bug that is, and how seldom equivalent. The code around it then raises or lowers that.

const (
	usualWeight = 4
	// slightWeight is for changes that are mostly equivalent, and wordingWeight for those to a message.
	slightWeight, wordingWeight = 1.5, 0.5
	// Code that no test runs is a real gap whichever mutants it has, and it has all of them, so only its size counts.
	// It weighs less than the worst survivors, which coverage tools hide.
	unreachedWeight = 6
	// mostSizeBonus bounds what a gap gains from its further mutants.
	mostSizeBonus = 2
	// Each gap of a function, and less so of a file, lowers the next one there, so that the first few differ.
	nextInFunction, nextInFile = 0.8, 0.98
	// So does each gap with the same condition, or the same change to the same code.
	nextAlike = 0.65
)

var operatorWeights = map[string]float64{
	"statement_removal": 7.5, "guard_removal": 7.5, "early_return": 7.5, "return_value": 7, "loop": 7, "equality": 7,
	"boundary": 6.5, "logical": 6.5, "arithmetic": 6.5, "compound_assignment": 6.5, "increment": 6.5, "case_removal": 6.5,
	"condition": 6, "unary": 6, "bitwise": 6, "handler_removal": 6, "argument_removal": 5.5,
	"assignment": 5, "boolean": 5, "loop_control": 5, "method_swap": 5, "slice": 5, "number": 4.5,
	"predicate": 7, "effect_removal": 7, "function_body": 7, "operand_removal": 6.5, "call_removal": 6, "spread_removal": 6, "await_removal": 5.5,
	"prop_removal": 5, "lock_removal": 3, "symbol": 3.5,
	"string": 3, "optional_chaining": 3, "decorator_removal": 2, "default_argument": 2, "keyword_name": 2, "exception_type": slightWeight,
	"regex_anchor_removal": 6, "regex_alternation_removal": 5.5, "regex_charclass_child_removal": 5, "regex_group_to_noncapturing": slightWeight,
}

const emptyValue = `(None|nil|null|undefined|[Ff]alse|0|""|''|\[\]|\{\}|\(\))`

var (
	isEmptyValue = regexp.MustCompile(`^(return )?` + emptyValue + `;?$`)
	// A variable that starts empty is mostly set again before it is read.
	startsEmpty = regexp.MustCompile(`^[^(]*= ?` + emptyValue + `;?$`)
	assigns     = regexp.MustCompile(`^[^(]*[^=!<>]=[^=]`)
	isIndex     = regexp.MustCompile(`\[-?$`)
	raises      = regexp.MustCompile(`^(raise|throw|fail|panic|bail)\b|\b(Errorf|errors\.New|Err)\(`)
	// passesOn matches an argument that hands a caller's value on, such as "salt=salt".
	passesOn      = regexp.MustCompile(`^[, ]*(\w+)(?:=|: )([a-z_][\w.]*)[, ]*$`)
	isLiteral     = regexp.MustCompile(`^[,\s]*(\w+(=|: ))?([a-z]?["'` + "`" + `]|-?\d|(None|nil|null|[Tt]rue|[Ff]alse)\b|\*|\.\.\.)`)
	guardsNothing = regexp.MustCompile(`^[\w.]+ (is not|!==?) (None|nil|null|undefined)$|^len\([\w.]+\) > 0$`)
	copies        = regexp.MustCompile(`(?i)^[\w.\s]*(copy|clone|dup)\b|^(list|dict|set)\(|^\s*\.slice\(|^[\[{] ?\.\.\.`)
	isProse       = regexp.MustCompile(`["'` + "`" + `].*\pL{2}[:,]? +[\pL{$%]`)
)

// weightOf takes a mutant, and the first line of its statement.
func (f *gapFinder) weightOf(m *Mutant, statement string) float64 {
	weight, removed := cmp.Or(operatorWeights[m.MutatorName], usualWeight), head(f.change(m).removed, maxHeaderBytes)
	switch m.MutatorName {
	case "string", "string_wrap":
		if isProse.MatchString(removed) || raises.MatchString(statement) {
			return wordingWeight
		}
	case "number":
		if isIndex.MatchString(tail(f.change(m).before, 2)) {
			weight += 2
		}
	case "return_value", "assignment":
		if isEmptyValue.MatchString(removed) {
			return slightWeight
		}
	case "statement_removal":
		switch {
		case startsEmpty.MatchString(removed):
			return slightWeight
		case assigns.MatchString(removed):
			weight--
		}
	case "operand_removal":
		// A fallback to nothing, as in `a or {}`, and a guard against nothing mostly serve inputs that never come.
		if dropped := f.droppedOperand(m); isEmptyValue.MatchString(dropped) || guardsNothing.MatchString(dropped) {
			weight -= 2
		}
	case "call_removal", "spread_removal":
		// A copy matters only if someone changes it, which often nobody does.
		if copies.MatchString(removed) {
			weight -= 2
		}
	case "argument_removal":
		switch passed := passesOn.FindStringSubmatch(removed); {
		case isProse.MatchString(removed):
			return wordingWeight
		case isLiteral.MatchString(removed):
			weight /= 2
		case raises.MatchString(statement):
			weight--
		case passed != nil && strings.HasSuffix(passed[2], passed[1]):
			weight++
		}
	}
	return weight
}

// A circumstance scales the harm of the gaps whose text it matches.
type circumstance struct {
	factor  float64
	pattern *regexp.Regexp
}

func where(factor float64, pattern string) circumstance {
	return circumstance{factor, regexp.MustCompile(pattern)}
}

var (
	// These match a gap's statement, or the header of a block around it.
	surroundings = []circumstance{
		where(0.1, `no cover|nocov|(istanbul|c8|v8) ignore|TYPE_CHECKING|__name__ ==|require\.main ==`),
		where(0.15, `(?i)version_info|sys\.platform|os\.name|\bpypy\b|process\.platform|runtime\.GO|RUBY_(VERSION|ENGINE|PLATFORM)|ImportError|LoadError|NODE_ENV|__DEV__`),
		where(0.3, `typeof (window|document|process|global|globalThis|self|console|module|define|[A-Z]\w+)\b|hasattr\((sys|os)\b`),
		where(0.4, `^(const |let |var )?_?(error_?|err_?)?([mM]essage|[mM]sg) (\+|:)?= `),
		where(0.15, `(?i)^[\w.]*\b_?(log|logger|logging|console|warnings|tracing)(\.|::)\w+!?\(|^(warn|debug|trace|print|eprintln)!?[ (]|^if \W*([\w.]*\.)?_?(debug|verbose)\b`),
		where(0.2, `(?i)\bunreachable\b|(never|not|can.t) happen|NotImplemented|AssertionError|deprecat|__(doc|all|version|slots)__|^__[a-z]+__(: \w+)? = `),
		where(0.5, `(?i)^(} else )?if .*\berr != nil|cache|memo|capacity|reserve|\.grow\(`),
	}
	// These match the name of its function.
	purposes = []circumstance{
		where(0.3, `(?i)(^|[.:#])(__(repr|str|del|dir|sizeof)__|fmt|inspect|to_s|(go|to)?string)$|debug|deprecat|(^|[._])(log|warn|trace|repr)(?-i:[A-Z_]|$)`),
		where(0.9, `(^|\.)_[^_]\w*$`),
	}
	// These match its path.
	places = []circumstance{where(0.4, `(?i)(^|/)_?(examples?|bench\w*|scripts?|tools|docs?|demo|compat\w*|vendor|debug)[/.]`)}
	// stakes matches its function or statement where a bug costs money, data or security.
	stakes = where(1.4, `(?i)auth[^o]|authoriz|verif|(^|[^n])valid|expir|max_?age|secret|passw|permission|escap|saniti|price|amount|limit|timeout|(\b|un)lock|close|commit|rollback|delete\S`)
)

func scale(text string, circumstances ...circumstance) float64 {
	factor := 1.0
	for _, c := range circumstances {
		if c.pattern.MatchString(text) {
			factor *= c.factor
		}
	}
	return factor
}

// scaleAround applies each of the surroundings that a line matches, or one of the lines that open the blocks around it.
func (f *gapFinder) scaleAround(line int) float64 {
	var found uint
	for depth := 0; line > 0 && depth < maxNesting; depth, line = depth+1, f.parent[line] {
		marks, known := f.marks[line]
		for i := 0; !known && i < len(surroundings); i++ {
			if surroundings[i].pattern.MatchString(f.code(line)) {
				marks |= 1 << i
			}
		}
		f.marks[line], found = marks, found|marks
	}
	factor := 1.0
	for i, c := range surroundings {
		if found&(1<<i) != 0 {
			factor *= c.factor
		}
	}
	return factor
}

// weigh puts a gap's best mutant first, and works out its harm.
func (f *gapFinder) weigh(gap *Gap) {
	weights, total := map[*Mutant]float64{}, 0.0
	for _, m := range gap.Mutants {
		weights[m] = f.weightOf(m, f.code(cmp.Or(gap.line, f.lineOf(m)))) * f.likenessOf(m)
		total += weights[m]
	}
	slices.SortStableFunc(gap.Mutants, func(a, b *Mutant) int {
		return cmp.Or(strings.Compare(b.details().Lost, a.details().Lost), cmp.Compare(a.Status, b.Status), cmp.Compare(weights[b], weights[a]))
	})
	lead := gap.Mutants[0]
	line := f.lineOf(lead)
	gap.change = lead.MutatorName + f.code(line)
	if at := slices.IndexFunc(gap.Mutants, func(m *Mutant) bool { return m.MutatorName == "condition" }); at >= 0 {
		gap.change = head(f.change(gap.Mutants[at]).removed, maxHeaderBytes)
	}
	gap.harm = weights[lead] + min(math.Log2(1+(total-weights[lead])/(2*usualWeight)), mostSizeBonus)
	switch {
	case lead.Status == NoCoverage && (gap.Function != "" || !slices.Contains(dataOperators, lead.MutatorName) && !assigns.MatchString(f.code(line))):
		gap.harm = unreachedWeight + min(math.Log2(float64(1+gap.LastLine-gap.FirstLine))/2, mostSizeBonus)
	case gap.Function == "" && strings.HasPrefix(lead.MutatorName, "regex_"):
		gap.harm *= 0.85
	case gap.Function == "":
		gap.harm *= 0.6
	case f.isShortcut(gap):
		gap.harm *= 0.4
	case gap.makesCondition("true") && !gap.makesCondition("false"):
		// The tests pass with the guarded code always on, so the guard may only spare work.
		gap.harm *= 0.7
	}
	gap.harm *= f.scaleAround(line) * scale(gap.Function, purposes...) * scale(gap.File, places...) * scale(gap.Function+"("+f.code(line), stakes)
	// The change under review has opened such a gap, so it comes first.
	if lead.details().Lost != "" {
		gap.harm += 100
	}
}

func rankGaps(gaps []Gap) []Gap {
	byHarm := func(a, b Gap) int { return cmp.Compare(b.harm, a.harm) }
	slices.SortStableFunc(gaps, byHarm)
	inFunction, inFile, alike := map[[2]string]float64{}, map[string]float64{}, map[string]float64{}
	for i := range gaps {
		gap := &gaps[i]
		function := [2]string{gap.File, gap.Function}
		if dot := strings.LastIndexByte(gap.Function, '.'); gap.Kind == uncalledFunction && dot > 0 {
			// The first test of a class tends to call several of its methods.
			function[1] = gap.Function[:dot]
		}
		// The floor keeps a real gap in a crowded file above a slight one elsewhere.
		gap.harm *= max(math.Pow(nextInFunction, inFunction[function])*math.Pow(nextInFile, inFile[gap.File])*math.Pow(nextAlike, alike[gap.change]), 0.5)
		alike[gap.change]++
		inFunction[function]++
		inFile[gap.File]++
	}
	slices.SortStableFunc(gaps, byHarm)
	for i := range gaps {
		gaps[i].Rank = i + 1
	}
	return gaps
}
