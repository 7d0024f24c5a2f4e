package reports

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A site is a mutant with the text around it.
type site struct {
	*gapFinder
	*Mutant
	line int
	// statement is the first line of the mutant's statement, and text the mutant's own line.
	statement, text        string
	before, removed, after string
	// function is nil outside functions.
	function *definition
}

func (f *gapFinder) siteOf(m *Mutant, statementLine int) site {
	line, c := f.lineOf(m), f.change(m)
	return site{
		f, m, line, f.code(cmp.Or(statementLine, line)), f.code(line),
		tail(c.before, maxHeaderBytes), head(c.removed, maxHeaderBytes), head(c.after, maxHeaderBytes), f.functionAround(line),
	}
}

// A sign is evidence that a survivor is more or less likely than others of its operator to be worth a test.
// It is only a guess, so it moves a gap and hides none.
type sign struct {
	// operators are those that it applies to, with spaces between them. It is empty for all.
	operators string
	factor    float64
	holds     func(site) bool
}

const emptyValue = `(None|nil|null|undefined|[Ff]alse|0|""|''|\[\]|\{\}|\(\))`

var (
	isEmptyValue  = regexp.MustCompile(`^(return )?` + emptyValue + `;?$`)
	startsEmpty   = regexp.MustCompile(`^[^(]*= ?` + emptyValue + `(, ` + emptyValue + `)*;?$`)
	raises        = regexp.MustCompile(`^(raise|throw|fail|panic|bail)\b|\b(Errorf|errors\.New|Err)\(`)
	isLiteral     = regexp.MustCompile(`^[,\s]*(\w+(=|: ))?([a-z]?["'` + "`" + `]|-?\d|\{\}|\[\]|(None|nil|null|[Tt]rue|[Ff]alse|str)\b)`)
	isProse       = regexp.MustCompile(`["'` + "`" + `].*\pL{2}[:,]? +[\pL{$%]`)
	isMessage     = regexp.MustCompile(`(?i)^[,\s]*[\w.]*(msg|message|format\w*)(\(.*\))?[,\s]*$`)
	passesOn      = regexp.MustCompile(`^[, ]*(?:\w+(?:=|: )|\*+|\.\.\.)?([a-z_][\w.]*)[, ]*$`)
	passesByName  = regexp.MustCompile(`^[, ]*(\w+)(?:=|: )(\w+)[, ]*$`)
	compares      = regexp.MustCompile(` ([<>]=?|[!=]==?) `)
	copies        = regexp.MustCompile(`(?i)^[\w.\s]*(copy|clone|dup)\b|^(list|dict|set|tuple|str|int|bool|iter)\(|^\s*\.slice\(\)|^[\[{] ?\.\.\.`)
	casts         = regexp.MustCompile(`^\w+ = (\w+\.)?cast\(.*, \w+\)$|^assert (isinstance\(|\S+ is not None)`)
	converts      = regexp.MustCompile(`^(?:\w+ )?(\w+) = (?:[\w.]*\.)?(?:str|bytes|int|float|bool|list|tuple|dict|String|Number|Boolean|normalize|_?(?:want|to|as|ensure|force)_?\w+)\((?:.*, )?(\w+)\);?$`)
	callsBareBase = regexp.MustCompile(`^super\([\w, ]*\)(\.__init__\(\))?;?$`)
	setsField     = regexp.MustCompile(`^\w+\.(\w+)(?:: [^=]+)? = `)
	setsLocal     = regexp.MustCompile(`^(?:(?:var|let|const) )?(\w+)(?:: [^=]+)? = `)
	hasSome       = regexp.MustCompile(`^(len\([\w.]+\)|[\w.]+\.(length|size))( (>|!==?) 0)?$|^\w+ > 0$`)
	loops         = regexp.MustCompile(`^(for|while)\b|\.(forEach|each|extend|update)\b`)
	lastOperand   = regexp.MustCompile(`[\w.]+$`)
	firstOperand  = regexp.MustCompile(`^[\w.]+`)
	seeksAny      = regexp.MustCompile(`(?i)(indexOf|find|index)\([^()]*\) ?([!=]==? ?-1|(>=|<) ?0|> ?-1)`)
	endOfItems    = regexp.MustCompile(`^(for|while)\b.*< ?([\w.]+\.)?(length|len|l|n)\b|^for\b.* = [\w.]+\.length;.*<`)
	clampsAtZero  = regexp.MustCompile(`^(Math\.)?max\(\s*0,`)
	readsClock    = regexp.MustCompile(`\b(now|utcnow|time|monotonic|Now)\(\)`)
	orders        = regexp.MustCompile(`^(__[lg]t__|Less|compare\w*)$`)
	// conditionIn matches what stands around the condition on a line.
	conditionIn = regexp.MustCompile(`^(} ?)?(else )?(if|elif|while|return)\b|[:{;]$`)
	isOmitted   = regexp.MustCompile(`^(\w+) (is None|===? (undefined|null))$|^typeof (\w+) ===? .undefined.$`)
	// checksPresence matches an operand that asks whether a value is there, or of which type it is. Its groups have the value.
	checksPresence = regexp.MustCompile(`^(?:not |!)?(?:([\w.]+(?:\[[^\]]+\])?)(?: (?:is|is not|[!=]==?) (?:None|nil|null|undefined))?|(?:isinstance|hasattr|Array\.isArray)\(([\w.]+).*\)|typeof ([\w.]+) .*|\S+ in ([\w.]+)|[\w.]*[hH]as(?:Own\w*)?(?:\.call)?\(([\w.]+),.*\))$`)
	splitsOnce     = regexp.MustCompile(`\.r?(split|partition)\(`)
	comparesToZero = regexp.MustCompile(`^ ?0\b`)
	labelsError    = regexp.MustCompile(`^(e|\w*[eE]rr(or)?)\.(name|message|stack) = `)
)

