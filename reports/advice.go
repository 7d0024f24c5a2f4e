package reports

import (
	"regexp"
	"slices"
	"strings"
)

// A GapKind says what the tests lack.
type GapKind string

// The kinds of gap.
const (
	uncalledFunction  GapKind = "uncalled"
	uncheckedFunction GapKind = "unchecked"
	untakenBranch     GapKind = "branch"
	conditionGap      GapKind = "condition"
	boundaryGap       GapKind = "boundary"
	effectGap         GapKind = "effect"
	resultGap         GapKind = "result"
	errorGap          GapKind = "error"
	argumentGap       GapKind = "argument"
	tableGap          GapKind = "table"
	patternGap        GapKind = "pattern"
	wordingGap        GapKind = "wording"
	valueGap          GapKind = "value"
)

var catches = regexp.MustCompile(`^(} ?)?(except|catch|rescue)\b|^(} else )?if .*\berr != nil|^Err\(`)

// advise gives a gap its kind, and the sentence that says which test to write.
func (f *gapFinder) advise(gap *Gap) {
	if gap.line == 0 {
		gap.Kind, gap.Advice = f.adviseOnFunction(gap.Function)
		return
	}
	if lead := gap.Mutants[0]; opensSwitch.MatchString(f.code(gap.line)) && gap.FirstLine < gap.LastLine {
		gap.Kind, gap.Advice = tableGap, "Check what each case of "+f.header(gap.line)+" does"
	} else if lead.Status == NoCoverage {
		gap.Kind, gap.Advice = untakenBranch, f.adviseOnBranch(gap.line, lead)
	} else {
		gap.Kind, gap.Advice = f.adviseOnSurvivors(gap)
	}
	if gap.Function != "" {
		gap.Advice = "In " + quoted(gap.Function) + ", " + strings.ToLower(gap.Advice[:1]) + gap.Advice[1:]
	}
}

func (f *gapFinder) adviseOnFunction(name string) (GapKind, string) {
	if f.functions[name].Counts[Survived] == 0 {
		return uncalledFunction, "Test " + quoted(name) + ", which no test calls"
	}
	return uncheckedFunction, "Check what " + quoted(name) + " does: no test notices any change in it"
}

func (f *gapFinder) adviseOnBranch(guard int, lead *Mutant) string {
	line, header := f.lineOf(lead), f.header(guard)
	if condition := f.conditionOf(guard); condition != "" && f.headerEnd(guard) > guard {
		header = quoted(condition)
	}
	switch {
	case guard == line && !opensBranch.MatchString(f.code(guard)):
		// An operator or a literal does not say where it is.
		if !slices.Contains(spanningOperators, lead.MutatorName) {
			return "Add a test that gets to " + f.header(line)
		}
		return "Add a test that gets to " + quoted(f.change(lead).removed)
	case catches.MatchString(f.code(guard)):
		return "Add a test that causes the error for " + header
	case line > f.end[guard]:
		return "Add a test that takes the else of " + header
	}
	return "Add a test that enters " + header
}

