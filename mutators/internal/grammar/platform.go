package grammar

import (
	"cmp"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// A Platform tells from the text of a condition whether it holds on the system that runs the tests.
type Platform struct {
	system string
	// subject matches the start of an expression that names the system, such as `sys.platform`.
	subject *regexp.Regexp
	// flags holds the names that the file sets to such a condition.
	flags map[string]bool
	// Also, if set, decides the tests that only one language has.
	Also func(test string) (holds, known bool)
}

// NewPlatform takes a build, and the language's ways to ask for the system.
func NewPlatform(build Build, subject *regexp.Regexp) *Platform {
	return &Platform{system: cmp.Or(build.OS, runtime.GOOS), subject: subject, flags: map[string]bool{}}
}

// maxCondition bounds the text that is read.
const maxCondition = 300

// systems has the systems, as GOOS spells them, that each name stands for. mutbox runs only on Linux and macOS.
var systems = func() map[string][]string {
	table := map[string][]string{
		"linux": {"linux"}, "darwin": {"darwin"}, "macos": {"darwin"}, "mac": {"darwin"}, "osx": {"darwin"},
		"posix": {"linux", "darwin"}, "unix": {"linux", "darwin"},
	}
	for name := range strings.FieldsSeq("win win32 win64 windows nt cygwin msys mswin mingw bccwin wince emx java " +
		"aix android bsd dragonfly emscripten freebsd illumos ios js netbsd openbsd plan9 solaris sunos wasi wasip1 zos") {
		table[name] = []string{}
	}
	return table
}()

var (
	// flagName matches a constant or a function that says which system it is true on, wherever it is defined.
	// A variable or a field of such a name may well be an input.
	flagName = regexp.MustCompile(`^(?:\w+(?:\.|::))*_*(?:(?:IS_|ON_)?(WIN32|WINDOWS|MACOS|DARWIN|LINUX)|(win)_platform\?)$|^_?(?i:is_?(windows|macos|linux))\(\)$`)
	// afterSubject matches a comparison with nothing but literals, and captures those.
	afterSubject = regexp.MustCompile(`^(?:\.(?:lower|downcase|toLowerCase)(?:\(\))?|\[:\d\])?\s*(?:[=!]==?|[=!]~|=|(?:not\s+)?in\b|\.(?:startswith|startsWith|start_with\?|include\?|includes|match\?))?` +
		`([\s()\[\]{},]*(?:(?:"\w+"|'\w+'|/[\w|^()]+/i?|\b(?:windows|unix)\b)[\s()\[\]{},]*)+)$`)
	systemName  = regexp.MustCompile(`\w\w+`)
	isNegated   = regexp.MustCompile(`![=~]|\bnot\s+in\b`)
	negation    = regexp.MustCompile(`^(!|not\b)`)
	connectives = []*regexp.Regexp{regexp.MustCompile(`\|\||\bor\b`), regexp.MustCompile(`&&|\band\b`)}
)

// Learn notes a name that is set to a condition. It returns the noise of that condition.
func (p *Platform) Learn(name, value string) Noise {
	holds, known := p.holds(value)
	if !known {
		delete(p.flags, name)
		return 0
	}
	p.flags[name] = holds
	return OtherPlatform
}

// Choose notes as noise a condition that the system decides, and the arms that it then rules out. An arm may be nil.
func (p *Platform) Choose(c *Collector, condition, ifTrue *syntax.Node, ifFalse ...*syntax.Node) {
	holds, known := p.holds(condition.Text)
	if !known {
		return
	}
	dead := []*syntax.Node{condition, ifTrue}
	if holds {
		dead = append(dead[:1], ifFalse...)
	}
	for _, n := range dead {
		if n != nil {
			c.Noisy(n.Span, OtherPlatform)
		}
	}
}

// Case returns the noise of the arm of a switch that compares a subject with some values.
func (p *Platform) Case(subject, values string) Noise {
	if len(subject)+len(values) > maxCondition {
		return 0
	}
	if holds, known := p.holds(subject + " == " + values); known && !holds {
		return OtherPlatform
	}
	return 0
}

func (p *Platform) holds(condition string) (holds, known bool) {
	if len(condition) > maxCondition || !p.mayConcern(condition) {
		return false, false
	}
	condition = strings.TrimSpace(condition)
	for i, connective := range connectives {
		if parts := splitOutsideBrackets(condition, connective); len(parts) > 1 {
			return p.joined(parts, i == 0)
		}
	}
	if not := negation.FindString(condition); not != "" {
		holds, known = p.holds(condition[len(not):])
		return !holds, known
	}
	if strings.HasPrefix(condition, "(") && strings.HasSuffix(condition, ")") {
		return p.holds(condition[1 : len(condition)-1])
	}
	if holds, known = p.flags[condition]; known {
		return holds, true
	}
	if match := flagName.FindStringSubmatch(condition); match != nil {
		return p.isAnyOf(strings.Join(match[1:], ""))
	}
	subject := p.subject.FindString(condition)
	if match := afterSubject.FindStringSubmatch(condition[len(subject):]); subject != "" && match != nil {
		holds, known = p.isAnyOf(systemName.FindAllString(match[1], -1)...)
		return holds != isNegated.MatchString(condition), known
	}
	if p.Also != nil {
		return p.Also(condition)
	}
	return false, false
}

// mayConcern rules out most conditions far quicker than the patterns do.
func (p *Platform) mayConcern(condition string) bool {
	lower := strings.ToLower(condition)
	return len(p.flags) > 0 || slices.ContainsFunc([]string{"os", "win", "platform", "linux", "cfg!", "version"}, func(part string) bool { return strings.Contains(lower, part) })
}

// joined evaluates the operands of an `or`, which a true one decides, or of an `and`, which a false one does.
func (p *Platform) joined(operands []string, decisive bool) (holds, known bool) {
	known = true
	for _, operand := range operands {
		value, isKnown := p.holds(operand)
		if isKnown && value == decisive {
			return decisive, true
		}
		known = known && isKnown
	}
	return !decisive, known
}

func (p *Platform) isAnyOf(names ...string) (holds, known bool) {
	for _, name := range names {
		meant, isSystem := systems[strings.ToLower(name)]
		if !isSystem {
			return false, false
		}
		holds = holds || slices.Contains(meant, p.system)
	}
	return holds, true
}

func splitOutsideBrackets(text string, separator *regexp.Regexp) (parts []string) {
	start := 0
	for _, at := range separator.FindAllStringIndex(text, -1) {
		if before := text[:at[0]]; strings.Count(before, "(") == strings.Count(before, ")") {
			parts, start = append(parts, text[start:at[0]]), at[1]
		}
	}
	return append(parts, text[start:])
}
