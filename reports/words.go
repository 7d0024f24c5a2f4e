package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// statusOrder is the order in which the counts are printed.
var statusOrder = []Status{Killed, Timeout, Survived, NoCoverage, CompileError, Ignored, RuntimeError, Pending}

var statusLabels = map[Status]string{
	Killed:       "killed",
	Timeout:      "timed out",
	Survived:     "survived",
	NoCoverage:   "not covered",
	CompileError: "did not compile",
	Ignored:      "ignored",
	RuntimeError: "without verdict",
	Pending:      "pending",
}

func (s Status) known() bool { return statusLabels[s] != "" }

func (s Status) label() string { return cmp.Or(statusLabels[s], string(s)) }

// statuses returns the schema's statuses, and then any unknown ones that c counts.
func (c Counts) statuses() []Status {
	return slices.Concat(statusOrder, slices.DeleteFunc(slices.Sorted(maps.Keys(c)), Status.known))
}

// stories has a sentence for each fact in Details, to say how a verdict was reached. The HTML page uses them too.
var stories = map[string]string{
	"static":    "the code runs while its module loads",
	"switched":  "switched on in a warm process, and run against the tests that may see it",
	"unreached": "coverage, measured with no mutant, shows no trusted test that reaches it",
	"rejected":  "rejected by the compiler on the switched path, before any test ran",
	"plain":     "written into a copy of the project, and run against the whole suite from cold",
	"isolated":  "written into a copy in a sandbox of its own, and run against the whole suite from cold",
	"group":     "checked in a group: the whole suite passed with this and other undetected mutants written in",
	"alone":     "checked alone, against the whole suite",
	"verified":  "verified by a second run",
	"cached":    "taken from an earlier run",
	"outdated":  "reached before the code or the tests last changed, so it may no longer hold",
}

// story returns the stories that apply to the mutant.
func (m *Mutant) story() []string {
	d := m.details()
	when := func(holds bool, fact string) string {
		if holds {
			return fact
		}
		return ""
	}
	path := d.Path
	if path == "switched" && m.Status == NoCoverage {
		path = "unreached"
	} else if path == "switched" && m.Status == CompileError {
		path = "rejected"
	}
	var told []string
	for _, fact := range []string{
		when(m.Static, "static"), path, d.Check, when(d.Verified && d.Check == "", "verified"), when(d.Cached, "cached"), when(d.Outdated, "outdated"),
	} {
		if story, ok := stories[fact]; ok {
			told = append(told, story)
		}
	}
	return told
}

// scoreText formats the score. It rounds down, so that only a perfect result reads 100.0%.
func (c Counts) scoreText() string {
	if _, ok := c.Score(); !ok {
		return "no score"
	}
	tenths := 1000 * c.detected() / c.counted()
	return fmt.Sprintf("score %d.%d%%", tenths/10, tenths%10)
}

func (c Counts) phrases() []span {
	var phrases []span
	for _, status := range c.statuses() {
		if c[status] > 0 {
			phrases = append(phrases, span{fmt.Sprintf("%d %s", c[status], status.label()), statusStyles[status]})
		}
	}
	return phrases
}

func (f FlakyTest) phrase() string {
	text := fmt.Sprintf("%s  failed %d of %s", f.Name, f.Failures, Plural(f.Runs, "run"))
	if f.Failures == f.Runs {
		text = fmt.Sprintf("%s  always fails (%s)", f.Name, Plural(f.Runs, "run"))
	}
	if f.Reason != "" {
		text += ": " + f.Reason
	}
	return text
}

// ShortTestName drops the file from a pytest id, but nothing from its parameters.
func ShortTestName(name string) string {
	file, rest, found := strings.Cut(name, "::")
	if found && strings.Contains(file, ".") && !strings.Contains(file, "[") {
		return rest
	}
	return name
}

// Plural returns a count with its noun, such as "1 test" or "2 tests".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func durationText(d time.Duration) string {
	seconds := int(d.Round(time.Second).Seconds())
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case seconds < 10:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", d.Seconds()), ".0") + " s"
	case seconds < 120:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
	}
}
