package reports

import (
	"regexp"
	"slices"
	"strings"
)

// Some survivors look as if no test could tell them from the original. That is only a guess, so it lowers their weight and hides none.

var (
	converts      = regexp.MustCompile(`^(?:\w+ )?(\w+) = (?:[\w.]*\.)?(?:str|bytes|int|float|bool|list|tuple|dict|cast|String|Number|Boolean|_?(?:want|to|as|ensure|force)_?\w+)\((\w+)\);?$`)
	callsBareBase = regexp.MustCompile(`^super\([\w, ]*\)(\.__init__\(\))?;?$`)
	setsField     = regexp.MustCompile(`^(?:self|this)(\.\w+)(?:: [^=]+)? = \w+;?$`)
	hasSome       = regexp.MustCompile(`^(len\([\w.]+\)|[\w.]+\.(length|size))( (>|!==?) 0)?$|^\w+ > 0$`)
	loops         = regexp.MustCompile(`^(for|while)\b|\.(forEach|each|extend|update)\b`)
	lastOperand   = regexp.MustCompile(`[\w.]+$`)
	firstOperand  = regexp.MustCompile(`^[\w.]+`)
	seeksAny      = regexp.MustCompile(`(?i)(indexOf|find|index)\([^()]*\) ?([!=]==? ?-1|(>=|<) ?0|> ?-1)`)
	endOfItems    = regexp.MustCompile(`^(for|while)\b.*< ?([\w.]+\.)?(length|len)\b`)
)

// likenessOf returns a factor below 1 for a survivor that is likely to behave as the original does.
func (f *gapFinder) likenessOf(m *Mutant) float64 {
	line, removed := f.lineOf(m), head(f.change(m).removed, maxHeaderBytes)
	switch operator := m.MutatorName; {
	case m.Status != Survived:
	case operator == "statement_removal":
		return f.likenessWithout(removed)
	case operator == "method_swap" && seeksAny.MatchString(removed+head(f.change(m).after, maxHeaderBytes)):
		// A search from either end finds something, or nothing.
		return 0.15
	case strings.Contains(tail(f.change(m).before, maxHeaderBytes), "new Array("):
		// An array grows as it is filled.
		return 0.3
	case operator == "boundary" && f.onlyClamps(m):
		return 0.3
	case operator == "boundary" && endOfItems.MatchString(f.code(line)):
		// One more turn, for an item that is not there, mostly does nothing.
		return 0.5
	case operator == "operand_removal" && isImplied(strings.TrimPrefix(strings.TrimPrefix(f.droppedOperand(m), "!"), "not "), f.code(line)):
		return 0.55
	case operator == "loop_control" && removed == "break":
		return 0.7
	case makesCondition(m, "true") && (hasSome.MatchString(removed) || loops.MatchString(f.bodyOf(line)) && strings.Contains(f.bodyOf(line), removed)):
		// Work on nothing is mostly no work.
		return 0.55
	}
	return 1
}

func (f *gapFinder) likenessWithout(statement string) float64 {
	conversion, field := converts.FindStringSubmatch(statement), setsField.FindStringSubmatch(statement)
	switch {
	case callsBareBase.MatchString(statement):
		return 0.3
	case conversion != nil && conversion[1] == conversion[2]:
		// The value mostly has that type already, or gets it again further on.
		return 0.6
	case raises.MatchString(statement):
		// A test gets here and passes without it, so later code raises the same error.
		return 0.7
	case field != nil && strings.Count(f.text, field[1]) == 1:
		return 0.7
	}
	return 1
}

// isImplied reports whether code checks the type of a value, which leaves little for a check that the value is there.
func isImplied(value, code string) bool {
	checks := []string{"typeof " + value + " ", "isinstance(" + value + ",", "isArray(" + value + ")", value + " instanceof "}
	return value != "" && slices.ContainsFunc(checks, func(check string) bool { return strings.Contains(code, check) })
}

// onlyClamps reports whether a comparison chooses between its own two sides, as in `if a > b: a = b`, or
// between a number and its negative. Where the sides are equal, both choices are.
func (f *gapFinder) onlyClamps(m *Mutant) bool {
	change := f.change(m)
	before, after := strings.TrimSpace(tail(change.before, maxHeaderBytes)), strings.TrimSpace(head(change.after, maxHeaderBytes))
	left, right := lastOperand.FindString(before), firstOperand.FindString(after)
	if left == "" || right == "" {
		return false
	}
	// The spaces at the ends keep "a = b" from matching "data = base".
	code := " " + strings.NewReplacer(";", " ", "(", " ", ")", " ").Replace(f.code(f.lineOf(m))+" "+f.bodyOf(f.lineOf(m))) + " "
	forms := []string{"A = B", "? A : B", "A if A " + change.removed + " B else B", "B if A " + change.removed + " B else A"}
	if right == "0" {
		forms = append(forms, "A = -A", "? -A : A", "? A : -A")
	}
	return slices.ContainsFunc(forms, func(form string) bool {
		has := func(a, b string) bool {
			return strings.Contains(code, " "+strings.NewReplacer("A", a, "B", b).Replace(form)+" ")
		}
		return has(left, right) || has(right, left)
	})
}

// bodyOf returns the first line of the block that a line opens, if it opens one.
func (f *gapFinder) bodyOf(line int) string {
	if f.end[line] > line {
		return f.code(line + 1)
	}
	return ""
}

// isShortcut reports whether tests check a branch, and yet pass without it. It is then mostly a quicker way to the same result.
func (f *gapFinder) isShortcut(gap *Gap) bool {
	return gap.line > 0 && f.isChecked(gap.line) && gap.makesCondition("false")
}

func (g *Gap) makesCondition(value string) bool {
	return slices.ContainsFunc(g.Mutants, func(m *Mutant) bool { return makesCondition(m, value) })
}

func makesCondition(m *Mutant, value string) bool {
	return m.MutatorName == "condition" && strings.EqualFold(strings.Trim(m.Replacement, "( )"), value)
}