var signs = []sign{
	// Changes that leave the same behaviour, or nearly.
	{"", 0.1, site.isWording},
	{"statement_removal", 0.05, func(s site) bool { return casts.MatchString(s.removed) }},
	{"return_value assignment", 0.2, func(s site) bool { return isEmptyValue.MatchString(s.removed) }},
	// A variable that starts empty is mostly set again before it is read.
	{"statement_removal", 0.25, func(s site) bool { return startsEmpty.MatchString(s.removed) }},
	{"number boolean string", 0.5, func(s site) bool {
		return startsEmpty.MatchString(s.text) && !setsField.MatchString(s.text) && !s.isDefault()
	}},
	{"statement_removal", 0.6, func(s site) bool { return callsBareBase.MatchString(s.removed) }},
	// The value mostly has that type already, or gets it again further on.
	{"statement_removal call_removal", 0.5, func(s site) bool { c := converts.FindStringSubmatch(s.text); return c != nil && c[1] == c[2] }},
	// A local variable is often still empty where something is added to it.
	{"compound_assignment", 0.6, func(s site) bool { return s.Replacement == "=" && !s.forgetsEarlierCalls() }},
	{"statement_removal assignment", 0.5, site.feedsShortcut},
	// A search from either end finds something, or nothing.
	{"method_swap", 0.1, func(s site) bool { return seeksAny.MatchString(s.removed + s.after) }},
	// It takes a text with two separators, which is mostly not valid.
	{"method_swap number argument_removal", 0.75, func(s site) bool { return splitsOnce.MatchString(s.before + s.removed + "(") }},
	// An array grows as it is filled.
	{"", 0.2, func(s site) bool { return strings.Contains(s.before, "new Array(") }},
	{"boundary", 0.2, site.onlyClamps},
	{"call_removal", 0.6, func(s site) bool { return clampsAtZero.MatchString(s.removed) }},
	// One more turn, for an item that is not there, mostly does nothing.
	{"boundary", 0.3, func(s site) bool { return endOfItems.MatchString(s.text) }},
	// No caller can hit the present instant, or cares which of two equal items is sorted first.
	{"boundary", 0.4, func(s site) bool {
		return readsClock.MatchString(s.text) || s.function != nil && orders.MatchString(s.function.name)
	}},
	// Zero is mostly the same on either side, unless one side refuses it.
	{"boundary", 0.75, func(s site) bool { return comparesToZero.MatchString(s.after) && !s.refuses() }},
	{"loop_control", 0.6, func(s site) bool { return s.removed == "break" }},
	// A copy or a conversion matters only if someone changes the value, or gives another type.
	{"call_removal spread_removal", 0.55, func(s site) bool { return copies.MatchString(s.removed) }},
	// Few callers read what an error carries.
	{"", 0.5, func(s site) bool {
		return labelsError.MatchString(s.text) || raises.MatchString(s.statement) && !raises.MatchString(s.removed)
	}},
	// A literal argument often repeats the default.
	{"argument_removal", 0.5, func(s site) bool { return isLiteral.MatchString(s.removed) }},
	{"operand_removal", 0.4, func(s site) bool { return isEmptyValue.MatchString(s.droppedOperand(s.Mutant)) }},
	{"operand_removal", 0.65, site.dropsPrecondition},
	// If no caller gives that value, the project's own code has mostly made sure of it.
	{"operand_removal", 0.6, func(s site) bool { return s.dropsPrecondition() && !s.function.takes(s.droppedOperand(s.Mutant)) }},
	{"operand_removal", 0.7, func(s site) bool { return onlyChecksKinds(s.droppedOperand(s.Mutant)) }},
	{"logical predicate", 0.5, func(s site) bool {
		return onlyChecksKinds(s.removed) || onlyChecksKinds(conditionIn.ReplaceAllString(s.text, ""))
	}},
	// Work on nothing is mostly no work.
	{"condition", 0.6, func(s site) bool {
		body := s.bodyOf(s.line)
		return makesCondition(s.Mutant, "true") && (hasSome.MatchString(s.removed) || loops.MatchString(body) && strings.Contains(body, s.removed))
	}},
	// A test of a local variable must follow it to the result, and often it gets there by another way too.
	{"statement_removal assignment", 0.85, func(s site) bool { return setsLocal.MatchString(s.text) }},
	// Few callers go on with the object that they have just used.
	{"return_value", 0.65, func(s site) bool { return s.removed == "self" || s.removed == "this" }},

	// Changes that a caller would see.
	{"argument_removal", 1.45, site.dropsOption},
	// Options that are handed on wholesale often have no taker.
	{"argument_removal", 0.65, func(s site) bool { return strings.HasPrefix(strings.TrimLeft(s.removed, ", "), "*") }},
	// An option that goes on under its own name is one that the callee knows too.
	{"argument_removal", 1.15, func(s site) bool {
		named := passesByName.FindStringSubmatch(s.removed)
		return named != nil && named[1] == named[2] && s.dropsOption()
	}},
	{"condition", 1.3, site.overridesOption},
	// An operand that compares values is one clause of a rule.
	{"operand_removal", 1.2, func(s site) bool {
		dropped := s.droppedOperand(s.Mutant)
		return compares.MatchString(dropped) && !onlyChecksKinds(dropped)
	}},
	{"boundary", 1.4, site.refuses},
	{"operand_removal logical number", 1.25, site.refuses},
	{"boundary", 1.35, site.meetsNamedLimit},
}

