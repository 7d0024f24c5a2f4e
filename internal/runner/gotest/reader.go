package gotest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/runner"
	"mutbox/internal/runner/command"
)

// A key names a top-level test, or without one a package.
type key struct{ pkg, test string }

type reader struct {
	account command.Account
	log     command.Log
	// said has the first telling line of each test that has not ended.
	said    map[key]string
	running []key
	// speaking is the test that a program last said its output is of.
	speaking string
	// failed has the packages in which a test has.
	failed map[string]bool
}

var (
	statuses = map[string]runner.Status{"pass": runner.TestPassed, "fail": runner.TestFailed, "skip": runner.TestSkipped}
	framing  = regexp.MustCompile(`^\s*(=== |--- |(PASS|FAIL|ok)\b|$)`)
)

func newReader(name string) *reader {
	return &reader{account: command.Account{Runner: name}, said: map[key]string{}, failed: map[string]bool{}}
}

// An event is a line of go test -json.
type event struct{ Action, Package, Test, Output, FailedBuild string }

func (r *reader) add(line []byte) {
	var e event
	if json.Unmarshal(line, &e) != nil {
		e = event{Output: string(line)}
	}
	r.addEvent(e)
}

// frame marks the lines of a test program that are its own, and not its tests'.
const frame = "\x16"

var frameLine = regexp.MustCompile(`^\s*(?:===|---) (RUN|CONT|NAME|PASS|FAIL|SKIP):? *(\S*)`)

// addFramed takes a line that a package's test program has printed.
func (r *reader) addFramed(pkg string, line []byte) {
	output, framed, _ := strings.Cut(string(line), frame)
	r.addEvent(event{Action: "output", Package: pkg, Test: r.speaking, Output: output})
	if match := frameLine.FindStringSubmatch(framed); match != nil {
		r.speaking = match[2]
		r.addEvent(event{Action: strings.ToLower(match[1]), Package: pkg, Test: match[2], Output: framed})
	}
}

func (r *reader) addEvent(e event) {
	r.log.Add([]byte(e.Output))
	top, _, isSubtest := strings.Cut(e.Test, "/")
	at := key{e.Package, top}
	status, ends := statuses[e.Action]
	switch {
	case e.FailedBuild != "" || e.Test == "" && strings.HasSuffix(e.Output, " [build failed]\n"):
		r.account.Rejection = runner.Gist(r.log.Bytes())
	case e.Action == "output":
		if (r.said[at] == "" || strings.HasPrefix(e.Output, "panic: ")) && !framing.MatchString(e.Output) {
			r.said[at] = runner.FirstLine(e.Output)
		}
	case isSubtest:
	case e.Action == "run":
		r.running = append(r.running, at)
	case ends && top != "":
		r.end(at, status)
	case status == runner.TestFailed:
		// The binary died. That is the doing of a test only if no other ran beside it.
		if left := slices.DeleteFunc(slices.Clone(r.running), func(k key) bool { return k.pkg != at.pkg }); len(left) == 1 {
			r.end(left[0], status)
		}
		r.running = slices.DeleteFunc(r.running, func(k key) bool { return k.pkg == at.pkg })
		if !r.failed[at.pkg] {
			r.account.Fault = cmp.Or(r.account.Fault, r.said[at], runner.Gist(r.log.Bytes()))
		}
	}
}

func (r *reader) end(at key, status runner.Status) {
	message := r.said[at]
	if status == runner.TestPassed {
		message = ""
	}
	r.account.Add(at.pkg, at.test, status, message)
	r.failed[at.pkg] = r.failed[at.pkg] || status == runner.TestFailed
	r.running = slices.DeleteFunc(r.running, func(k key) bool { return k == at })
	delete(r.said, at)
}

func (r *reader) finish() command.Account {
	if len(r.running) == 1 {
		r.account.Running = r.account.NextID(r.running[0].pkg, r.running[0].test)
	}
	r.account.Output = r.log.Bytes()
	return r.account
}
