package cargo

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// An ending is how one test ended.
type ending struct {
	name string
	// line is that of an example in a doc comment. It is no part of the name, because a mutant can move it.
	line int
	// onlyCompiles is for an example that is not run.
	onlyCompiles bool
	status       model.Status
	message      string
}

// A libtest reads what one test program prints.
type libtest struct {
	endings []*ending
	// began says that it has announced its tests, and open that it has printed no summary since.
	began, open bool
	// running is the test whose name is printed and whose status is not, which happens only if one runs at a time.
	running *ending
	// last is the last line that it has printed.
	last string
	// explaining is the failed test whose output is being printed, and explanation has that from the failure on.
	explaining  *ending
	explanation []string
}

const testName = `(.+?)(?: \(line (\d+)\))?`

var (
	startLine   = regexp.MustCompile(`^running \d+ tests?$`)
	testLine    = regexp.MustCompile(`^test ` + testName + `( - [a-z ]+)? \.\.\. (.*)$`)
	statusText  = regexp.MustCompile(`^(ok|FAILED|ignored)(?:, (.*))?$`)
	failureLine = regexp.MustCompile(`^---- ` + testName + ` stdout ----$`)
	statuses    = map[string]model.Status{"ok": model.TestPassed, "FAILED": model.TestFailed, "ignored": model.TestSkipped}
)

func (l *libtest) add(line string) {
	if match := testLine.FindStringSubmatch(line); match != nil && l.open && l.explaining == nil {
		l.endTest()
		number, _ := strconv.Atoi(match[2]) // only an example has one
		l.running, l.last = &ending{name: match[1], line: number, onlyCompiles: strings.HasPrefix(match[3], " - compile")}, match[4]
		return
	}
	if match := failureLine.FindStringSubmatch(line); match != nil {
		l.endExplanation()
		number, _ := strconv.Atoi(match[2])
		if at := slices.IndexFunc(l.endings, func(e *ending) bool { return e.name == match[1] && e.line == number }); at >= 0 && l.endings[at].status == model.TestFailed {
			l.explaining = l.endings[at]
		}
		return
	}
	switch {
	case startLine.MatchString(line):
		l.began, l.open = true, true
	case strings.HasPrefix(line, "test result: "), line == "failures:", line == "successes:":
		l.endTest()
		l.endExplanation()
		l.open = l.open && strings.HasSuffix(line, ":")
	case l.explaining != nil:
		l.explain(line)
	case line != "" && (!statusText.MatchString(l.last) || statusText.MatchString(line)):
		l.last = line
	}
}

// endTest takes the status of the running test. What the test or its child prints may stand between that and its name.
func (l *libtest) endTest() {
	if l.running == nil {
		return
	}
	if match := statusText.FindStringSubmatch(l.last); match != nil {
		l.running.status, l.running.message = statuses[match[1]], match[2]
	}
	for word, status := range statuses {
		if l.running.status == "" && strings.HasSuffix(l.last, word) {
			l.running.status = status
		}
	}
	if l.running.status != "" {
		l.endings = append(l.endings, l.running)
	}
	l.running = nil
}

// finish puts the endings in the order in which their tests started, and returns the name of a test that never ended, or "".
func (l *libtest) finish() (unended string) {
	if l.running != nil && !statusText.MatchString(l.last) {
		unended, l.running = l.running.name, nil
	}
	l.endTest()
	l.endExplanation()
	slices.SortStableFunc(l.endings, func(a, b *ending) int { return cmp.Or(cmp.Compare(a.name, b.name), a.line-b.line) })
	return unended
}

func (l *libtest) hasFailure() bool {
	return slices.ContainsFunc(l.endings, func(e *ending) bool { return e.status == model.TestFailed })
}

// maxExplanation bounds the lines that are kept of one failed test's output.
const maxExplanation = 50

var failureStart = regexp.MustCompile(`^thread '.* panicked at |^Error: |^error(\[\w+\])?: |^note: test did not panic`)

// explain takes a line of a failed test's output. What the test printed before it failed is dropped.
func (l *libtest) explain(line string) {
	if failureStart.MatchString(line) && (len(l.explanation) == 0 || !failureStart.MatchString(l.explanation[0])) {
		l.explanation = nil
	}
	if len(l.explanation) < maxExplanation {
		l.explanation = append(l.explanation, line)
	}
}

func (l *libtest) endExplanation() {
	if l.explaining != nil {
		l.explaining.message = lang.Gist([]byte(strings.Join(l.explanation, "\n")))
	}
	l.explaining, l.explanation = nil, nil
}