// isWording reports whether only the text of a message changes.
func (s site) isWording() bool {
	switch s.MutatorName {
	case "string", "string_wrap":
		return isProse.MatchString(s.removed) || raises.MatchString(s.statement)
	case "argument_removal":
		return isProse.MatchString(s.removed) || raises.MatchString(s.statement) && isMessage.MatchString(s.removed)
	}
	return false
}

// isDefault reports whether the mutant is among the parameters of a function.
func (s site) isDefault() bool {
	return s.function != nil && s.line < s.function.body && s.end[s.function.line] > s.function.line
}

// lastParameter matches the name of the parameter whose default follows.
var lastParameter = regexp.MustCompile(`(\w+)(?:: (?:[^=,()\[\]]|\[[^=]*\])+)? ?= ?[^=,]*$`)

// parameter spells the parameter whose default the mutant changes.
func (s site) parameter() string {
	if found := lastParameter.FindStringSubmatch(s.before); found != nil {
		return found[1] + "=" + strings.TrimLeft(s.before[strings.LastIndexByte(s.before, '=')+1:], " ") + s.removed
	}
	return s.removed
}

// refuses reports whether the mutant is in a condition that leads straight to an error.
func (s site) refuses() bool {
	return opensControl.MatchString(s.text) && (raises.MatchString(s.bodyOf(s.line)) || raises.MatchString(s.code(s.end[s.line])) || strings.Contains(s.after, ") throw "))
}

