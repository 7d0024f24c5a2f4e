package gotest

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// A key names a top-level test, or without one a package.
type key struct{ pkg, test string }

type reader struct {
	runReport lang.RunReport
	log       lang.Log
	// said has the likely failure of each test that has not ended.
	said    map[key]failure
	running []key
	// paused has the parallel tests that wait for their turn.
	paused map[key]bool
	// inner counts the unfinished tests that other tests have started, as testing.RunTests does. Their results are not the suite's.
	inner    map[key]int
	sawInner bool
	// speaking is the test to which the program's output belongs at the moment.
	speaking string
	// failed has the packages in which a test has failed.
	failed map[string]bool
}

var (
	statuses = map[string]model.Status{"pass": model.TestPassed, "fail": model.TestFailed, "skip": model.TestSkipped}
	framing  = regexp.MustCompile(`^\s*(=== |--- |(PASS|FAIL|ok)\b|$)`)
)

func newReader(name string) *reader {
	return &reader{
		runReport: lang.RunReport{Runner: name},
		said:      map[key]failure{}, paused: map[key]bool{}, inner: map[key]int{}, failed: map[string]bool{},
	}
}

// An event is a line of go test -json.
type event struct{ Action, Package, Test, Output, OutputType, FailedBuild string }

func (r *reader) add(line []byte) {
	var e event
	if json.Unmarshal(line, &e) != nil {
		e = event{Output: string(line)}
	}
	r.addEvent(e)
}

var frameLine = regexp.MustCompile(`^\s*(?:===|---) (RUN|PAUSE|CONT|NAME|PASS|FAIL|SKIP):? *(\S*)`)

// addFramed takes a line that a package's test program has printed.
func (r *reader) addFramed(pkg string, line []byte) {
	output, framed := cutFrame(string(line))
	r.addEvent(event{Action: "output", Package: pkg, Test: r.speaking, Output: output})
	if match := frameLine.FindStringSubmatch(framed); match != nil {
		r.speaking = match[2]
		r.addEvent(event{Action: strings.ToLower(match[1]), Package: pkg, Test: match[2], Output: framed})
	}
}

func (r *reader) addEvent(e event) {
	isError := e.OutputType == "error" || strings.HasPrefix(e.Output, errorStart)
	e.Output = withoutMarks(e.Output)
	r.log.Add([]byte(e.Output))
	top, _, isSubtest := strings.Cut(e.Test, "/")
	at := key{e.Package, top}
	status, ends := statuses[e.Action]
	switch {
	case e.FailedBuild != "" || e.Test == "" && strings.HasSuffix(e.Output, " [build failed]\n"):
		r.runReport.Rejection = lang.Gist(r.log.Bytes())
	case e.Action == "output":
		r.addOutput(at, e.Output, isError)
	case isSubtest:
	case e.Action == "run" && len(r.active(at.pkg)) > 0:
		// A program starts its next test only when the last has ended or paused, so a test has started this one.
		r.inner[at]++
		r.sawInner = true
	case e.Action == "run":
		r.running = append(r.running, at)
	case r.inner[at] > 0:
		if ends {
			r.inner[at]--
		}
	case e.Action == "pause" || e.Action == "cont":
		r.paused[at] = e.Action == "pause"
	case ends && top != "":
		if slices.Contains(r.running, at) {
			r.end(at, status)
		}
	case status == model.TestFailed:
		r.programFailed(at.pkg)
	}
}

// active returns the tests of a package that have started, and have neither ended nor paused.
func (r *reader) active(pkg string) (tests []key) {
	for _, test := range r.running {
		if test.pkg == pkg && !r.paused[test] {
			tests = append(tests, test)
		}
	}
	return tests
}

// addOutput follows what each test says. An inner test may be meant to fail, so its lines tell nothing.
func (r *reader) addOutput(at key, output string, isError bool) {
	panics := strings.HasPrefix(output, "panic: ")
	if framing.MatchString(output) || r.inner[at] > 0 && !panics {
		return
	}
	if panics {
		r.explainLastFailure(at, output)
	}
	// The program does not say that the outer test speaks again.
	if r.sawInner && !slices.Contains(r.running, at) {
		if active := r.active(at.pkg); len(active) == 1 {
			at = active[0]
		}
	}
	said := r.said[at]
	said.add(output, isError)
	r.said[at] = said
}

// explainLastFailure gives a panic to the test that has just failed, since a program prints the result first.
func (r *reader) explainLastFailure(at key, panicked string) {
	last := len(r.runReport.Tests) - 1
	if last < 0 || r.runReport.Results[last].Status != model.TestFailed {
		return
	}
	if test := r.runReport.Tests[last]; at == (key{test.File, test.Name}) {
		r.runReport.Results[last].Message = failure{entry: panicked}.String()
	}
}

// programFailed blames a test for the death of its program only if no other ran beside it.
func (r *reader) programFailed(pkg string) {
	if left := slices.DeleteFunc(slices.Clone(r.running), func(k key) bool { return k.pkg != pkg }); len(left) == 1 {
		r.end(left[0], model.TestFailed)
	}
	r.running = slices.DeleteFunc(r.running, func(k key) bool { return k.pkg == pkg })
	if !r.failed[pkg] {
		r.runReport.Fault = cmp.Or(r.runReport.Fault, r.said[key{pkg: pkg}].String(), lang.Gist(r.log.Bytes()))
	}
}

func (r *reader) end(at key, status model.Status) {
	message := r.said[at].String()
	if status == model.TestPassed {
		message = ""
	}
	r.runReport.Add(at.pkg, at.test, status, message)
	r.failed[at.pkg] = r.failed[at.pkg] || status == model.TestFailed
	r.running = slices.DeleteFunc(r.running, func(k key) bool { return k == at })
	delete(r.said, at)
	delete(r.paused, at)
	if len(r.inner) > 0 && len(r.active(at.pkg)) == 0 {
		maps.DeleteFunc(r.inner, func(k key, _ int) bool { return k.pkg == at.pkg })
	}
}

func (r *reader) finish() lang.RunReport {
	if len(r.running) == 1 {
		r.runReport.Running = r.runReport.NextID(r.running[0].pkg, r.running[0].test)
	}
	r.runReport.Output = r.log.Bytes()
	return r.runReport
}
