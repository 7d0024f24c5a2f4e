package judge

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/model"
)

// maxReasons is how many different reasons for skipping a notice gives.
const maxReasons = 5

// remedies pair the words of a failure or skip with the flag that may lift its cause.
var remedies = []struct {
	words *regexp.Regexp
	flag  string
}{
	{regexp.MustCompile(`(?i)connect|network|socket|gaierror|name resolution|urlopen|database|postgres|mysql|redis`), "--network"},
	{regexp.MustCompile(`(?i:environ|env var)|KeyError: '[A-Z][A-Z0-9_]+'|\b[A-Z]+_[A-Z0-9_]+\b.* (?:not set|unset|missing)`), "--pass-env"},
	{regexp.MustCompile(`(?i)no such file|FileNotFound|read-only file|permission denied|not found on PATH`), "--mount"},
	{regexp.MustCompile(`MemoryError|memory limit`), "--memory"},
	{regexp.MustCompile(`No space left|disk limit`), "--disk"},
}

// remedy returns a clause that names the flag that may help with a message, or "".
func remedy(message string) string {
	for _, r := range remedies {
		if r.words.MatchString(message) {
			return "; " + r.flag + " may help"
		}
	}
	return ""
}

func (p *Policy) mostFail(failures tally) error {
	failing := failures.failing()
	first := slices.MinFunc(failing, func(a, b string) int { return p.suite.index[a] - p.suite.index[b] })
	message := failures[first].Message
	return fault.Refuse("%d of %d tests fail before any mutation, the first being %s: %s", len(failing), len(p.suite.tests), p.nameOf(first), message).
		WithHint("their output is in %s%s", p.BaselineLog, remedy(message))
}

func (p *Policy) nameOf(id string) string {
	if index, known := p.suite.index[id]; known {
		return p.suite.tests[index].Name
	}
	return cmp.Or(id, commandName)
}

// announce reports the baseline and its skipped tests, and refuses a suite in which every test is skipped.
func (p *Policy) announce(reference model.Outcome, spared int) error {
	passing, skipped, reasons := 0, 0, map[string]int{}
	for _, result := range reference.Results {
		if result.Status == model.TestSkipped {
			skipped++
			reasons[result.Message]++
		} else if !p.suite.isQuarantined(result.Test) {
			passing++
		}
	}
	if passing == 0 && skipped > 0 {
		return &BaselineError{
			fault.Refuse("every test is skipped: %s", listReasons(reasons)).WithHint("their output is in %s", p.BaselineLog),
			reference.Output,
		}
	}
	p.tell(model.Baseline{Runner: reference.Runner, Tests: p.suite.tests, Passing: passing, Spared: min(spared, passing), Wall: reference.Wall})
	if skipped > 0 {
		p.tell(Notice(fmt.Sprintf("%d of %d tests are skipped: %s", skipped, len(p.suite.tests), listReasons(reasons))))
	}
	for _, skip := range reference.Skips {
		p.tell(Notice("a test file is skipped: " + skip + remedy(skip)))
	}
	return nil
}

func listReasons(counts map[string]int) string {
	reasons := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var parts []string
	for _, reason := range reasons[:min(len(reasons), maxReasons)] {
		parts = append(parts, fmt.Sprintf("%s (%d%s)", cmp.Or(reason, "no reason given"), counts[reason], remedy(reason)))
	}
	if rest := len(reasons) - maxReasons; rest > 0 {
		parts = append(parts, fmt.Sprintf("and %d more reasons", rest))
	}
	return strings.Join(parts, ", ")
}