func (f *gapFinder) adviseOnSurvivors(gap *Gap) (GapKind, string) {
	lead := gap.Mutants[0]
	operator, removed, line := lead.MutatorName, quoted(strings.Trim(f.change(lead).removed, ", \t\r\n")), f.header(f.lineOf(lead))
	condition := func(value string) int {
		return slices.IndexFunc(gap.Mutants, func(m *Mutant) bool { return makesCondition(m, value) })
	}
	alwaysTrue, alwaysFalse := condition("true"), condition("false")
	if either := max(alwaysTrue, alwaysFalse); either >= 0 {
		tested := quoted(f.change(gap.Mutants[either]).removed)
		switch {
		case alwaysTrue >= 0 && alwaysFalse >= 0:
			return conditionGap, "Check a result that depends on whether " + tested + " holds"
		case alwaysTrue >= 0:
			return conditionGap, "Test a case in which " + tested + " is false, and that matters"
		}
		return conditionGap, "Test a case in which " + tested + " is true, and that matters"
	}
	switch site := f.siteOf(lead, gap.line); {
	case gap.LastLine-gap.line > 1 && gap.FirstLine < gap.LastLine && slices.Contains(dataOperators, operator) && !raises.MatchString(f.code(gap.line)):
		return tableGap, "Check the entries of " + f.header(gap.line)
	case site.isDefault() && gap.Function == "":
		return argumentGap, "Test a call of " + quoted(site.function.calledAs()) + " that relies on the default " + quoted(site.parameter())
	case site.isWording():
		return wordingGap, "Check the wording of " + removed + ", if it matters"
	case strings.HasPrefix(operator, "regex_"):
		return patternGap, "Test texts that the pattern in " + line + " only just accepts or rejects"
	}
	switch operator {
	case "boundary":
		return boundaryGap, "Test " + line + " with both sides equal"
	case "logical":
		return conditionGap, "Test " + line + " with one side true and the other false"
	case "operand_removal":
		return conditionGap, "Test a case in which " + quoted(f.droppedOperand(lead)) + " alone decides " + line
	case "predicate":
		return conditionGap, "Test a case in which " + line + " gives false"
	case "call_removal":
		return valueGap, "Test a case in which " + removed + " makes a difference"
	case "spread_removal", "prop_removal":
		return valueGap, "Check a result that depends on " + removed
	case "await_removal":
		return effectGap, "Check what " + removed + " waits for, with work that ends later or fails"
	case "lock_removal":
		return effectGap, "Test what " + line + " protects against, such as two callers at once"
	case "function_body":
		return resultGap, "Check what a call returns or does"
	case "loop":
		return effectGap, "Check what the loop " + line + " does"
	case "statement_removal", "effect_removal":
		if raises.MatchString(f.code(f.lineOf(lead))) {
			return errorGap, "Check that the error comes from " + line
		}
		return effectGap, "Check the effect of " + removed
	case "return_value":
		return resultGap, "Check the value of " + line
	case "handler_removal", "exception_type":
		return errorGap, "Check what becomes of errors at " + line
	case "compound_assignment":
		if lead.Replacement == "=" {
			return effectGap, "Test " + line + " with an earlier value that matters"
		}
	case "argument_removal":
		if raises.MatchString(f.code(gap.line)) {
			return errorGap, "Check that the error of " + f.header(gap.line) + " carries " + removed
		}
		return argumentGap, "Test a case in which the argument " + removed + " matters"
	case "default_argument":
		return argumentGap, "Test a call that relies on the default in " + line
	}
	return valueGap, "Check a result that depends on " + line
}

// connective matches the operator that goes with a dropped operand.
var connective = regexp.MustCompile(`^\s*(and\b|or\b|&&|\|\||\?\?)\s*|\s*(\band|\bor|&&|\|\||\?\?)\s*$`)

// droppedOperand returns the operand that a mutant of operand_removal leaves out.
func (f *gapFinder) droppedOperand(m *Mutant) string {
	return connective.ReplaceAllString(head(strings.TrimSuffix(f.change(m).removed, m.Replacement), maxHeaderBytes), "")
}

var (
	// lineComment needs a space on each side, which a string or an operator seldom has.
	lineComment = regexp.MustCompile(` {2,}# .*| // \W?[A-Za-z]+ [A-Za-z].*`)
	blockMarks  = regexp.MustCompile(`^} ?|( ?[:;,]| \{)$`)
)

// header quotes a line, without what only opens or closes a block.
func (f *gapFinder) header(line int) string {
	return quoted(blockMarks.ReplaceAllString(lineComment.ReplaceAllString(f.code(line), ""), ""))
}

// codeMark stands on each side of the project's text in a piece of advice. quoted keeps it out of that text.
const codeMark = "`"

func quoted(code string) string {
	return codeMark + strings.ReplaceAll(snippet(code), codeMark, "'") + codeMark
}

// adviceIn returns a gap's advice with each piece of the project's text passed through code.
func (g Gap) adviceIn(code func(string) string) string {
	parts := strings.Split(g.Advice, codeMark)
	for i := 1; i < len(parts); i += 2 {
		parts[i] = code(parts[i])
	}
	return strings.Join(parts, "")
}