var isConstant = regexp.MustCompile(`^ ?(\w+\.)*[A-Z][A-Z\d_]{2,}\b`)

// meetsNamedLimit reports whether a comparison is with a constant, which someone has chosen as the limit.
func (s site) meetsNamedLimit() bool { return isConstant.MatchString(s.after) }

// dropsOption reports whether a function no longer hands on what its own caller gave it.
func (s site) dropsOption() bool {
	passed := passesOn.FindStringSubmatch(s.removed)
	if passed == nil || raises.MatchString(s.statement) {
		return false
	}
	return s.function.takes(passed[1]) && s.usage.audienceOf(s.function) != internalCode
}

// overridesOption reports whether a default is now used even though the caller gave a value.
func (s site) overridesOption() bool {
	return makesCondition(s.Mutant, "true") && isOmitted.MatchString(s.removed) && s.function.takes(s.removed) && !s.refuses()
}

// forgetsEarlierCalls reports whether an object's field is now set where it was added to.
func (s site) forgetsEarlierCalls() bool {
	return s.Replacement == "=" && changesField.MatchString(s.text)
}

func (s site) setsUnreadField() bool {
	field := setsField.FindStringSubmatch(s.text)
	return field != nil && s.usage.reads[field[1]] == 0
}

// feedsShortcut reports whether a variable is set for the sake of the next line, which opens a shortcut.
func (s site) feedsShortcut() bool {
	local := setsLocal.FindStringSubmatch(s.text)
	return local != nil && s.line+1 < len(s.end) && s.isShortcut(s.line+1) && slices.Contains(variablesIn(s.code(s.line+1)), local[1])
}

// dropsPrecondition reports whether the operand only makes sure of a value that the other operands go on to use.
// It then serves inputs that may never come, or that the others refuse too.
func (s site) dropsPrecondition() bool {
	check := checksPresence.FindStringSubmatch(s.droppedOperand(s.Mutant))
	return check != nil && strings.Contains(head(s.Replacement, maxHeaderBytes)+s.after, cmp.Or(check[1:]...))
}

// onlyClamps reports whether a comparison chooses between its own two sides, as in `if a > b: a = b`, or
// between a number and its negative. Where the sides are equal, both choices are.
func (s site) onlyClamps() bool {
	left, right := lastOperand.FindString(strings.TrimSpace(s.before)), firstOperand.FindString(strings.TrimSpace(s.after))
	if left == "" || right == "" {
		return false
	}
	// The spaces at the ends keep "a = b" from matching "data = base".
	code := " " + strings.NewReplacer(";", " ", "(", " ", ")", " ").Replace(s.text+" "+s.bodyOf(s.line)) + " "
	forms := []string{"A = B", "? A : B", "A if A " + s.removed + " B else B", "B if A " + s.removed + " B else A"}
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
